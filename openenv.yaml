spec_version: 1
name: evaleco
version: 0.2.0
type: space
runtime: fastapi
app: evaleco_env.apps.server.asgi:app
port: 8000
validation:
  execution:
    probe_path: deploy/probe.json
  reward:
    range: [0.0, 1.0]  # market share, the default task's reward
    oracle_tolerance: 0.0
    floor_margin: 0.1
  resources:
    cpu: 1.0
    memory_mb: 2048
    disk_mb: 2048
    episode_timeout_s: 120.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [multi-agent, simulation]

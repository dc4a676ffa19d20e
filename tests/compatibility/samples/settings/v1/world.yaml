# A world from evaleco's play page. This runs it, with the heuristic as provider_0:
#   evaleco run --config world.yaml --seed 1000000
format_version: 1
rounds: 12
providers:
- name: Orion Labs
  description: A richly funded lab at the frontier that wants general-purpose AI in
    everyone's hands.
  capability: [0.52, 0.48, 0.5, 0.42, 0.52, 0.12]
  portfolio: [0.55, 0.15, 0.3]
  focus: {General Capability: 1.5, Coding Evaluation: 1.2, Safety Evaluation: 0.8,
    Instruction Following: 1.0}
  benchmark_orientation: 0.8
  cost_advantage: 0.08
  brand_recognition: 0.5
  belief_learning_rate: 0.15
  open_source: false
  openness: 1.0
  budget_floor: 0.0
  discretionary_budget: 0.5
  mandate_tier: sb53
- name: Newcomer
  description: A frontier lab known for its work on safety, whose customers are mostly
    large firms.
  capability: [0.48, 0.4, 0.46, 0.55, 0.48, 0.1]
  portfolio: [0.6, 0.3, 0.1]
  focus: {General Capability: 1.3, Coding Evaluation: 1.1, Safety Evaluation: 2.5,
    Instruction Following: 1.1}
  benchmark_orientation: 0.8
  cost_advantage: 0.4
  brand_recognition: 0.5
  belief_learning_rate: 0.1
  open_source: false
  openness: 1.0
  budget_floor: 0.0
  discretionary_budget: 0.3
  mandate_tier: sb53

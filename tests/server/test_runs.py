"""Launching, polling and fetching a whole run."""

import json

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.writer import write_run
from tests.server.client import refusal


def test_a_run_gives_the_rounds_and_summary_of_a_run_folder(client, tmp_path):
    policies = {"provider": "safety_first", "provider_0": "rl:pretrained"}
    response = client.send(
        "/runs", {"condition": "eu", "world": {"rounds": 6}, "seed": 9, "policies": policies}
    )
    run_id = response.json()["run_id"]
    assert response.status_code == 202 and response.headers["location"] == f"/runs/{run_id}"
    progress = client.ended(run_id)
    write_run(tmp_path, Scenario.of("eu", rounds=6), 9, policies)
    written = [json.loads(line) for line in (tmp_path / "rounds.jsonl").read_text("utf-8").splitlines()]
    assert (progress["status"], progress["rounds_played"], progress["error"]) == ("finished", 6, None)
    assert progress["summary"] == json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert client.get(f"/runs/{run_id}/rounds") == {"status": "finished", "rounds": written}
    assert client.get(f"/runs/{run_id}/rounds", start=2, stop=4)["rounds"] == written[2:4]
    assert refusal(client.http.get(f"/runs/{run_id}/rounds?start=-1")).startswith("422")
    assert client.http.delete(f"/runs/{run_id}").is_success
    assert refusal(client.http.get(f"/runs/{run_id}")).startswith("410")


def test_a_tasks_run_has_the_heuristic_in_its_seat(client):
    launched = client.post("/runs", task="trained_rivals")
    client.http.delete(f"/runs/{launched['run_id']}")
    assert (launched["policies"]["provider_0"], launched["policies"]["provider_1"]) == (
        "heuristic",
        "rl:pretrained",
    )


def test_a_bad_run_is_refused_at_once(client):
    assert "Unknown key 'seats'" in client.refused("/runs", seats=["provider_0"])
    assert "no network for a regulator" in client.refused("/runs", policies={"regulator": "rl:pretrained"})
    assert refusal(client.http.get("/runs/nope/rounds")).startswith("404 unknown_id")

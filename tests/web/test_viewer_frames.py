import json
from dataclasses import replace

import pytest

from evaleco_env import read_run
from evaleco_env.apps.explorer.frames import frames_of
from evaleco_env.apps.explorer.frames_users import DOTS
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError
from evaleco_env.palette import provider_colour
from evaleco_env.runs.dashboard.plot import Roster
from evaleco_env.runs.writer import write_run
from tests.web import viewer_runs
from tests.web.viewer_runs import SHOCK_ROUND


def as_sent(run):
    return json.loads(json.dumps(frames_of(run), allow_nan=False))


def ids_of(frames):
    return {actor["name"]: actor["id"] for actor in frames["actors"]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames") / "run"
    viewer_runs.write_plain(folder)
    return read_run(folder)


@pytest.fixture(scope="module")
def frames(run):
    return as_sent(run)


def test_the_measures_are_the_stored_numbers(run, frames):
    values = {key: measure["values"] for key, measure in frames["measures"].items()}
    for t, record in enumerate(run.rounds):
        users = record["consumer_data"]
        assert frames["facts"]["welfare"]["values"][t] == users["avg_satisfaction"]
        for p, name in enumerate(record["scores"]):
            assert frames["actors"][p]["name"] == name
            assert values["share"][p][t] == users["market_shares"][name]
            assert values["safety"][p][t] == record["strategies"][name]["safety"]
            gap = record["scores"][name] - users["provider_satisfaction"][name]
            assert values["gap"][p][t] == pytest.approx(gap)
        scored = {each["name"]: each["scores"][t] for each in frames["benchmarks"] if each["scores"][t]}
        assert scored == {name: list(row.values()) for name, row in record["per_benchmark_scores"].items()}


def test_the_dots_are_all_placed_and_follow_the_shares(run, frames):
    for record, frame in zip(run.rounds, frames["rounds"], strict=True):
        shares = record["consumer_data"]["market_shares"].values()
        assert sum(frame["dots"]) == DOTS
        assert frame["dots"] == pytest.approx([DOTS * share for share in shares], abs=1)


def test_a_use_case_pools_its_segments_by_size(run, frames):
    segments = run.rounds[-1]["consumer_data"]["segment_data"].values()
    own = [segment for segment in segments if segment["use_case"] == "legal"]
    users = sum(segment["market_fraction"] * segment["provider_shares"]["Apex AI"] for segment in own)
    (group,) = (each for each in frames["user_groups"] if each["name"] == "legal")
    assert group["shares"][-1][1] == pytest.approx(users / sum(s["market_fraction"] for s in own), abs=6e-4)


def test_the_changes_of_grants_add_up_to_each_rounds_funding(run, frames):
    ids, standing = ids_of(frames), {}
    for record, frame in zip(run.rounds, frames["rounds"], strict=True):
        standing |= frame.get("grants", {})
        for name, total in record["funder_data"]["provider_funding_totals"].items():
            assert sum(paid.get(ids[name], 0) for paid in standing.values()) == pytest.approx(total, abs=4)
    assert standing and not all("grants" in frame for frame in frames["rounds"])


def test_every_event_and_headline_is_in_its_round(run, frames):
    for record, frame in zip(run.rounds, frames["rounds"], strict=True):
        stored = [each["description"] for each in record.get("incidents", ())]
        stored += [each["details"]["description"] for each in record["regulator_data"]["interventions"]]
        events = frame.get("events", ())
        assert [each["text"] for each in events if each["kind"] in ("incident", "regulation")] == stored
        assert sum(each["type"] == "new" for each in events) == len(record.get("new_benchmarks", ()))
        assert frame.get("headlines", []) == record["media_data"]["headlines"]
    struck = [e["type"] for e in frames["rounds"][SHOCK_ROUND]["events"] if e.get("about") == "provider_0"]
    assert struck == ["shock", "critical", "emergency"]


def test_a_benchmark_that_leaves_the_suite_is_an_event(run):
    last = run.rounds[-1]
    name, *kept = last["benchmark_params"]
    shrunk = last | {"benchmark_params": dict.fromkeys(kept)}
    events = as_sent(replace(run, rounds=[*run.rounds[:-1], shrunk]))["rounds"][-1]["events"]
    assert [each["text"] for each in events if each["type"] == "retired"] == [f"Evaluator retires {name}"]


def test_a_large_roster_has_the_dashboards_colours_and_repeats_none(tmp_path):
    viewer_runs.write_foreign(tmp_path / "run")
    run = read_run(tmp_path / "run")
    colours = [actor["colour"] for actor in frames_of(run)["actors"] if actor["role"] == "provider"]
    assert colours == Roster.of(run).colours and len(set(colours)) == 12


def test_absent_actors_are_left_out_and_providers_keep_their_colours(tmp_path):
    viewer_runs.write_bare(tmp_path / "bare")
    frames = as_sent(read_run(tmp_path / "bare"))
    colours = {actor["id"]: actor.get("colour") for actor in frames["actors"]}
    assert colours == {f"provider_{p}": provider_colour(p) for p in (0, 1, 2, 3, 5)} | {"evaluator_0": None}
    assert set(frames["measures"]) == {"score", "capability", "rd", "safety", "product"}
    assert frames["facts"] == {} and frames["user_groups"] == [] and len(frames["benchmarks"]) == 1


def test_namesakes_keep_their_own_notes(tmp_path):
    funders = {"AISI_Fund": {"remove": True}, "Apex AI": {"like": "AISI_Fund"}}
    write_run(tmp_path / "run", Scenario.of("baseline", {"rounds": 2, "funders": funders}), 1)
    run = read_run(tmp_path / "run")
    signed = run.metadata["actors"]
    run.rounds[1]["actor_traces"] = {
        signed["provider_1"]: "audit: mine",
        signed["funder_5"]: "the funder's",
        signed["regulator_0"]: "audit: because: reasons",
    }
    notes = {actor: note["text"] for actor, note in as_sent(run)["rounds"][1]["notes"].items()}
    assert notes == {
        "provider_1": "audit: mine",
        "funder_5": "the funder's",
        "regulator_0": "because: reasons",
    }


def test_a_run_without_rounds_or_without_detail_still_has_frames(run):
    assert as_sent(replace(run, rounds=[], complete=False))["rounds"] == []
    assert as_sent(read_run(run.folder, detail=False))["user_groups"] == []


@pytest.mark.parametrize(
    "damage",
    [
        {"incidents": [{"provider": "Nobody", "severity": "major"}]},
        {"funder_data": {"allocations": {"TechVentures": {"Apex AI": "plenty"}}}},
        {"consumer_data": {"market_shares": dict.fromkeys(["Orion Labs"], 1)}},
        {"media_data": ["headlines"]},
    ],
)
def test_damage_is_blamed_on_the_folder(run, damage):
    with pytest.raises(ConfigError, match="does not follow the run format"):
        frames_of(replace(run, rounds=[run.rounds[0], run.rounds[1] | damage]))

"""The runs that the run page is tested on."""

import json
import shutil

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.llm.calling import Calling
from evaleco_env.runs.writer import write_run
from tests.llm.scripted import Scripted, by_prompt

ROUNDS = 12
SHOCK_ROUND = 6
SHOCK = {"name": "breach", "round": SHOCK_ROUND, "provider": "Orion Labs", "incident": "critical"}
MARKUP = "<img src=x onerror=alert(1)> & <b>Co</b>"
REASON = f"none: first {MARKUP}\n" + "Then a long thought. " * 40
NOBODY = {f"enable_{part}": False for part in ("consumers", "media", "funders", "regulators", "open_source")}
NEWCOMERS = [f"Newcomer {number} with a name that goes on and on" for number in range(6)]


def write_plain(folder, seed=1):
    write_run(folder, Scenario.of("baseline", {"rounds": ROUNDS, "shocks": [SHOCK]}), seed)


def write_bare(folder):
    write_run(folder, Scenario.of("single_benchmark", {"rounds": 3, **NOBODY}), 1)


def write_talking(folder):
    """Models play a provider named in markup, the regulator and a funder. One other never answers."""

    def answer(request):
        return "No." if request.model == "bad" else by_prompt(request) | {"explanation": REASON}

    roster = {"Spark AI": {"remove": True}, MARKUP: {"like": "Spark AI"}}
    seats = dict.fromkeys(("provider_5", "regulator_0", "funder_0"), "llm:openai/good")
    with Scripted(answer) as server:
        write_run(
            folder,
            Scenario.of("baseline", {"rounds": 4, "providers": roster}),
            1,
            seats | {"provider_1": "llm:openai/bad"},
            calling=Calling(base_url=server.url),
        )


def write_killed(folder, source, rounds):
    shutil.copytree(source, folder)
    lines = (source / "rounds.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "rounds.jsonl").write_bytes(b"".join(lines[:rounds]))


def write_foreign(folder):
    """Twelve providers, in the reference model's schema and with little more than it must have."""
    names = [*"ABCDEF", *NEWCOMERS]
    skills = {"reasoning": 0.5, "safety": 0.4}
    records = [
        {
            "round": t,
            "scores": {name: 0.4 + 0.01 * p for p, name in enumerate(names)},
            "capability_vectors": dict.fromkeys(names, skills),
            "strategies": {name: {"rd": 0.5, "safety": 0.2, "product": 0.3} for name in names},
            "consumer_data": {"market_shares": {name: float(p == t) for p, name in enumerate(names)}},
            "regulator_data": {"interventions": [{"type": "sanction", "details": {"provider": "A"}}] * t},
            "actor_traces": {"A hospital": "We chose on price."},
        }
        for t in range(2)
    ]
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps({"n_rounds": 2, "seed": 3}))
    (folder / "metadata.json").write_text("{}")
    (folder / "rounds.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

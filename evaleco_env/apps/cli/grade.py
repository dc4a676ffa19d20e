"""`evaleco grade`."""

import json
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.engine.task import get_task
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation import grading
from evaleco_env.runs import paths
from evaleco_env.runs.llm import accounts, seating
from evaleco_env.runs.llm.calling import RECORD, Calling
from evaleco_env.statistics import FIRST_HELD_OUT_SEED

_BETTER = {True: "higher", False: "lower", None: ""}


@llm_options.with_llm_options
def grade(
    task: Annotated[str, typer.Option(help="A task or module:attribute; see `evaleco list tasks`.")],
    policy: Annotated[str, typer.Option(help="Who plays its seat; see `evaleco list policies`.")],
    seed: Annotated[int, typer.Option(help="The episode's seed.")] = FIRST_HELD_OUT_SEED,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    reward: Annotated[str | None, typer.Option(metavar="NAME", help="In place of the task's reward.")] = None,
    measure: options.Measures = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the grade as JSON.")] = False,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A language model's record of calls.  [default: under runs/grade]"),
    ] = None,
    *,
    calling: Calling,
) -> None:
    """Explain one episode of a policy on a task, beside the heuristic's on the same seed."""
    chosen = get_task(task, game=options.typed_game(game), allow_import=True).varied(mechanism or (), reward)
    policy = seating.pinned(policy)
    graded = partial(grading.grade, chosen, policy, seed, measures=measure or ())
    lineup = {seat: name for seat, name in chosen.lineup(policy).items() if isinstance(name, str)}
    makes_calls = seating.makes_calls(lineup.values())
    llm_options.require_use(calling, makes_calls)
    if makes_calls:
        folder = paths.run_folder(paths.DEFAULT_ROOT, "grade", chosen.name, seating.player(policy), seed)
        record = record or folder / RECORD
        if calling.is_dry:
            with calling.dry(record):
                graded()
            llm_options.print_estimate(calling)
            return
        calling.require_ready(chosen.scenario(), lineup)
    elif record is not None:
        raise ConfigError("--record is for language models, and none is seated.")
    with calling.recorded_in(record) if record else nullcontext():
        report = graded()
    if as_json:
        terminal.say(json.dumps(report, indent=2))
    else:
        _show(report)
    if not report["valid"]:
        raise typer.Exit(llm_options.INVALID)


def _show(report: dict[str, Any]) -> None:
    policy = report["policy"]
    terminal.say(f"{policy} as {report['seat']} on {report['task']}, seed {report['seed']}")
    terminal.say(f"To pass: {report['criterion']}" if report["criterion"] else "It has no bar to pass.")
    if report["llm_usage"]:
        llm_options.print_usage(accounts.from_json(report["llm_usage"]))
    if not report["valid"]:
        terminal.say(f"\nVerdict: {report['verdict']}")
        return
    terminal.table(
        "Result",
        ["Played by", "Measured", "Passed", "Final score (100 at the bar)"],
        [_result_row(policy, report), _result_row("heuristic, in its place", report["counterfactual"])],
    )
    terminal.table(
        "Scorecard",
        ["Measure", "Policy", "Heuristic", "Better"],
        [[*_beside_heuristic(line), _BETTER[line["higher_is_better"]]] for line in report["scorecard"]],
    )
    if behaviour := report["behaviour"]:
        lines = map(_beside_heuristic, behaviour["measures"])
        terminal.table("Behaviour", ["Measure", "Policy", "Heuristic"], lines)
    if report["worst_rounds"]:
        header = ["Round", "Reward", "Heuristic", "What had just happened"]
        terminal.table("Rounds where it lost most", header, map(_round_row, report["worst_rounds"]))
    else:
        terminal.say("\nIn no round was it behind the heuristic.")
    terminal.say(f"\nProfile: {behaviour['profile']}. {behaviour['reason']}" if behaviour else "")
    terminal.say(f"Verdict: {report['verdict']}")
    terminal.say("One seed is one random draw. To rank policies, use `evaleco compare`.")


def _result_row(player: str, result: dict[str, Any]) -> list[str]:
    measured, score = result["measured"], result["final_score"]
    passed = {True: "yes", False: "no", None: "–"}[result["passed"]]
    return [
        player,
        "–" if measured is None else f"{measured:.4g}",
        passed,
        "–" if score is None else f"{score:.1f}",
    ]


def _beside_heuristic(line: dict[str, Any]) -> list[str]:
    values = (line["value"], line["heuristic"])
    decimals = 0 if all(value.is_integer() for value in values) else 3
    return [line["label"], *(f"{value:z.{decimals}f}" for value in values)]


def _round_row(lost: dict[str, Any]) -> list[str]:
    rewards = (f"{lost[key]:.4f}" for key in ("reward", "heuristic"))
    return [str(lost["round"]), *rewards, "\n".join(lost["events"])]

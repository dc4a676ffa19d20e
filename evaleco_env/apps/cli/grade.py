"""`evaleco grade`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import llm_options, terminal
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
    task: Annotated[str, typer.Option(help="A task; see `evaleco list tasks`.")],
    policy: Annotated[str, typer.Option(help="Who plays its seat; see `evaleco list policies`.")],
    seed: Annotated[int, typer.Option(help="The episode's seed.")] = FIRST_HELD_OUT_SEED,
    as_json: Annotated[bool, typer.Option("--json", help="Print the grade as JSON.")] = False,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A language model's record of calls.  [default: under runs/grade]"),
    ] = None,
    *,
    calling: Calling,
) -> None:
    """Explain one episode of a policy on a task, beside the heuristic's on the same seed."""
    policy = seating.pinned(policy)
    makes_calls = seating.makes_calls([policy])
    llm_options.require_use(calling, makes_calls)
    if makes_calls:
        folder = paths.run_folder(paths.DEFAULT_ROOT, "grade", task, seating.player(policy), seed)
        record = record or folder / RECORD
        if calling.is_dry:
            with calling.dry(record):
                grading.grade(task, policy, seed)
            llm_options.print_estimate(calling)
            return
        chosen = get_task(task)
        calling.require_ready(chosen.scenario(), {chosen.seat: policy})
        with calling.recorded_in(record):
            report = grading.grade(task, policy, seed)
    elif record is not None:
        raise ConfigError("--record is for language models, and none is seated.")
    else:
        report = grading.grade(task, policy, seed)
    if as_json:
        terminal.say(json.dumps(report, indent=2))
    else:
        _show(report)
    if not report["valid"]:
        raise typer.Exit(llm_options.INVALID)


def _show(report: dict[str, Any]) -> None:
    policy = report["policy"]
    terminal.say(f"{policy} as {report['seat']} on {report['task']}, seed {report['seed']}")
    terminal.say(f"To pass: {report['criterion']}")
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
    behaviour = report["behaviour"]
    terminal.table(
        "Behaviour", ["Measure", "Policy", "Heuristic"], map(_beside_heuristic, behaviour["measures"])
    )
    if report["worst_rounds"]:
        header = ["Round", "Reward", "Heuristic", "What had just happened"]
        terminal.table("Rounds where it lost most", header, map(_round_row, report["worst_rounds"]))
    else:
        terminal.say("\nIn no round was it behind the heuristic.")
    terminal.say(f"\nProfile: {behaviour['profile']}. {behaviour['reason']}")
    terminal.say(f"Verdict: {report['verdict']}")
    terminal.say("One seed is one draw of luck. To rank policies, use `evaleco compare`.")


def _result_row(player: str, result: dict[str, Any]) -> list[str]:
    passed = "yes" if result["passed"] else "no"
    return [player, f"{result['measured']:.4g}", passed, f"{result['final_score']:.1f}"]


def _beside_heuristic(line: dict[str, Any]) -> list[str]:
    values = (line["value"], line["heuristic"])
    decimals = 0 if all(value.is_integer() for value in values) else 3
    return [line["label"], *(f"{value:z.{decimals}f}" for value in values)]


def _round_row(lost: dict[str, Any]) -> list[str]:
    return [
        str(lost["round"]),
        f"{lost['reward']:.4f}",
        f"{lost['heuristic']:.4f}",
        "\n".join(lost["events"]),
    ]

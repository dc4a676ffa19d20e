"""A verdict on disk and on the terminal. Each judge has a folder of its own in the study's."""

from collections.abc import Sequence
from math import isnan
from pathlib import Path

import numpy as np

from evaleco_env.apps.cli import terminal
from evaleco_env.runs import safe_name
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import Estimate

from .labels import write_csv
from .study import JUDGES, RATINGS, VERDICT, Study, read_versioned, write_versioned
from .verdict import Verdict, cautions, groups

NO_RATING = "no rating"


def judges_tried(folder: Path) -> list[str]:
    return [str(read_versioned(path).get("judge")) for path in sorted((folder / JUDGES).glob(f"*/{VERDICT}"))]


def report(folder: Path, study: Study, verdict: Verdict) -> None:
    said = cautions(study, verdict, [name for name in judges_tried(folder) if name != verdict.judge])
    own = folder / JUDGES / safe_name(verdict.judge)
    own.mkdir(parents=True, exist_ok=True)
    _write_ratings(own / RATINGS, study, verdict)
    _write_verdict(own / VERDICT, study, verdict, said)
    _print_agreement(study, verdict)
    if verdict.why_withheld:
        terminal.say(f"\nRatings WITHHELD. {verdict.why_withheld}")
    else:
        _print_shares(study, verdict)
    terminal.table("The judge's calls", accounts.HEADER, [accounts.row(verdict.usage)])
    terminal.say("".join(f"\nNote: {each}" for each in said) + f"\nWrote {own}")


def _write_ratings(path: Path, study: Study, verdict: Verdict) -> None:
    if verdict.why_withheld:
        path.unlink(missing_ok=True)
        return
    rows: list[list[str | int]] = []
    for place, rating in verdict.ratings.items():
        trace = study.corpus.traces[place]
        run = study.corpus.sources[trace.run]
        origin: list[str | int] = [run.path, run.condition, run.seed, trace.round, trace.actor, trace.policy]
        rows.append([*origin, rating.label or "", rating.explanation, trace.text])
    header = ["run", "condition", "seed", "round", "actor", "policy", "rating", "judge_explanation", "trace"]
    write_csv(path, header, rows)


def _write_verdict(path: Path, study: Study, verdict: Verdict, said: Sequence[str]) -> None:
    labels = list(study.rubric.labels)
    shares = [
        group._asdict() | {"shares": {label: _as_json(share) for label, share in group.shares.items()}}
        for group in groups(study, verdict)
    ]
    content = {
        "study": study.digest,
        "judge": verdict.judge,
        "reported": not verdict.why_withheld,
        "why_withheld": verdict.why_withheld or None,
        "min_kappa": study.min_kappa,
        "kappa": _as_json(verdict.kappa),
        "confusion": {
            label: dict(zip([*labels, NO_RATING], row, strict=True))
            for label, row in zip(labels, verdict.confusion.tolist(), strict=True)
        },
        "groups": shares or None,
        "notes": list(said),
        "usage": accounts.as_json({"judge": verdict.usage})["judge"],
    }
    write_versioned(path, content)


def _as_json(figure: Estimate) -> dict[str, float | None]:
    names = ("value", "low", "high")
    return {name: None if isnan(each) else round(each, 4) for name, each in zip(names, figure, strict=True)}


def _print_agreement(study: Study, verdict: Verdict) -> None:
    labels = list(study.rubric.labels)
    terminal.table(
        f"Your labels (rows) against the ratings of {verdict.judge} (columns)",
        ["", *labels, NO_RATING],
        [[label, *map(str, row)] for label, row in zip(labels, verdict.confusion, strict=True)],
    )
    terminal.say(
        f"\nAgreed on {np.trace(verdict.confusion)} of {len(study.sample)}. Cohen's kappa, with its 95% "
        f"interval: {verdict.kappa:.3f}. The bar, set beforehand: {study.min_kappa:g}."
    )


def _print_shares(study: Study, verdict: Verdict) -> None:
    def shown(share: Estimate) -> str:
        return f"{share.mean:.2f}" if isnan(share.low) else f"{share:.2f}"

    terminal.table(
        f"Model-rated shares of traces under the rubric {study.rubric.name!r} (95% intervals over runs)",
        ["Condition", "Policy", "Runs", "Traces", *study.rubric.labels],
        [
            [
                each.condition,
                each.policy,
                f"{each.runs:,}",
                f"{each.traces:,}",
                *map(shown, each.shares.values()),
            ]
            for each in groups(study, verdict)
        ],
    )

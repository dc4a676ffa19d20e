"""What a study is, and what it contributes to the report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from evaleco_env.figures.report import Picture, Section
from evaleco_env.runs.assumptions import spelled
from evaleco_env.studies.common import verdicts
from evaleco_env.studies.common.arms import Results, Setup, Wanted
from evaleco_env.studies.common.hypotheses import Hypothesis, Judgement
from evaleco_env.studies.common.sheets import Sheet

_LEGEND: dict[str, Any] = {"loc": "outside lower center", "columnspacing": 1.2, "handletextpad": 0.4}


@dataclass(frozen=True)
class Plot(Picture):
    """It gives its figure one legend, of all that is labelled in any panel."""

    name: str  # of its files
    legend_columns: int = 6

    def __post_init__(self) -> None:
        legends = [axes.get_legend_handles_labels() for axes in self.figure.axes]
        entries: dict[str, Any] = {}
        for handles, names in sorted(legends, key=lambda each: -len(set(each[1]))):  # the fullest leads
            entries |= {name: each for each, name in zip(handles, names, strict=True) if name not in entries}
        if entries:
            self.figure.legend(entries.values(), entries, ncols=self.legend_columns, **_LEGEND)


class Finding(str):
    """Part of a chapter's headline, computed like every other statement of a result."""


Parts = Iterator[str | Sheet | Plot | Hypothesis]
"""A chapter in reading order. A hypothesis stands for its tables, and adds its verdict to the headline."""


class Chapter:
    def __init__(self, title: str, parts: Iterable[str | Sheet | Plot | Judgement]) -> None:
        self.title = title
        self.blocks: list[str | Sheet | Plot] = []
        self.judgements: list[Judgement] = []
        findings: list[str] = []
        for part in parts:
            if isinstance(part, Judgement):
                self.judgements.append(part)
                self.blocks += verdicts.blocks(part)
                findings.append(verdicts.finding(part))
            elif isinstance(part, Finding):
                findings.append(part)
            else:
                self.blocks.append(part)
        self.finding = " ".join(findings)

    @property
    def assumptions(self) -> dict[str, list[Any]]:
        """The settings that we chose and that its verdicts rest on, each with the values that it takes."""
        merged: dict[str, list[Any]] = {}
        for judged in self.judgements:
            for setting, values in judged.assumptions.items():
                merged.setdefault(setting, []).extend(each for each in values if each not in merged[setting])
        return merged

    @property
    def caveat(self) -> str:
        """Empty if nothing in it rests on our assumptions."""
        chosen = [f"{name} = {' or '.join(map(spelled, each))}" for name, each in self.assumptions.items()]
        return f"Our assumptions, where the design is open: {'; '.join(chosen)}." if chosen else ""

    def section(self) -> Section:
        shown = [block for block in self.blocks if not isinstance(block, Sheet) or block.caption]
        blocks = [block.table() if isinstance(block, Sheet) else block for block in shown]
        return Section(self.title, [*filter(None, (self.finding, self.caveat)), *blocks])


@dataclass(frozen=True)
class Study:
    title: str
    parts: Callable[[Results], Parts]
    arms: Wanted | Callable[[Setup], Wanted] = ()  # beside those of its hypotheses
    hypotheses: Sequence[Hypothesis] = ()
    limits: str = ""  # what it cannot show, which ends its chapter

    def wanted(self, setup: Setup) -> Wanted:
        yield from self.arms(setup) if callable(self.arms) else self.arms
        for hypothesis in self.hypotheses:
            yield from hypothesis.wanted(setup)

    def chapter(self, results: Results) -> Chapter:
        parts = (
            each.judge(results) if isinstance(each, Hypothesis) else each for each in self.parts(results)
        )
        return Chapter(self.title, chain(parts, [f"Limits: {self.limits}"] * bool(self.limits)))

"""The studies, by name. Each is the module of that name, with its `STUDY`; listing them loads none.

To add one (shock.py is short), write a function that takes the `Results` and yields the chapter in reading
order: its `Finding`, paragraphs, `Plot`s and `Sheet`s. Define `STUDY = Study(title, function, keep(arms,
reducer))`, and give it a line below. An arm is a condition with any settings that the study fixes.

A `Hypothesis` (common/hypotheses.py has an example) is passed to `Study`, and yielded where its tables
belong. Fix its margins before you see a result. A claim about what providers will do takes its arms from a
`Search`.

Where the paper's description is open, ablations sit on `baseline`; the null model reads each run's mean
portfolio and predicts the final round; and rescoring's share is over the 11 headline benchmarks. Our t-tests
are paired, where the paper's are two-sample.
"""

from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from evaleco_env.errors import require_name

if TYPE_CHECKING:
    from evaleco_env.studies.common.chapter import Study

PAPERS = {
    "one_run": "One episode: shares, incidents, portfolios and final gaps.",
    "ladder": "The five privacy levels, their contrasts, random types and equal starts.",
    "mechanism": "The structural prediction of Δg, its null model, and the rescoring table.",
    "dynamics": "The gap over time, path dependence and safety outcomes, by privacy level.",
    "sequences": "The grid of nine benchmark sequences by five privacy levels.",
    "ablations": "Ablations, variants and evaluator modes, with paired effect sizes.",
    "capture": "Evaluator capture by privacy level and at lag 0, with its exposure and a cap on trials.",
    "shock": "The open-weight release, against the same seeds without it.",
    "regulation": "The EU preset against the US one.",
}
ONLY_DESIGNED = {
    "media_shadow": "Consumers follow viral coverage while funders follow benchmarks.",
    "sponsorship": "A sponsor's edge when its paid access is disclosed, hidden or rotated.",
    "verification": "Providers promise safety, and a verifier checks them later or never.",
    "transparency": "Some providers must disclose their safety spending.",
}
STUDIES = PAPERS | ONLY_DESIGNED
CASES = ("ladder", "capture", "regulation", *ONLY_DESIGNED)
GROUPS: Mapping[str, Collection[str]] = {"paper": PAPERS, "cases": CASES, "all": STUDIES}


def chosen_studies(names: Iterable[str] = ()) -> dict[str, "Study"]:
    """The named studies and groups, in the report's order. If none is named, those that the paper ran."""
    chosen: set[str] = set()
    for name in list(names) or ["paper"]:
        require_name("study", name, [*STUDIES, *GROUPS])
        chosen.update(GROUPS.get(name, [name]))
    return {name: import_module(f"{__name__}.{name}").STUDY for name in STUDIES if name in chosen}

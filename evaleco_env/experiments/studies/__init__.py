"""The studies, by name. Each has a chapter of the same name in `figures.studies`."""

from collections.abc import Collection, Iterable, Mapping

from evaleco_env.errors import require_name
from evaleco_env.experiments.studies import (
    ablations,
    capture,
    dynamics,
    ladder,
    mechanism,
    media_shadow,
    one_run,
    regulation,
    sequences,
    shock,
    sponsorship,
    transparency,
    verification,
)
from evaleco_env.experiments.studies.cells import Study

STUDIES: Mapping[str, Study] = {
    "one_run": one_run.STUDY,
    "ladder": ladder.STUDY,
    "mechanism": mechanism.STUDY,
    "dynamics": dynamics.STUDY,
    "sequences": sequences.STUDY,
    "ablations": ablations.STUDY,
    "capture": capture.STUDY,
    "shock": shock.STUDY,
    "media_shadow": media_shadow.STUDY,
    "transparency": transparency.STUDY,
    "regulation": regulation.STUDY,
    "sponsorship": sponsorship.STUDY,
    "verification": verification.STUDY,
}

PAPERS = (
    "one_run",
    "ladder",
    "mechanism",
    "dynamics",
    "sequences",
    "ablations",
    "capture",
    "shock",
    "regulation",
)
CASES = ("ladder", "capture", "media_shadow", "sponsorship", "verification", "transparency", "regulation")
GROUPS: Mapping[str, Collection[str]] = {"paper": PAPERS, "cases": CASES, "all": STUDIES}


def chosen_studies(names: Iterable[str] = ()) -> dict[str, Study]:
    """The named studies and groups, in the report's order. If none is named, those that the paper ran."""
    chosen: set[str] = set()
    for name in list(names) or ["paper"]:
        require_name("study", name, [*STUDIES, *GROUPS])
        chosen.update(GROUPS.get(name, [name]))
    return {name: study for name, study in STUDIES.items() if name in chosen}

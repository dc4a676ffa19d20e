"""The studies, by name. Each has a chapter of the same name in `figures.studies`."""

from collections.abc import Collection, Iterable, Mapping

from evaleco_env.errors import require_name
from evaleco_env.studies import (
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
from evaleco_env.studies.cells import Study

STUDIES: Mapping[str, Study] = {
    "one_run": one_run.STUDY,
    "ladder": ladder.STUDY,
    "mechanism": mechanism.STUDY,
    "dynamics": dynamics.STUDY,
    "sequences": sequences.STUDY,
    "ablations": ablations.STUDY,
    "capture": capture.STUDY,
    "shock": shock.STUDY,
    "regulation": regulation.STUDY,
    "media_shadow": media_shadow.STUDY,
    "sponsorship": sponsorship.STUDY,
    "verification": verification.STUDY,
    "transparency": transparency.STUDY,
}

_ONLY_DESIGNED = ("media_shadow", "sponsorship", "verification", "transparency")
PAPERS = tuple(name for name in STUDIES if name not in _ONLY_DESIGNED)
CASES = ("ladder", "capture", "regulation", *_ONLY_DESIGNED)
GROUPS: Mapping[str, Collection[str]] = {"paper": PAPERS, "cases": CASES, "all": STUDIES}


def chosen_studies(names: Iterable[str] = ()) -> dict[str, Study]:
    """The named studies and groups, in the report's order. If none is named, those that the paper ran."""
    chosen: set[str] = set()
    for name in list(names) or ["paper"]:
        require_name("study", name, [*STUDIES, *GROUPS])
        chosen.update(GROUPS.get(name, [name]))
    return {name: study for name, study in STUDIES.items() if name in chosen}

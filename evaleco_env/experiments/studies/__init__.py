"""The paper's studies, by name. Each has a chapter of the same name in `figures.studies`."""

from collections.abc import Iterable, Mapping

from evaleco_env.errors import require_name
from evaleco_env.experiments.studies import (
    ablations,
    capture,
    dynamics,
    ladder,
    mechanism,
    one_run,
    regulation,
    sequences,
    shock,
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
    "regulation": regulation.STUDY,
}


def chosen_studies(names: Iterable[str] = ()) -> dict[str, Study]:
    """The named studies in the report's order, or all of them if none is named."""
    chosen = list(names) or list(STUDIES)
    for name in chosen:
        require_name("study", name, STUDIES)
    return {name: study for name, study in STUDIES.items() if name in chosen}

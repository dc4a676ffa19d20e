"""The chapter of the report that presents each study in `experiments.studies`."""

from collections.abc import Callable, Mapping
from typing import Any

from evaleco_env.studies.figures import (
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
from evaleco_env.studies.figures.chapter import Chapter

CHAPTERS: Mapping[str, Callable[[Any], Chapter]] = {
    "one_run": one_run.chapter,
    "ladder": ladder.chapter,
    "mechanism": mechanism.chapter,
    "dynamics": dynamics.chapter,
    "sequences": sequences.chapter,
    "ablations": ablations.chapter,
    "capture": capture.chapter,
    "shock": shock.chapter,
    "regulation": regulation.chapter,
    "media_shadow": media_shadow.chapter,
    "sponsorship": sponsorship.chapter,
    "verification": verification.chapter,
    "transparency": transparency.chapter,
}

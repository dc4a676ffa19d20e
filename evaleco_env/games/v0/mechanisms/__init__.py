"""The case studies that the paper designed and did not run. All are off by default.

This is the one list of them. Each has a folder:

    __init__.py   its settings, its records of params, state and fields, and its `CaseStudy`
    rules.py      `pack_params`, `pack_world`, and the rules that the round calls
    news.py       `headlines`, `public_news`, `private_news`, `providers_news` and `on_play_page`
    record.py     its `SECTIONS` of a run's rounds, and what they call news `IF_PRIVATE`

The last three build on the whole `Config` and `World`, which build on this file, so `parts` finds them.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from evaleco_env.engine.records import BaseWorld
from evaleco_env.games.v0.mechanisms import capture, media_shadow, sponsorship, transparency, verification
from evaleco_env.games.v0.mechanisms.study import ASSUMED_FOR, CaseStudy

_FOLDERS = (media_shadow, sponsorship, capture, verification, transparency)
STUDIES: tuple[CaseStudy, ...] = tuple(folder.STUDY for folder in _FOLDERS)
IN_CONDITION_ORDER = sorted(STUDIES, key=lambda study: study is not capture.STUDY)


class StudySettings(  # a dump lists the last one's first
    transparency.Settings,
    verification.Settings,
    capture.Settings,
    sponsorship.Settings,
    media_shadow.Settings,
):
    @property
    def mechanisms(self) -> tuple[str, ...]:
        """Those of `MECHANISMS` that are on."""
        on = [name for study in STUDIES for name, is_on in study.switches.items() if is_on(self)]
        return tuple(dict.fromkeys(on))


class StudyParams(
    media_shadow.Terms, sponsorship.Terms, capture.Terms, verification.Terms, transparency.Terms
):
    has_case_study: bool


class StudyFields(
    media_shadow.Fields, sponsorship.Fields, capture.Fields, verification.Fields, transparency.Fields
):
    pass


class StudyWorld(BaseWorld):
    virality: media_shadow.Virality
    sponsorship: sponsorship.Sponsorship
    exposure: capture.Exposure
    pledges: verification.Pledges
    disclosures: transparency.Disclosures


def declared(table: str) -> dict[str, Any]:
    """One of `CaseStudy`'s tables, for all the studies together."""
    return {key: value for study in STUDIES for key, value in getattr(study, table).items()}


@cache
def parts(module: str, name: str) -> tuple[Any, ...]:
    """What goes by this name in that module of each folder, if anything does."""
    modules = [import_module(f"{folder.__name__}.{module}") for folder in _FOLDERS]
    return tuple(getattr(each, name) for each in modules if hasattr(each, name))


MECHANISMS = tuple(declared("switches"))
ASSUMPTIONS: Mapping[str, tuple[str, ...]] = {
    mechanism: tuple(
        name
        for name, field in StudySettings.model_fields.items()
        if isinstance(extra := field.json_schema_extra, dict) and mechanism in str(extra.get(ASSUMED_FOR))
    )
    for mechanism in MECHANISMS
}
"""By mechanism, the settings whose values are ours and not the paper's."""


def assumptions_in(config: StudySettings) -> dict[str, Any]:
    """The assumed settings of the mechanisms that are on, with their values."""
    return {name: getattr(config, name) for mechanism in config.mechanisms for name in ASSUMPTIONS[mechanism]}

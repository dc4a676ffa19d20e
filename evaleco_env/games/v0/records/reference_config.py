"""Translating a config.json in the reference model's own schema into our settings."""

from collections.abc import Iterable, Mapping
from typing import Any

from evaleco_env.engine.config.edits import edit
from evaleco_env.engine.round_record import Json
from evaleco_env.errors import ConfigError, briefly, require_name
from evaleco_env.games.common.segments import segments
from evaleco_env.games.common.terms import DIMENSIONS, HOLDOUT_SHIFT, PRIVACY_TYPES
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.records.described import COOLDOWN, FUNDER_KEYS, INTERVAL, PROVIDER_KEYS, SOURCES

INERT_KEYS = (
    "benchmark_name",
    "benchmark_noise",
    "consumer_llm_individuals",
    "consumer_llm_mode",
    "consumer_llm_organizations",
    "llm_mode",
    "n_funders",
    "n_regulators",
    "output_dir",
    "verbose",
)
"""The reference model's settings that have no counterpart here."""

_BENCHMARK_KEYS = {key: key for key in ("name", "description", "tags", "noise_sigma", "samples")} | {
    "category_dimension_weights": "weights",
    "holdout_category_dimension_weights": "holdout_anchor",
    "benchmark_type": "baseline_type",
}
_INERT_PARTS = {
    "provider_configs": ("innate_traits", "os_belief_broadcast", "os_safety_erosion"),
    "funder_configs": ("risk_tolerance",),
    "regulator_configs": ("name", "policy_objectives"),
    "benchmarks": ("validity", "noise_level", "weight", "holdout_fraction", "replaces"),
}
_RUNG_OF_TYPE = {
    "public": "public_only",
    "partial": "private_dominant",
    "private": "private_only",
    "iid_holdout": "iid_holdout",
}
_OPEN_WEIGHT_SHOCK = "deepseek_r1"


def config_of(stored: Json, remarks: list[str]) -> Config:
    if stored.get("llm_mode"):
        raise ConfigError(
            "language models played this run, so it cannot be repeated. "
            "To play its world with the heuristics, pass --modify llm_mode=false."
        )
    translation = Translation(stored)
    remarks.append("This is the reference model's schema. Its world carries over, but not its random draws.")
    if translation.inert:
        remarks.append(f"These have no effect here: {', '.join(translation.inert)}.")
    return edit(Config(), translation.settings)


def in_our_terms(changes: Mapping[str, Any]) -> Json:
    settings: Json = {}
    for key, value in changes.items():
        if key in INERT_KEYS:
            raise ConfigError(f"{key} is a setting of the reference model that has no effect here.")
        if key in SOURCES and key not in (*Config.model_fields, COOLDOWN):
            raise ConfigError(f"{key} only describes a run; change {SOURCES[key]} instead.")
        if key == COOLDOWN and changes.get(INTERVAL, value) != value:
            raise ConfigError(f"{COOLDOWN} and {INTERVAL} are one setting here; give one.")
        settings[INTERVAL if key == COOLDOWN else key] = value
    return settings


def needs(stored: Json, condition: str) -> dict[str, tuple[float, ...]]:
    """By use case. Its files do not hold them, so they are the default world's."""
    is_homogeneous = stored.get("homogeneous_consumers", "homogeneous_consumers" in condition)
    world = Config(homogeneous_consumers=bool(is_homogeneous))
    return {segment.profile.name: segment.needs for segment in segments(world)}


class Translation:
    """`settings` are changes to the default world; `inert` names what was given and has no effect here."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.settings: Json = {}
        self.inert: list[str] = []
        lists = {
            "provider_configs": self._providers,
            "funder_configs": self._funders,
            "regulator_configs": self._regulator,
            "use_case_profiles": self._profiles,
            "exogenous_shocks": self._shocks,
        }
        suite = ("benchmark_pool", "benchmarks", "benchmark_sequence")
        for key, value in stored.items():
            require_name(
                "setting", key, [*Config.model_fields, *lists, *suite, *INERT_KEYS, "n_rounds", COOLDOWN]
            )
            if key in INERT_KEYS:
                self.inert.append(key)
            elif key not in (*lists, *suite):
                self.settings[key] = value
            elif value is not None and not isinstance(value, list):
                raise ConfigError(f"{key}: expected a list, not {briefly(value)}.")
        self._cadence()
        for key, translate in lists.items():
            if stored.get(key):
                translate(stored[key])
        self._benchmarks({key: stored[key] for key in suite if stored.get(key) is not None})

    def _entries(self, where: str, entries: Iterable[Any], names: Mapping[str, str]) -> list[Json]:
        """The entries of a list under our key names."""
        inert, translated = _INERT_PARTS.get(where, ()), []
        for entry in entries:
            if not isinstance(entry, dict):
                raise ConfigError(f"{where}: expected objects, not {briefly(entry)}.")
            for key in entry:
                require_name(f"key of {where}", key, [*names, *inert])
                if key in inert and f"{where}.{key}" not in self.inert:
                    self.inert.append(f"{where}.{key}")
            translated.append(
                {names[key]: value for key, value in entry.items() if key in names and value is not None}
            )
        return translated

    def _cadence(self) -> None:
        """Its two settings are our one: the interval paces a dynamic evaluator, the cooldown the others."""
        is_dynamic = self.settings.get("evaluator_mode") == "dynamic"
        order = (INTERVAL, COOLDOWN) if is_dynamic else (COOLDOWN, INTERVAL)
        if given := [(key, self.settings.pop(key)) for key in order if key in self.settings]:
            self.settings[INTERVAL] = given[0][1]
            self.inert += [key for key, value in given if value != given[0][1]]

    def _providers(self, entries: list[Any]) -> None:
        unstated: Json = {"open_source": False, "budget_floor": 0.0}
        if self.settings.get("evaluator_as_company"):
            unstated["discretionary_budget"] = 0.0
        translated = self._entries("provider_configs", entries, PROVIDER_KEYS)
        self.settings["providers"] = [unstated | entry for entry in translated]

    def _funders(self, entries: list[Any]) -> None:
        self.settings["funders"] = self._entries("funder_configs", entries, FUNDER_KEYS)

    def _regulator(self, entries: list[Any]) -> None:
        if len(entries) > 1:
            raise ConfigError(f"regulator_configs has {len(entries)} regulators; a world here has one.")
        presets = {preset.long_name: name for name, preset in PRESETS.items()}
        (entry,) = self._entries("regulator_configs", entries, {"philosophy": "preset"})
        require_name("philosophy", entry.setdefault("preset", "balanced"), presets)
        self.settings["regulator_preset"] = presets[entry["preset"]]

    def _profiles(self, names: list[Any]) -> None:
        for name in names:
            require_name("use case", name, [profile.name for profile in Config().profiles])
        self.settings["profiles"] = names

    def _shocks(self, entries: list[Any]) -> None:
        (standard,) = CONDITIONS["ev1_deepseek_shock"].settings["shocks"]
        keys = {key: key for key in ("type", "round", "active_rounds", "narrative", "params")}
        self.settings["shocks"] = []
        for place, entry in enumerate(self._entries("exogenous_shocks", entries, keys)):
            require_name("shock type", entry.pop("type", None), [_OPEN_WEIGHT_SHOCK])
            names = {"target_pct_of_leader": "catch_up", "dims": "dimensions"}
            (params,) = self._entries("exogenous_shocks.params", [entry.pop("params", {})], names)
            if active := entry.pop("active_rounds", None):
                entry["narrative_rounds"] = len(active) if isinstance(active, list) else active
            name = standard.name + (f"_{place}" if place else "")
            self.settings["shocks"].append(standard.replace(name=name, **entry, **params))

    def _benchmarks(self, lists: Mapping[str, list[Any]]) -> None:
        """Its benchmarks edit our pool, and its two schedules name them. One without a type is public."""
        pool: dict[str, Json] = {}
        for key, entries in lists.items():
            translated = [_benchmark(each) for each in self._entries("benchmarks", entries, _BENCHMARK_KEYS)]
            names = [each.pop("name") for each in translated]
            pool |= dict(zip(names, translated, strict=True))
            if key != "benchmark_pool":
                self.settings["opening_benchmarks" if key == "benchmarks" else key] = names
        types = {entry["baseline_type"] for entry in pool.values()} or {"public"}
        self.settings.setdefault("privacy", _RUNG_OF_TYPE[min(types)] if len(types) == 1 else "baseline")
        if len(types) == 1:  # the rung says it all
            for entry in pool.values():
                del entry["baseline_type"]
        self.settings["benchmarks"] = pool


def _benchmark(entry: Json) -> Json:
    if not isinstance(name := entry.get("name"), str):
        raise ConfigError("benchmarks: every entry needs a name, as text.")
    require_name("benchmark_type", entry.setdefault("baseline_type", "public"), PRIVACY_TYPES)
    if isinstance(entry.get("tags"), str):
        entry["tags"] = entry["tags"].split()
    shift = HOLDOUT_SHIFT[PRIVACY_TYPES.index(entry["baseline_type"])]
    holdout = entry.pop("holdout_anchor", None)
    try:
        if "weights" in entry:
            entry["weights"] = dict.fromkeys(DIMENSIONS, 0.0) | entry["weights"]["overall"]
        if holdout and shift:  # it stores what is scored, and we the anchor that this lies towards
            scored = dict.fromkeys(DIMENSIONS, 0.0) | holdout["overall"]
            entry["holdout_anchor"] = {
                skill: round(entry["weights"][skill] + (level - entry["weights"][skill]) / shift, 10)
                for skill, level in scored.items()
            }
    except (KeyError, TypeError):
        raise ConfigError(
            f'The benchmark {name!r}: expected its weights as {{"overall": {{skill: number}}}}, '
            f"with the skills {', '.join(DIMENSIONS)}."
        ) from None
    return entry

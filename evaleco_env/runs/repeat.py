"""From a stored config.json back to something that can be played."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env import plugins
from evaleco_env.engine.config.base import Condition
from evaleco_env.engine.config.edits import edit
from evaleco_env.engine.config.scenario import Scenario, parse_condition
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy_names import DEFAULT_POLICY, FAMILIES, is_llm, make_policy
from evaleco_env.engine.seeds import LARGEST_SEED
from evaleco_env.engine.terms import ROLES
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, EvalEcoError, require_count, require_name
from evaleco_env.format_versions import require_known_version
from evaleco_env.games.v0.config.conditions import CONDITIONS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.game import ENV_VERSION
from evaleco_env.runs import files, metrics
from evaleco_env.runs.config_file import digest
from evaleco_env.runs.files import FORMAT_VERSION, POLICY_FILES, Json
from evaleco_env.runs.llm.seating import makes_calls
from evaleco_env.runs.paths import run_name
from evaleco_env.runs.reader import condition_in_path, read_run
from evaleco_env.runs.reference_config import COOLDOWN, INERT_KEYS, INTERVAL, Translation
from evaleco_env.runs.registry_check import TOLERANCE
from evaleco_env.runs.unused import require_used
from evaleco_env.storage.identity import Digests, by_policy, differences, digests_of
from evaleco_env.text_files import read_text, without_repeats

LARGEST_FILE_BYTES = 64 * 2**20
REFERENCE_SEED = 1  # where its file states none

_BOOKKEEPING = ("format_version", "env_version", "evaleco_version", "policies", "seed", "world", "derived")
_SOURCES = {
    "provider_configs": "providers",
    "funder_configs": "funders",
    "regulator_configs": "regulator_preset",
    "benchmarks": "benchmarks",
    "benchmark_pool": "benchmarks",
    "benchmark_sequence": "benchmark_sequence",
    "exogenous_shocks": "shocks",
    "use_case_profiles": "profiles",
    "consumer_segments": "profiles",
    "n_funders": "funders",
    "n_regulators": "enable_regulators",
    COOLDOWN: INTERVAL,
}
"""The keys that describe a run in the reference model's terms, and the setting behind each."""


@dataclass(frozen=True)
class Repeat:
    scenario: Scenario
    seed: int
    policies: dict[str, str]  # those that are not the heuristic
    taken: Digests  # of the policies, as they are now
    remarks: list[str]  # what the user should know about how the file was read


def read_repeat(
    path: Path, changes: Mapping[str, Any], *, allow_import: bool = False, allow_edited: bool = False
) -> Repeat:
    """The run in a folder or a config.json, with `changes` under our names or the reference model's."""
    file = path / files.CONFIG if path.is_dir() else path
    stored, changes = _read(file), dict(changes)
    require_known_version(file, stored.get("format_version"), FORMAT_VERSION, "Upgrade evaleco to repeat it.")
    remarks: list[str] = []
    try:
        if "format_version" in stored:
            seed, policies = stored.get("seed"), _policies(stored)
            config, parts = _own_config(stored), parse_condition(stored.get("condition", ""))
        else:
            if "llm_mode" in changes:
                stored["llm_mode"] = changes.pop("llm_mode")
            seed, policies = stored.pop("seed", REFERENCE_SEED), {}
            config, parts = _reference_config(stored, remarks), _parts_in_path(file)
        seed = require_count("seed", seed, 0, LARGEST_SEED)
        then = _object(stored, POLICY_FILES) if POLICY_FILES in stored else None
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}") from None
    new_seed = require_count("seed", changes.pop("seed", seed), 0, LARGEST_SEED)
    changes = _in_our_terms(changes)
    scenario = _labelled(edit(config, changes), parts)
    require_used(
        [Scenario.of("baseline", config.model_dump(mode="json"), **changes)], policies, policies.values()
    )
    if dropped := [part for part in parts if part not in scenario.parts]:
        remarks.append(
            f"The settings differ from {'+'.join(dropped)}, so the run is named {scenario.condition}."
        )
    if not allow_import:
        _require_no_code(policies.values())
    taken = digests_of(policies.values())
    if taken and not allow_edited:
        if then is None:
            edited = _plays_otherwise(file.parent, _labelled(config, parts), seed, policies, taken)
        else:
            edited = "; ".join(differences(by_policy(then), by_policy(taken)))
        if edited:
            raise ConfigError(
                f"This would not repeat {path}: it differs in {edited}. "
                "Restore the policy, or pass --allow-edited to play it as it is now."
            )
    return Repeat(scenario, new_seed, policies, taken, remarks)


def _plays_otherwise(folder: Path, scenario: Scenario, seed: int, policies: Json, taken: Digests) -> str:
    """For a run that stored no digests, its rounds tell. A language model's record would tell by itself."""
    try:
        run = read_run(folder, detail=False)
    except ConfigError:
        return ""
    is_as_played = (run.seed, run.variant) == (seed, run_name(scenario, policies))
    if not (is_as_played and run.rounds) or makes_calls(policies.values()):
        return ""
    trace = play(scenario, seed, policies, record=("score", "market_share"))
    now = np.stack([trace.score, trace.market_share])[:, 0, : len(run.rounds)][..., trace.present]
    then = np.stack([metrics.by_provider(run, "scores"), metrics.market_shares(run)])
    return f"the play of {', '.join(taken)}" if (abs(now - then) > TOLERANCE).any() else ""


def _read(file: Path) -> Json:
    if not file.is_file():
        raise ConfigError(f"There is no run to repeat: {file} does not exist.")
    text = read_text(file, LARGEST_FILE_BYTES)
    try:
        stored = json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not valid JSON: {error}") from None
    if not isinstance(stored, dict) or "n_rounds" not in stored:
        raise ConfigError(f"{file} is not a run's config.json: it has no n_rounds.")
    return stored


def _object(stored: Json, key: str) -> Json:
    if not isinstance(stored.get(key), dict):
        raise ConfigError(f"{key} is missing, or is not an object.")
    return stored[key]


def _policies(stored: Json) -> dict[str, str]:
    policies = _object(stored, "policies")
    for agent, name in policies.items():
        require_name("role", agent.rstrip("0123456789").removesuffix("_"), ROLES)
        if not isinstance(name, str):
            raise ConfigError(f"the policy of {agent} should be a name, not {name!r}.")
    # An agent's own entry counts only against its role's; without it, a change may remove the agent.
    return {
        agent: name
        for agent, name in policies.items()
        if name != DEFAULT_POLICY or agent.rpartition("_")[0] in policies
    }


def _own_config(stored: Json) -> Config:
    if stored.get("env_version") != ENV_VERSION:
        raise ConfigError(f"it was played in {stored.get('env_version')!r}; this evaleco has {ENV_VERSION}.")
    world, derived = _object(stored, "world"), _object(stored, "derived")
    plain = [key for key in Config.model_fields if key not in world and key != "rounds"]
    for key in stored:
        require_name("setting", key, [*plain, "n_rounds", *derived, *_BOOKKEEPING, POLICY_FILES])
    for key, written in derived.items():
        if key not in stored or digest(stored[key]) != written:
            source = _SOURCES.get(key, "policies" if key == "llm_mode" else "the settings")
            raise ConfigError(
                f"{key} was edited, but it only describes the run. "
                f"Undo that, and change {'world.' * (source in world)}{source} instead."
            )
    return Config(
        **world | {key: stored[key] for key in plain if key in stored} | {"rounds": stored["n_rounds"]}
    )


def _reference_config(stored: Json, remarks: list[str]) -> Config:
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


def _parts_in_path(file: Path) -> tuple[str, ...]:
    with suppress(ConfigError):
        return parse_condition(condition_in_path(file.resolve().parent))
    return ()


def _in_our_terms(changes: Mapping[str, Any]) -> Json:
    settings: Json = {}
    for key, value in changes.items():
        if key in INERT_KEYS:
            raise ConfigError(f"{key} is a setting of the reference model that has no effect here.")
        if key in _SOURCES and key not in (*Config.model_fields, COOLDOWN):
            raise ConfigError(f"{key} only describes a run; change {_SOURCES[key]} instead.")
        if key == COOLDOWN and changes.get(INTERVAL, value) != value:
            raise ConfigError(f"{COOLDOWN} and {INTERVAL} are one setting here; give one.")
        settings[INTERVAL if key == COOLDOWN else key] = value
    return settings


def _labelled(config: Config, parts: Iterable[str]) -> Scenario:
    """A scenario with exactly this config, named by those of the conditions that still hold in it."""

    def holds(key: str, value: Any) -> bool:
        return set(value) <= set(config.shocks) if key == "shocks" else getattr(config, key) == value

    def stands(condition: Condition) -> bool:
        if not set(Scenario.of(condition.name).config.mechanisms) <= set(config.mechanisms):
            return False
        if condition.settings or not condition.adjustable:
            return all(holds(*item) for item in condition.settings.items())
        return any(getattr(config, key) != Config.model_fields[key].default for key in condition.adjustable)

    kept = [part for part in parts if stands(CONDITIONS[part])]
    if config.privacy != "baseline" and not any("privacy" in CONDITIONS[part].settings for part in kept):
        kept.append(config.privacy)
    pinned = {key: getattr(config, key) for part in kept for key in CONDITIONS[part].adjustable}
    return Scenario(config, tuple(name for name in CONDITIONS if name in kept), pinned)


def _require_no_code(names: Iterable[str]) -> None:
    for name in set(names):
        family, colon, _ = split_options(name)[0].partition(":")
        if colon and family not in FAMILIES:
            raise ConfigError(
                f"The run names the policy {name!r}, which would import code. "
                "If you trust it, pass --allow-import."
            )
        if is_llm(name):
            try:
                plugins.load("llm_policies.naming:require_harmless")(name)
            except EvalEcoError as error:
                raise ConfigError(f"{error} If you trust {name!r}, pass --allow-import.") from None
        make_policy(name, allow_import=False)

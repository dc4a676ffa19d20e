"""Where a run goes in a tree of runs, and users' names as parts of a path."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.registry import get_game
from evaleco_env.runs.llm.seating import player
from evaleco_env.storage.identity import Digests

DEFAULT_ROOT = Path("runs")
DEFAULT_BUCKET = "sandbox"

_LONGEST_NAME = 120
_UNSAFE = re.compile(r"[^A-Za-z0-9_+=.-]+|^[.-]+|\.+$")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


def run_folder(root: Path, bucket: str, mode: str, condition: str, seed: int) -> Path:
    return Path(root, safe_name(bucket), safe_name(mode), safe_name(condition), f"seed_{seed}")


def safe_name(text: str) -> str:
    """One harmless part of a path. Text that had to change gains a digest, so two texts never share one."""
    name = _UNSAFE.sub("_", text)[:_LONGEST_NAME]
    if name and name == text and not _DEVICES.fullmatch(name):
        return name
    return f"{name.replace('.', '_') or '_'}-{short_digest(text)}"


def condition_in(game: str, condition: str) -> str:
    """Two games may have conditions of one name, so any but the first is named too."""
    return condition if game == get_game().id else f"{game}.{condition}"


def run_name(scenario: Scenario, policies: Mapping[str, str]) -> str:
    """The condition, with a digest of whatever else sets the run apart: its world, mechanisms and seats."""
    seated = {agent: player(name) for agent, name in policies.items() if name != DEFAULT_POLICY}
    plain = Scenario.of(scenario.condition, game=scenario.game).config.model_dump(mode="json")
    changed = {
        key: value for key, value in scenario.config.model_dump(mode="json").items() if value != plain[key]
    }
    parts = [changed, seated, *(each.name for each in scenario.mechanisms)]
    name = condition_in(scenario.game.id, scenario.condition)
    return f"{name}-{short_digest(json.dumps(parts, sort_keys=True))}" if any(parts) else name


def variant(scenario: Scenario, policies: Mapping[str, str], taken: Digests) -> str:
    """The run's name, with a digest of its policies' files: one name may stand for several policies."""
    name, made_of = run_name(scenario, policies), {player(policy): taken[policy] for policy in taken}
    return f"{name}-{short_digest(json.dumps(made_of, sort_keys=True))}" if made_of else name


def mode_of(policies: Mapping[str, str]) -> str:
    """`heuristic` if it plays every seat; otherwise `llm`, `rl` or `custom`, the first that applies."""
    names = set(policies.values()) - {DEFAULT_POLICY}
    for family in ("llm", "rl"):
        if any(name.startswith(f"{family}:") for name in names):
            return family
    return "custom" if names else "heuristic"


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:10]

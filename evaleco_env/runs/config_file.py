"""config.json: all that is needed to repeat a run.

Each quantity has one source. Plain settings stand at the top, and lists under `world`. The other keys
describe the run in other terms; `derived` holds their digests, so that an edit is noticed.

`policy_files` has the SHA-256 of what stands behind each name, since a name can come to mean another policy:
the files of `rl:` and `schedule:`; a language model's persona, template and users' parts; and for
`module:attribute` that module, the user's modules that it imports at any depth, the values that it holds or
reads from its module, and any file of weights or settings that it loads. Installed libraries do not count.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.round_record import Json
from evaleco_env.runs.files import FORMAT_VERSION, MECHANISMS, POLICY_FILES
from evaleco_env.runs.paths import mode_of
from evaleco_env.storage.identity import Digests
from evaleco_env.version import __version__


def provenance(scenario: Scenario, policies: Mapping[str, str], taken: Digests) -> Json:
    """The keys that config.json and metadata.json share."""
    return {
        "format_version": FORMAT_VERSION,
        "env_version": scenario.game.id,
        "evaleco_version": __version__,
        "condition": scenario.condition,
        "policies": dict(policies),
        **({MECHANISMS: [each.name for each in scenario.mechanisms]} if scenario.mechanisms else {}),
        **({POLICY_FILES: taken} if taken else {}),
    }


def config_json(scenario: Scenario, policies: Mapping[str, str], taken: Digests, world: Any) -> Json:
    """`world` is the episode's in round 0: it knows the seed and what was drawn for it."""
    settings = scenario.config.model_dump(mode="json")
    lists = {key: value for key, value in settings.items() if isinstance(value, list | dict)}
    described = {
        "condition": scenario.condition,
        "llm_mode": mode_of(policies) == "llm",
        **scenario.game.record.describe(scenario.config, world),
    }
    return {
        **provenance(scenario, policies, taken),
        **({"team": list(scenario.team)} if scenario.team else {}),
        "seed": int(world.seed),
        "n_rounds": settings.pop("rounds"),
        **{key: value for key, value in settings.items() if key not in lists},
        **described,
        "world": lists,
        "derived": {key: digest(value) for key, value in described.items()},
    }


def digest(value: Any) -> str:
    """The same for any spelling of one JSON value: 1 or 1.0, and keys in any order."""
    canonical = json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:12]

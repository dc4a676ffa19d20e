"""A training folder: what was asked for, a policy for each training seed, and the learning curve."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from evaleco_env import ConfigError
from evaleco_env.engine import get_game
from evaleco_env.storage import Earlier, Kind, Output, read_earlier
from evaleco_env.text_files import write_text

from .checkpoint import MANIFEST, POLICY_FILES, is_whole, load_policy, save_policy
from .curve import draw_curves
from .job import Training
from .network import TrainedPolicy
from .trainer import STATE_FILE, learn

MANIFEST_VERSION = 2
CURVE_PICTURE = "learning_curve.png"
_RETIRED_REWARD = "accuracy, as version 1 defined it"


def train_into(
    folder: Path, training: Training, seeds: Sequence[int], progress: Callable[[int, int, float], None]
) -> dict[Path, TrainedPolicy]:
    """Train each seed that is not finished, from where it stopped. `progress` gets the seed's place first."""
    earlier = read_earlier(folder, TRAINING_FOLDER)
    if earlier and earlier.identity["reward"] == _RETIRED_REWARD:
        raise ConfigError(
            f"{folder} was trained for the evaluator's earlier reward 'accuracy', which paid for retiring "
            "benchmarks and has been replaced. Its finished policies still play. Train in another folder."
        )
    taken = training.digests()
    identity = {"seeds": list(seeds), **training.resolved(), "policy_files": taken}
    folders = {seed: folder / name for seed, name in _seed_folders(seeds).items()}
    with Output(folder, TRAINING_FOLDER, _files(seeds), identity).claimed() as out:
        is_recorded = out.earlier and "policy_files" in out.earlier.identity  # which version 1 lacks
        if not (is_recorded or all(map(is_whole, folders.values()))):
            manifest = {"format_version": MANIFEST_VERSION, "seeds": list(seeds), **training.as_data()}
            write_text(folder / MANIFEST, json.dumps(manifest | {"identity": identity}, indent=1) + "\n")
        for own in folders.values():  # all at once, so that the first seeds are never taken for all of them
            own.mkdir(exist_ok=True)
        policies = {}
        for place, (seed, own) in enumerate(folders.items()):
            if not is_whole(own):
                for name in POLICY_FILES:  # a kill may have left one
                    (own / name).unlink(missing_ok=True)
                save_policy(learn(training, seed, own, partial(progress, place), taken), own)
            (own / STATE_FILE).unlink(missing_ok=True)
            policies[own] = load_policy(own)
        draw_curves(training, list(policies.values()), folder / CURVE_PICTURE)
    return policies


def _seed_folders(seeds: Sequence[int]) -> dict[int, str]:
    return {seed: "" if len(seeds) == 1 else f"seed_{seed}/" for seed in seeds}


def _files(seeds: Sequence[int]) -> list[str]:
    own = [folder + name for folder in _seed_folders(seeds).values() for name in (STATE_FILE, *POLICY_FILES)]
    return [*own, CURVE_PICTURE]


def _read(folder: Path, manifest: dict[str, Any]) -> Earlier:
    identity = manifest["identity"] if manifest["format_version"] > 1 else _identity_of_version_1(manifest)
    return Earlier(_files(manifest["seeds"]), {"game": get_game().id, "mechanisms": []} | identity)


def _identity_of_version_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It stored the request as typed, and no digests. A world's value that equalled the default was unset."""
    stated = {
        key: manifest[key] for key in ("seat", "conditions", "opponents", "settings", "hyperparameters")
    }
    defaults = {key: field.default for key, field in get_game().config.model_fields.items()}
    world = {key: value for key, value in manifest["world"].items() if value != defaults.get(key, ...)}
    training = Training(world=world, **stated)  # without the reward, since a name from a file imports nothing
    reward = manifest["reward"] or training.reward_name
    return {
        "seeds": manifest["seeds"],
        **training.resolved(),
        "reward": _RETIRED_REWARD if reward == "accuracy" else reward,
    }


TRAINING_FOLDER = Kind("training run", MANIFEST, MANIFEST_VERSION, _read, replaceable=False)

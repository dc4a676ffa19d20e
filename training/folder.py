"""A training folder: what was asked for, a policy for each training seed, and the learning curve."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from evaleco_env import ConfigError
from evaleco_env.format_versions import require_known_version
from evaleco_env.text_files import locked, require_empty, require_folder, write_text
from training.checkpoint import DESCRIPTION_FILE, MANIFEST, load_policy, save_policy
from training.curve import draw_curves
from training.network import TrainedPolicy
from training.recipe import Training
from training.trainer import STATE_FILE, learn

MANIFEST_VERSION = 1
CURVE_PICTURE = "learning_curve.png"


def train_into(
    folder: Path, training: Training, seeds: Sequence[int], progress: Callable[[int, int, float], None]
) -> dict[Path, TrainedPolicy]:
    """Train each seed that is not finished, from where it stopped. `progress` gets the seed's place first."""
    require_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, "training"):
        _claim(folder, training, seeds)
        folders = {seed: folder if len(seeds) == 1 else folder / f"seed_{seed}" for seed in seeds}
        for own in folders.values():  # all at once, so that the first seeds are never taken for all of them
            own.mkdir(exist_ok=True)
        policies = {}
        for place, (seed, own) in enumerate(folders.items()):
            if not (own / DESCRIPTION_FILE).exists():
                save_policy(learn(training, seed, own, partial(progress, place)), own)
            (own / STATE_FILE).unlink(missing_ok=True)
            policies[own] = load_policy(own)
        draw_curves(training, list(policies.values()), folder / CURVE_PICTURE)
    return policies


def _claim(folder: Path, training: Training, seeds: Sequence[int]) -> None:
    wanted = {"format_version": MANIFEST_VERSION, "seeds": list(seeds), **training.model_dump(mode="json")}
    if not (folder / MANIFEST).exists():
        require_empty(folder, "It holds no training run; choose another folder.")
        write_text(folder / MANIFEST, json.dumps(wanted, indent=1) + "\n")
        return
    try:
        stored = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (ValueError, TypeError) as error:
        raise ConfigError(f"Cannot read {folder / MANIFEST}: {error}") from None
    require_known_version(folder / MANIFEST, stored.get("format_version"), MANIFEST_VERSION)
    if differing := [key for key, value in wanted.items() if stored.get(key) != value]:
        raise ConfigError(
            f"{folder} holds a training run with other {', '.join(differing)}. "
            "Repeat its command to resume it, or choose a new folder."
        )

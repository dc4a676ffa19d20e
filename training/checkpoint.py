"""A trained policy on disk: a folder with policy.json and weights.npz. Neither holds a pickle."""

import json
import os
import zipfile
from pathlib import Path

import numpy as np

from evaleco_env import ConfigError, PolicyError
from evaleco_env.text_files import replacing, require_folder
from training.network import FORMAT_VERSION, Description, TrainedPolicy

DESCRIPTION_FILE = "policy.json"
WEIGHTS_FILE = "weights.npz"
MANIFEST = "training.json"  # beside or above the policies that `evaleco train` makes


def save_policy(policy: TrainedPolicy, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a policy, so that `rl:FOLDER` names it."""
    if not isinstance(policy, TrainedPolicy):
        raise ConfigError(
            f"Cannot save a {type(policy).__name__}; pass an SB3 model through export_policy first."
        )
    folder = Path(folder).expanduser()
    if (folder / DESCRIPTION_FILE).exists() and not overwrite:
        raise ConfigError(f"{folder} already holds a policy; choose another folder, or pass overwrite=True.")
    require_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    # Both are drafted before either is replaced, and the old description never meets the new weights.
    with replacing(folder / DESCRIPTION_FILE) as description:
        description.write_bytes(policy.description.model_dump_json(indent=1).encode() + b"\n")
        with replacing(folder / WEIGHTS_FILE) as weights:
            np.savez_compressed(weights, **policy.weights)  # type: ignore[arg-type]
            (folder / DESCRIPTION_FILE).unlink(missing_ok=True)


def load_policy(path: str | os.PathLike[str]) -> TrainedPolicy:
    """The policy in a folder, given the folder or either of its files."""
    folder = Path(path).expanduser()
    if folder.name in (DESCRIPTION_FILE, WEIGHTS_FILE):
        folder = folder.parent
    if not (folder / DESCRIPTION_FILE).is_file():
        if seeds := sorted(folder.glob(f"seed_*/{DESCRIPTION_FILE}")):
            raise PolicyError(f"{folder} holds several training seeds; name one, as in rl:{seeds[0].parent}.")
        if (folder / MANIFEST).is_file() or (folder.is_dir() and (folder.parent / MANIFEST).is_file()):
            raise PolicyError(f"The training in {folder} is unfinished. Repeat its command to resume it.")
        raise PolicyError(
            f"There is no trained policy at {folder}: expected a folder with {DESCRIPTION_FILE}."
        )
    try:
        description = _read_description(folder / DESCRIPTION_FILE)
        with np.load(folder / WEIGHTS_FILE, allow_pickle=False) as archive:
            weights = {name: np.ascontiguousarray(archive[name], np.float32) for name in archive.files}
        return TrainedPolicy(description, weights)
    except (OSError, ValueError, EOFError, TypeError, PolicyError, zipfile.BadZipFile) as error:
        raise PolicyError(f"Cannot read the trained policy at {folder}: {error}") from error


def _read_description(path: Path) -> Description:
    stored = json.loads(path.read_bytes())
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if version != FORMAT_VERSION:
        raise ValueError(
            f"its format version is {version!r}, and this evaleco reads version {FORMAT_VERSION}."
        )
    return Description(**stored)

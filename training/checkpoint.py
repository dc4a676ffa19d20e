"""A trained policy on disk: a folder with policy.json and weights.npz. Neither holds a pickle."""

import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env import ConfigError, PolicyError
from evaleco_env.format_versions import require_known_version
from evaleco_env.storage import Earlier, Kind, Output
from evaleco_env.text_files import write_text, writing

from .network import FORMAT_VERSION, Description, TrainedPolicy

POLICY_FILES = DESCRIPTION_FILE, WEIGHTS_FILE = "policy.json", "weights.npz"
MANIFEST = "training.json"  # beside or above the policies that `evaleco train` makes


def is_whole(folder: Path) -> bool:
    return all((folder / name).is_file() for name in POLICY_FILES)


def _read(folder: Path, description: dict[str, Any]) -> Earlier | None:
    is_ours = {"format_version", "env_version", "layers"} <= description.keys()
    return Earlier([WEIGHTS_FILE], finished=is_whole(folder)) if is_ours else None


POLICY_FOLDER = Kind("policy", DESCRIPTION_FILE, FORMAT_VERSION, _read)


def save_policy(policy: TrainedPolicy, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a policy, so that `rl:FOLDER` names it."""
    if not isinstance(policy, TrainedPolicy):
        raise ConfigError(
            f"Cannot save a {type(policy).__name__}; pass an SB3 model through export_policy first."
        )
    out = Output(Path(folder).expanduser(), POLICY_FOLDER, [WEIGHTS_FILE], overwrite=True)
    out.overwrite = overwrite or (out.earlier is not None and not out.earlier.finished)
    if out.earlier and not out.overwrite:
        raise ConfigError(f"{folder} already holds a policy; choose another folder, or pass overwrite=True.")
    usual = {  # earlier releases can play it without these keys
        key
        for key in ("masked", "memory")
        if getattr(policy.description, key) == Description.model_fields[key].default
    }
    with out.draft() as draft:
        write_text(
            draft / DESCRIPTION_FILE, policy.description.model_dump_json(indent=1, exclude=usual) + "\n"
        )
        with writing(out.path / WEIGHTS_FILE):
            np.savez_compressed(draft / WEIGHTS_FILE, **policy.weights)  # type: ignore[arg-type]


def load_policy(path: str | os.PathLike[str]) -> TrainedPolicy:
    """The policy in a folder, given the folder or either of its files."""
    folder = Path(path).expanduser()
    if folder.name in POLICY_FILES:
        folder = folder.parent
    if not is_whole(folder):
        if seeds := sorted(folder.glob(f"seed_*/{DESCRIPTION_FILE}")):
            raise PolicyError(f"{folder} holds several training seeds; name one, as in rl:{seeds[0].parent}.")
        if (folder / MANIFEST).is_file() or (folder.is_dir() and (folder.parent / MANIFEST).is_file()):
            raise PolicyError(f"The training in {folder} is unfinished. Repeat its command to resume it.")
        raise PolicyError(
            f"There is no trained policy at {folder}: expected a folder with {' and '.join(POLICY_FILES)}."
        )
    try:
        stored = dict(json.loads((folder / DESCRIPTION_FILE).read_bytes()))
        require_known_version(
            folder / DESCRIPTION_FILE, stored.get("format_version"), FORMAT_VERSION, "Upgrade evaleco."
        )
        with np.load(folder / WEIGHTS_FILE, allow_pickle=False) as archive:
            weights = {name: np.ascontiguousarray(archive[name], np.float32) for name in archive.files}
        return TrainedPolicy(Description(**stored), weights)
    except (OSError, ValueError, EOFError, TypeError, PolicyError, zipfile.BadZipFile) as error:
        raise PolicyError(f"Cannot read the trained policy at {folder}: {error}") from error

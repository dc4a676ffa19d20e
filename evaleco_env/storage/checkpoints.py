"""The files of one training seed of a user's torch module: `ROLE_STEPS.pt`, as in `provider_200000.pt`."""

import hashlib
import re
from pathlib import Path

from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import PolicyError

_CHECKPOINT = re.compile(rf"({'|'.join(ROLES)})_([0-9]+)\.pt")


def checkpoints(folder: Path) -> dict[str, dict[int, Path]]:
    """By role, and then by training steps, rising."""
    found: dict[str, dict[int, Path]] = {}
    for path in sorted(folder.glob("*.pt")):
        if match := _CHECKPOINT.fullmatch(path.name):
            first = found.setdefault(match[1], {}).setdefault(int(match[2]), path)
            if first != path:
                raise PolicyError(f"{first} and {path} are checkpoints of the same step. Keep one.")
    return {role: dict(sorted(by_steps.items())) for role, by_steps in found.items()}


def checkpoints_at(folder: Path, steps: int | None) -> dict[str, Path]:
    """Each role's after that many steps, if it has one. None stands for its last."""
    return {
        role: by_steps[at]
        for role, by_steps in checkpoints(folder).items()
        if (at := max(by_steps) if steps is None else steps) in by_steps
    }


def checkpoint_digests(folder: Path, steps: int | None) -> dict[str, str]:
    """Of each file that is played, and as `weights` of all of them, whatever their names."""
    found = {}
    for path in checkpoints_at(folder, steps).values():
        with path.open("rb") as file:
            found[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found and found | {"weights": hashlib.sha256("".join(found.values()).encode()).hexdigest()}

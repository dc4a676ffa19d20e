"""The files behind a policy's name, by which a job can tell whether the name still means the same."""

import hashlib
import sys
from importlib.resources import files
from pathlib import Path

from evaleco_env.config.files import users_path
from evaleco_env.seats.policy_names import FAMILIES, is_llm, split_options

PRETRAINED = "rl:pretrained"
PROMPT_FILES = ("persona", "template")
"""The options of a language model that name a file."""
_TRAINED_FILES = ("policy.json", "weights.npz")


def path_of(name: str) -> Path | None:
    """The PATH of `rl:PATH` or `schedule:PATH`."""
    bare, _ = split_options(name)
    family, colon, argument = bare.partition(":")
    is_file = colon and family in FAMILIES and not is_llm(name) and bare != PRETRAINED
    return users_path(argument) if is_file else None


def digests(name: str) -> dict[str, str]:
    """The SHA-256 of each file that a policy's name loads. Rule-based policies have none."""
    path, (bare, options) = path_of(name), split_options(name)
    found: dict[str, Path] = {}
    if bare == PRETRAINED:
        package = Path(str(files("training")))
        found = {each.relative_to(package).as_posix(): each for each in package.glob("pretrained/**/*")}
    elif is_llm(name):
        found = {key: users_path(str(options[key])) for key in PROMPT_FILES if key in options}
    elif path is not None:
        folder = path.parent if path.name in _TRAINED_FILES else path
        paths = [folder / each for each in _TRAINED_FILES] if bare.startswith("rl:") else [path]
        found = {each.name: each for each in paths}
    elif ":" in bare and (source := getattr(sys.modules.get(bare.partition(":")[0]), "__file__", None)):
        found = {Path(source).name: Path(source)}
    return {
        key: hashlib.sha256(file.read_bytes()).hexdigest()
        for key, file in sorted(found.items())
        if file.is_file()
    }

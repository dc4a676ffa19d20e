"""The one protocol by which a command writes a folder or a file.

A folder's manifest says which job wrote it and which files are that job's. It is the first file to come and
the last to go, so whenever a job is killed, what it leaves is known as its own.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from evaleco_env.errors import ConfigError
from evaleco_env.format_versions import NewerFormatError, require_known_version
from evaleco_env.storage.identity import differences
from evaleco_env.text_files import locked, replacing, require_empty, require_folder, writing

SPARE = ".replaced"
"""Where a finished job stays whole until its successor is finished too."""
_SPARE_DRAFT = f"{SPARE}.draft"  # what the spare is called while it is made or removed


class Earlier(NamedTuple):
    """What a manifest says of the job that wrote it."""

    files: Sequence[str]  # names or glob patterns, in the order of writing, less the manifest
    identity: Mapping[str, Any] = {}  # an older version gives the keys that it recorded
    finished: bool = True


class Kind(NamedTuple):
    """A kind of folder."""

    name: str  # as in "already holds a ..."
    manifest: str
    version: int
    read: Callable[[Path, dict[str, Any]], Earlier | None]
    """From a folder and its manifest, empty if unreadable. None or a failed look-up: not of this kind."""
    replaceable: bool = True  # if not, it starts in an empty folder, and its job can only be resumed
    version_key: str = "format_version"


@dataclass
class Output:
    """A job's folder. Making one reads only, and refuses at once what could not be written."""

    path: Path
    kind: Kind
    writes: Sequence[str]  # names or glob patterns of what this job may write, in order, less the manifest
    identity: Mapping[str, Any] | None = None  # with None it never resumes
    overwrite: bool = False

    def __post_init__(self) -> None:
        _require_writable(self.path)
        self._check()

    def _check(self) -> None:
        self.earlier = earlier = read_earlier(self.path, self.kind)
        self.resumes = False
        if earlier is None and not self.kind.replaceable:
            require_empty(self.path, f"It holds no {self.kind.name}; choose another folder.")
        named = [] if earlier is None else _found(self.path, [self.kind.manifest, *earlier.files])
        self._own = [name for name in named if not (self.path / name).is_dir()]
        self._require_no_foreign(_found(self.path, [self.kind.manifest, *self.writes]))
        if earlier is None:
            return
        changed = [] if self.identity is None else differences(earlier.identity, self.identity)
        is_same = self.identity is not None and not changed
        self.resumes = is_same and not (earlier.finished and self.kind.replaceable)
        written = (self.path / name for name in self._own if name != self.kind.manifest)
        is_false_start = not earlier.finished and not any(path.lstat().st_size for path in written)
        if self.resumes or (self.kind.replaceable and (self.overwrite or is_false_start)):
            return
        state = "" if earlier.finished else ", which is unfinished"
        held = f"already holds {_a(self.kind.name)}{state}"
        if changed:
            held = f"holds a different {self.kind.name}{state}: it differs in {'; '.join(changed)}"
        advice = ", or pass --overwrite" if self.kind.replaceable else ", or repeat that job to resume it"
        raise ConfigError(f"{self.path} {held}. Choose another folder{advice}.")

    def _require_no_foreign(self, names: Iterable[str]) -> None:
        own = set(self._own)
        taken = [name for name in names if name not in own and os.path.lexists(self.path / name)]
        if taken:
            raise ConfigError(
                f"{self.path} has its own {', '.join(taken[:8])}, which no earlier {self.kind.name} wrote. "
                "Move what is in the way, or choose another folder."
            )
        for pattern in self.writes:
            require_folder(self.path / os.path.dirname(pattern))  # noqa: PTH120

    @contextmanager
    def claimed(self) -> Iterator[Self]:
        """Keep other processes out. In the block, write in `path`, the manifest first, or in a `draft`."""
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path, f"writing {_a(self.kind.name)}", self.kind.name):
            self._check()  # again, now that nobody else can write
            self._replaces = False
            yield self
            if self._replaces:
                self._drop_spare()

    def keep_spare(self, *also: str) -> None:
        """A finished job's files, and `also`, stay in `SPARE` until `claimed` ends well."""
        self._replaces, earlier, spare = True, self.earlier, self.path / SPARE
        if earlier is None or not earlier.finished:
            return
        if spare.is_dir() and not all(_found(self.path, [name]) for name in earlier.files):
            return  # that spare is from before a replacement that was cut short
        self._drop_spare()
        self._require_no_foreign([SPARE])
        for name in (*self._own, *_found(self.path, also)):
            _link_or_copy(self.path / name, self.path / _SPARE_DRAFT / name)
        (self.path / _SPARE_DRAFT).rename(spare)

    def clear(self, but: Container[str] = ()) -> None:
        """Remove the earlier job's files, once it has a spare."""
        if not self._replaces:
            self.keep_spare()
        for name in reversed(self._own):
            if name not in but:
                (self.path / name).unlink(missing_ok=True)

    def _drop_spare(self) -> None:
        shutil.rmtree(self.path / _SPARE_DRAFT, ignore_errors=True)
        if (self.path / SPARE).is_dir() and read_earlier(self.path / SPARE, self.kind):
            shutil.rmtree((self.path / SPARE).rename(self.path / _SPARE_DRAFT))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A hidden folder on the same disk, which is gone afterwards."""
        folder = self.path / f".{self.kind.name.replace(' ', '-')}.draft"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Claims the folder, and yields one to write in. If the block ends well, its files take over."""
        with self.claimed(), self.scratch() as draft:
            yield draft
            names = _found(draft, [self.kind.manifest, *self.writes, "**/*"])
            names = [name for name in names if (draft / name).is_file()]
            self._require_no_foreign(names)  # one may have come while the job ran
            self.clear()
            for name in names:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(self.path / name)


def stored_object(path: Path) -> dict[str, Any]:
    """A JSON object; empty if the file is missing or holds anything else."""
    try:
        return {**json.loads(path.read_bytes())}
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def read_earlier(folder: Path, kind: Kind) -> Earlier | None:
    """The job of this kind that the folder holds, if any. One of a newer version is refused."""
    manifest = stored_object(folder / kind.manifest)
    if isinstance(version := manifest.get(kind.version_key), int):
        require_known_version(folder / kind.manifest, version, kind.version)
    try:
        if earlier := kind.read(folder, manifest):  # a manifest that names a path outside owns nothing there
            inside = [
                name for name in earlier.files if not Path(name).anchor and ".." not in Path(name).parts
            ]
            return earlier._replace(files=inside)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        if isinstance(error, NewerFormatError):
            raise
    return None


class FileKind(NamedTuple):
    """A kind of result that is a single file."""

    name: str
    mark: bytes  # a regular expression that only such a file matches; its group, if any, is the version
    version: int = 1


@contextmanager
def output_file(path: Path, kind: FileKind, overwrite: bool = False) -> Iterator[Path]:
    """Work in the block, and write to the path that it yields. Only a file of this kind is replaced."""

    def check() -> None:
        if not os.path.lexists(path):
            return
        found = None
        if path.is_file():
            with path.open("rb") as file:
                found = re.search(kind.mark, file.read(2**20))
        if found is None:
            raise ConfigError(f"{path} exists, and is no {kind.name}. Move it, or choose another name.")
        if found.groups():
            require_known_version(path, int(found[1]), kind.version)
        if not overwrite:
            raise ConfigError(f"{path} exists. Choose another name, or pass --overwrite.")

    _require_writable(path.parent)
    check()
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path.parent, f"writing {path.name}", path.name), replacing(path) as draft:
        yield draft
        check()


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _require_writable(folder: Path) -> None:
    if not os.access(nearest := require_folder(folder), os.W_OK):
        raise ConfigError(f"Cannot write in {nearest}. Choose another folder.")


def _found(folder: Path, patterns: Iterable[str]) -> list[str]:
    """The names that are taken, in the patterns' order. Only `*` is a wildcard."""
    names: list[str] = []
    for pattern in patterns:
        paths = sorted(folder.glob(pattern)) if "*" in pattern else [folder / pattern]
        names += [path.relative_to(folder).as_posix() for path in paths if os.path.lexists(path)]
    return list(dict.fromkeys(names))


def _link_or_copy(source: Path, target: Path) -> None:
    """A link takes no room, and is safe because no file of a finished job is ever changed in place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source.resolve(), target)
    except OSError:
        with writing(target):
            shutil.copy2(source, target, follow_symlinks=source.exists())

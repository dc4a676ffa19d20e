"""Building the static site of a tree of runs.

Every file is replaced whole and the index last, so a build that is cut short leaves the earlier site working
and the next build carries on. Files that a user adds to the folder, such as .git, are left alone.
"""

import hashlib
import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evaleco_env.errors import ConfigError
from evaleco_env.experiments.runs import files
from evaleco_env.experiments.runs.files import Json
from evaleco_env.experiments.runs.reader import read_run, reporting_damage
from evaleco_env.experiments.runs.registry import Skipped, find_runs
from evaleco_env.explorer import catalogue
from evaleco_env.explorer.assets import site_assets
from evaleco_env.explorer.catalogue import SITE_VERSION, Listing
from evaleco_env.explorer.frames import frames_of
from evaleco_env.explorer.measures import series_of
from evaleco_env.text_files import locked, require_empty, write_text

MARKER = "evaleco-site.json"
FRAMES, SERIES, NOTES = "data", "data/setups", ".build"
INDEX = "data/index.json"

_OUR_DATA = re.compile(r"([a-z0-9_-]+-)?[0-9a-f]{10}\.json")


class Built(NamedTuple):
    runs: list[Listing]
    skipped: list[Skipped]
    reused: int  # runs that had not changed since the last build


def is_site(folder: Path) -> bool:
    return (folder / MARKER).is_file()


def build_site(tree: Path, site: Path, report: Callable[[int, int, str], None] | None = None) -> Built:
    """Write or update the site of the runs under `tree`. `report` gets the runs done and their total."""
    folders = find_runs(tree)
    if not folders:
        raise ConfigError(f"There are no runs under {tree}: no folder there has a rounds.jsonl.")
    require_room(site)
    site.mkdir(parents=True, exist_ok=True)
    with locked(site, "building a site"):
        _write(site / MARKER, {"site_version": SITE_VERSION})
        listings, skipped, reused = [], [], 0
        for done, folder in enumerate(folders, 1):
            path = folder.relative_to(tree).as_posix()
            kept = _unchanged(site, folder, path)
            reused += kept is not None
            outcome = kept or _add_run(site, folder, path)
            if isinstance(outcome, Skipped):
                skipped.append(outcome)
            else:
                listings.append(outcome)
            if report:
                report(done, len(folders), "")
        if not listings:
            raise ConfigError(f"None of the runs under {tree} could be read. The first: {skipped[0].reason}")
        grouped = catalogue.by_setup(listings)
        for name, runs in grouped.items():
            _write_series(site, name, runs)
        for name, text in site_assets().items():
            _write(site / name, text)
        _write(site / INDEX, catalogue.index_of(tree.resolve().name, grouped, skipped))
        _remove_stale(site, {*grouped, *(each.id for each in listings)})
    return Built([each for runs in grouped.values() for each in runs], skipped, reused)


def require_room(site: Path) -> None:
    """Raise unless the folder is new, holds only hidden files, or is a site that this version may update."""
    if is_site(site):
        version = (_read(site / MARKER) or {}).get("site_version")
        if isinstance(version, int) and version > SITE_VERSION:
            raise ConfigError(f"{site} was built by a newer evaleco. Upgrade, or choose another folder.")
    else:
        require_empty(site, "It is not an explorer site; choose another folder.")


def _text(content: Json) -> str:
    return json.dumps(content, separators=(",", ":"), allow_nan=False)


def _write(path: Path, content: Json | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, content if isinstance(content, str) else _text(content))


def _read(path: Path) -> Json | None:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return content if isinstance(content, dict) else None


@cache
def _builder_stamp() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _stamp(folder: Path) -> str:
    """Changes with the run's files, and with the code that reads them."""
    paths = [folder / name for name in (files.CONFIG, files.METADATA, files.ROUNDS, files.SUMMARY)]
    states = [(state.st_size, state.st_mtime_ns) for state in (p.stat() for p in paths if p.exists())]
    return hashlib.sha256(ascii((_builder_stamp(), folder.resolve(), states)).encode()).hexdigest()


def _unchanged(site: Path, folder: Path, path: str) -> Listing | None:
    name = f"{catalogue.run_id(path)}.json"
    note = _read(site / NOTES / name)
    try:
        is_current = note and note.get("stamp") == _stamp(folder) and (site / FRAMES / name).is_file()
    except OSError:
        return None
    return Listing(**note["listing"]) if note and is_current else None


def _add_run(site: Path, folder: Path, path: str) -> Listing | Skipped:
    """Only a failure to read skips the run. One to write, such as a full disk, stops the build."""
    try:
        stamp = _stamp(folder)  # before reading, in case the run is still being written
        run = read_run(folder)
        if not run.rounds:
            raise ConfigError(f"{folder} has no finished round.")
        with reporting_damage(run):
            series = series_of(run)
            listing = catalogue.listing_of(run, path, series)
            frames = _text(frames_of(run))
    except (ConfigError, OSError) as error:
        # The reason is published with the site, so it must not carry the user's own directories.
        return Skipped(path, str(error).replace(str(folder), path, 1) if folder.parts else str(error))
    _write(site / FRAMES / f"{listing.id}.json", frames)
    _write(site / NOTES / f"{listing.id}.json", {"stamp": stamp, "listing": listing._asdict(), **series})
    return listing


def _write_series(site: Path, name: str, runs: list[Listing]) -> None:
    pooled = []
    for run in runs:
        if not run.fault:
            note = json.loads((site / NOTES / f"{run.id}.json").read_bytes())
            series = {key: note[key] for key in ("market", "providers")}
            pooled.append(_text({"id": run.id, "seed": str(run.seed), **series}))
    # Joined as text: as Python objects, the numbers of many runs would take several times the memory.
    _write(site / SERIES / f"{name}.json", f'{{"site_version":{SITE_VERSION},"runs":[{",".join(pooled)}]}}')


def _remove_stale(site: Path, current: set[str]) -> None:
    for folder in (FRAMES, SERIES, NOTES):
        for path in (site / folder).iterdir():
            if _OUR_DATA.fullmatch(path.name) and path.stem not in current:
                path.unlink()

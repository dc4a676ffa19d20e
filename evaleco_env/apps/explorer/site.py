"""Building the static site of a tree of runs.

Every file is replaced whole and the index last, so a build that is cut short leaves the earlier site working
and the next build carries on. Files that a user adds to the folder, such as .git, are left alone.

data/index.json lists conditions, set-ups and runs, data/setups/ID.json has a set-up's measures by run and
round, and data/ID.json one run's frames. .build/ has notes for the next build, which a host does not need.
An id stays the same as long as a run keeps its path in the tree, and a set-up its description.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evaleco_env.apps.explorer import catalogue
from evaleco_env.apps.explorer.assets import site_assets
from evaleco_env.apps.explorer.catalogue import SITE_VERSION, Listing
from evaleco_env.apps.explorer.frames import frames_of
from evaleco_env.apps.explorer.measures import series_of
from evaleco_env.apps.explorer.private import without_folders
from evaleco_env.engine.game import Game
from evaleco_env.engine.round_record import Json
from evaleco_env.errors import ConfigError
from evaleco_env.runs import files
from evaleco_env.runs.reader import read_run, reporting_damage
from evaleco_env.runs.registry import Skipped, require_runs
from evaleco_env.storage.folders import Earlier, Kind, Output, stored_object
from evaleco_env.text_files import write_text

MARKER = "evaleco-site.json"
FRAMES, SERIES, NOTES = "data", "data/setups", ".build"
INDEX = "data/index.json"


class Built(NamedTuple):
    runs: list[Listing]
    skipped: list[Skipped]
    reused: int  # runs that had not changed since the last build


def is_site(folder: Path) -> bool:
    return (folder / MARKER).is_file()


def build_site(
    tree: Path, site: Path, report: Callable[[int, int, str], None] | None = None, game: Game | None = None
) -> Built:
    """Write or update the site of the runs under `tree`. `report` gets the runs done and their total."""
    folders = require_runs(tree, game)
    with site_output(site).claimed():
        earlier = _data_files(site)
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
        current = {*grouped, *(each.id for each in listings)}
        for stale in (each for each in earlier if each.stem not in current):
            stale.unlink(missing_ok=True)
    return Built([each for runs in grouped.values() for each in runs], skipped, reused)


def site_output(site: Path) -> Output:
    """Raises unless the folder is new, holds only hidden files, or is a site that this version may update."""

    def earlier(folder: Path, marker: Json) -> Earlier | None:
        return Earlier([]) if "site_version" in marker else None

    kind = Kind("explorer site", MARKER, SITE_VERSION, earlier, replaceable=False, version_key="site_version")
    return Output(site, kind, [], identity={})


def _data_files(site: Path) -> list[Path]:
    """Those that the index names, and those that a build which was cut short has a note of."""
    named = {note.stem for note in site.glob(f"{NOTES}/*.json") if "stamp" in stored_object(note)}
    with suppress(LookupError, TypeError):
        for setup in stored_object(site / INDEX)["setups"]:
            named |= {setup["id"], *(run["id"] for run in setup["runs"])}
    found = (path for folder in (FRAMES, SERIES, NOTES) for path in site.glob(f"{folder}/*.json"))
    return [path for path in found if path.stem in named]


def _text(content: Json) -> str:
    return without_folders(json.dumps(content, separators=(",", ":"), allow_nan=False))


def _write(path: Path, content: Json | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, content if isinstance(content, str) else _text(content))


@cache
def _builder_stamp() -> str:
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _stamp(folder: Path) -> str:
    """Changes with the run's files, and with the code that reads them."""
    paths = [folder / name for name in (files.CONFIG, files.METADATA, files.ROUNDS, files.SUMMARY)]
    states = [(state.st_size, state.st_mtime_ns) for state in (p.stat() for p in paths if p.exists())]
    return hashlib.sha256(ascii((_builder_stamp(), folder.resolve(), states)).encode()).hexdigest()


def _unchanged(site: Path, folder: Path, path: str) -> Listing | None:
    name = f"{catalogue.run_id(path)}.json"
    note = stored_object(site / NOTES / name)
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
        return Skipped.of(folder, path, error)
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

"""The unit of work, some seeds of one cell: cutting a grid into batches, and playing one."""

import io
import pickle
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle  # type: ignore[import-untyped]

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.threads import set_threads
from evaleco_env.engine.trace import GAP_QUANTITIES
from evaleco_env.envs.rollouts import play
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, EvalEcoError
from evaleco_env.evaluation.measuring import Measuring
from evaleco_env.evaluation.sweep import table
from evaleco_env.evaluation.sweep.grid import Combination, Grid, as_text
from evaleco_env.runs.llm.calling import RECORD, Calling, replaying_episode, scope
from evaleco_env.runs.paths import safe_name
from evaleco_env.runs.writer import write_run
from evaleco_env.storage.identity import require_unchanged
from evaleco_env.version import __version__

MOST_SEEDS = 256
MOST_TRACE_BYTES = 32 * 2**20
_NUMBERS_PER_PROVIDER = 16  # recorded in a round, beside its benchmark scores
_LONGEST_LABEL = 80
_WRITING = threading.Lock()  # a cluster's worker may have several threads, and Matplotlib is not safe on them

Draw = Callable[..., Any]


@dataclass(frozen=True)
class Batch:
    """It holds all that a worker needs, and no path of the machine that made it."""

    first_row: int
    cell: Combination
    seeds: Sequence[int]
    columns: tuple[str, ...]
    run_folder: str  # of its one run, relative to the sweep's folder; empty if none is wanted
    draw: Draw | None
    measuring: Measuring


class Played(NamedTuple):
    rows: bytes
    run_files: dict[str, bytes]


def batches_of(grid: Grid, draw: Draw | None) -> Iterator[Batch]:
    """In the table's order. The cuts depend on the grid alone, never on who plays it."""
    columns = table.columns_of(grid)
    for number, cell in enumerate(grid.cells):
        size = 1 if grid.run_folders or cell.call_scope is not None else _seeds_at_once(cell.scenario)
        for start in range(0, len(grid.seeds), size):
            seeds = grid.seeds[start : start + size]
            folder = f"runs/{_folder_name(number, cell)}/seed_{seeds[0]}" if grid.run_folders else ""
            yield Batch(number * len(grid.seeds) + start, cell, seeds, columns, folder, draw, grid.measuring)


def rehearse(grid: Grid, calling: Calling) -> None:
    """Play one step of each line-up, so that a bad policy fails now, and workers find the engine compiled.

    A step of language models would be paid for, so they are only seated.
    """
    tried = set()
    for cell in grid.cells:
        config = cell.scenario.config
        line_up = (cell.scenario.game.sizes(config), tuple(seats_of(config)), tuple(cell.policies.values()))
        if line_up in tried:
            continue
        tried.add(line_up)
        try:
            if cell.call_scope is not None:
                calling.require_ready(cell.scenario, cell.policies)
                continue
            game = Simulation(SimulationSpec((cell.scenario,), (), cell.policies, grid.measuring.rewards))
            game.reset(grid.seeds[0])
            game.step({})
        except EvalEcoError as error:
            raise type(error)(f"In {cell}: {error}") from error


def play_batch(batch: Batch, record: Path | None = None) -> Played:
    """`record` is where the calls of a language model are going."""
    try:
        rows, run_files = rows_of(batch), _run_files(batch, record) if batch.run_folder else {}
    except EvalEcoError as error:
        raise type(error)(f"In {batch.cell}: {error}") from error
    return Played(rows, run_files)


def rows_of(batch: Batch) -> bytes:
    """The policies are checked here, which may be another process or machine, and on both sides of play."""
    cell = batch.cell
    require_unchanged(cell.taken)
    with scope(cell.call_scope):
        trace = batch.measuring.play(cell.scenario, batch.seeds, cell.policies, also=GAP_QUANTITIES)
    require_unchanged(cell.taken)
    return table.rows(batch.columns, cell, batch.measuring.measures, trace, batch.run_folder)


def recorded_rows(batch: Batch, record: Path) -> bytes:
    """From a language model's replies, at no cost. There are none if the record is of another game."""
    with tempfile.TemporaryDirectory(prefix="evaleco-") as temporary, suppress(EvalEcoError):
        calling = replaying_episode(
            record, str(batch.cell.call_scope), batch.seeds[0], Path(temporary, "own")
        )
        with calling.recorded_in(Path(temporary, RECORD)):
            return rows_of(batch)
    return b""


def count_calls(batch: Batch) -> None:
    """For a dry run: play the batch if it calls a language model, and keep nothing."""
    if (cell := batch.cell).call_scope is not None:
        with scope(cell.call_scope):
            play(cell.scenario, batch.seeds, cell.policies, record=())


class _Packer(cloudpickle.Pickler):
    """Copies what a script or a notebook defines, but for a config's class, by which its game is found."""

    def reducer_override(self, value: Any) -> Any:
        is_config = isinstance(value, type) and issubclass(value, GameConfig)
        return NotImplemented if is_config else super().reducer_override(value)


def for_a_worker(batch: Batch) -> Callable[[], Played]:
    try:
        _Packer(packed := io.BytesIO()).dump(batch)
    except (pickle.PicklingError, TypeError) as error:
        raise ConfigError(
            f"This sweep's code cannot be sent to workers: {error}. Give it one worker."
        ) from None
    return partial(_play_as_worker, __version__, packed.getvalue())


def _play_as_worker(version: str, packed: bytes) -> Played:
    if version != __version__:
        raise EvalEcoError(f"A worker has evaleco {__version__}, and this sweep needs {version}.")
    set_threads(1)  # the other cores have workers of their own
    return play_batch(pickle.loads(packed))


def _run_files(batch: Batch, record: Path | None) -> dict[str, bytes]:
    with _WRITING, tempfile.TemporaryDirectory(prefix="evaleco-") as temporary:
        folder, cell, seed = Path(temporary, "run"), batch.cell, batch.seeds[0]
        label, calling = cell.call_scope, None
        if label is not None and record is not None:
            calling = replaying_episode(record, label, seed, Path(temporary, RECORD))
        write_run(
            folder,
            cell.scenario,
            seed,
            cell.policies,
            draw=batch.draw,
            bucket="sweeps",
            calling=calling,
            call_scope=label,
            taken=cell.taken,
        )
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _seeds_at_once(scenario: Scenario) -> int:
    sizes = scenario.game.sizes(config := scenario.config)
    providers, benchmarks, segments = (
        getattr(sizes, axis, 0) for axis in ("providers", "benchmarks", "segments")
    )
    numbers = providers * (benchmarks + _NUMBERS_PER_PROVIDER) + 2 * benchmarks + segments
    return max(1, min(MOST_SEEDS, MOST_TRACE_BYTES // (8 * config.rounds * max(numbers, 1))))


def _folder_name(number: int, cell: Combination) -> str:
    """The number keeps cells apart, whatever is lost from their names."""
    label = "_".join([cell.scenario.condition, *map(as_text, cell.values.values()), *cell.policies.values()])
    return safe_name(f"{number:04d}_{label[:_LONGEST_LABEL]}")

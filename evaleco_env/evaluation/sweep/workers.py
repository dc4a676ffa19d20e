"""Who plays the batches: this process, its threads, or a pool of processes on this machine."""

import multiprocessing
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NamedTuple

from evaleco_env.errors import EvalEcoError
from evaleco_env.evaluation.sweep.batches import Batch, Played, for_a_worker, play_batch
from evaleco_env.text_files import writing

BATCHES_PER_WORKER = 2  # one in play and one waiting, so that none is idle and memory stays flat


class Workers(NamedTuple):
    submit: Callable[[Batch], Future[Played]]
    capacity: Callable[[], int]  # how many batches to have out at once; 0 while there is no worker


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    if count <= 1:
        yield Workers(_play_here, lambda: 1)
        return
    context = multiprocessing.get_context("spawn")  # a fork would copy the locks that our threads hold
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _start_worker, (lifeline,))
    handover = tempfile.TemporaryDirectory(prefix="evaleco-")

    def submit(batch: Batch) -> Future[Played]:
        played: Future[Played] = Future()
        path = Path(handover.name, str(batch.first_row))
        pool.submit(_play_into, path, for_a_worker(batch)).add_done_callback(partial(_collect, path, played))
        return played

    try:
        yield Workers(submit, lambda: BATCHES_PER_WORKER * count)
        pool.shutdown()
    except BrokenProcessPool:
        raise EvalEcoError(
            "A worker process died, perhaps for lack of memory. The finished runs are kept: repeat the sweep "
            'to resume it. In a script, call `sweep` under `if __name__ == "__main__":`.'
        ) from None
    finally:
        held_end.close()
        pool.shutdown()
        lifeline.close()
        handover.cleanup()


@contextmanager
def waiting_workers(count: int, record: Path) -> Iterator[Workers]:
    """Threads for the runs of language models, which share this process's limits, budget and record."""
    pool = ThreadPoolExecutor(count, "evaleco-run")

    def submit(batch: Batch) -> Future[Played]:
        if batch.cell.call_scope is None:
            return _play_here(batch)
        return pool.submit(copy_context().run, play_batch, batch, record)

    try:
        yield Workers(submit, lambda: count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # a run in play ends when its calls are closed


def _play_into(path: Path, play: Callable[[], Played]) -> None:
    """Results go by file: the pool would wait for ever on a worker killed halfway through a long reply."""
    played = pickle.dumps(play())
    with writing(path):
        path.write_bytes(played)


def _collect(path: Path, played: Future[Played], written: Future[None]) -> None:
    try:
        written.result()
        result = pickle.loads(path.read_bytes())
        path.unlink()
    except BaseException as error:
        played.set_exception(error)
    else:
        played.set_result(result)


def _play_here(batch: Batch) -> Future[Played]:
    future: Future[Played] = Future()
    future.set_result(play_batch(batch))
    return future


def _start_worker(lifeline: Connection) -> None:
    """A worker ends as soon as the sweep lets go of the lifeline, which a killed sweep does too."""

    def end_with_the_sweep() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_sweep, daemon=True).start()

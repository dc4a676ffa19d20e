"""Compiling in another process, into Numba's cache on disk.

A compile holds the GIL and Numba's one lock, so in the server's own process it would stall every client.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar, copy_context
from subprocess import PIPE, Popen
from typing import Any

import numpy as np
from numba.core import event

from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.envs.focus_by_skill import is_offered
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import EvalEcoError

LONGEST_COMPILE = 900  # seconds
_NICENESS = 10
_only_loading = ContextVar("only_loading", default=False)


def warm_up(scenario: Scenario, policies: Mapping[str, str]) -> None:
    """Compile or load every kernel that an episode with these policies, and its grade, will call."""
    first = np.arange(1)
    for seated in ({}, policies):
        simulation = Simulation(SimulationSpec((scenario,), (), seated))
        simulation.reset(0)
        simulation.step({})
    engine, game = simulation.engine, scenario.game
    for view in game.views.keys() - {"state"}:
        engine.observe(view, first, first)
    if is_offered(game) and game.codec and game.codec.focus_by_skill:
        game.codec.focus_by_skill(next(iter(engine.seats.values())), np.ones(engine.layout.sizes.shape("D")))


class Compiler:
    """One process at a time, at a low priority. Only the requests that need its work wait for it."""

    def __init__(self, most_waiting: int) -> None:
        self._places, self._turn = threading.Semaphore(most_waiting), threading.Lock()
        self._process: Popen[bytes] | None = None
        self._working_on: object = None
        self._is_closed = False

    def warm_up(self, scenario: Scenario, policies: Mapping[str, str], sizes: object) -> None:
        """`sizes` tells whether the process at work is likely to be making the same kernels."""
        if sizes != self._working_on and _loads(scenario, policies):
            return
        if not self._places.acquire(blocking=False):
            raise Refusal("server_full", "Too many requests wait for a world to compile. Try again later.")
        try:
            with self._turn:
                if not _loads(scenario, policies):
                    self._working_on = sizes
                    try:
                        self._compile(scenario, policies)
                    finally:
                        self._working_on = None
                    warm_up(scenario, policies)  # it compiles here only if no cache can be written
        finally:
            self._places.release()

    def close(self) -> None:
        self._is_closed = True
        if process := self._process:
            process.kill()

    def _compile(self, scenario: Scenario, policies: Mapping[str, str]) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # so it finds this very code
        command = [sys.executable, "-P", "-m", __name__]
        with Popen(command, stdin=PIPE, stderr=PIPE, env=environment) as self._process:
            try:
                if not self._is_closed:
                    said = self._process.communicate(pickle.dumps((scenario, policies)), LONGEST_COMPILE)[1]
            finally:
                self._process.kill()
        if self._is_closed or self._process.returncode == -signal.SIGINT:  # Ctrl-C reaches both
            raise Refusal("server_fault", "The server is shutting down.")
        if self._process.returncode:
            raise RuntimeError(f"Compiling ended with code {self._process.returncode}: {said.decode()}")


class _NotCached(BaseException):
    """No `Exception`, which the engine would report as the failure of a policy."""


class _OnlyLoading(event.Listener):
    """Numba announces a compile once it has looked in the cache in vain."""

    def on_start(self, announced: Any) -> None:
        if _only_loading.get():
            raise _NotCached

    def on_end(self, announced: Any) -> None:
        pass


event.register("numba:compile", _OnlyLoading())


def _loads(scenario: Scenario, policies: Mapping[str, str]) -> bool:
    """Warm up, as far as that needs no compiling."""
    context = copy_context()
    context.run(_only_loading.set, True)
    try:
        context.run(warm_up, scenario, policies)
    except _NotCached:
        return False
    return True


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with suppress(EvalEcoError):  # the server meets it too, and tells the client
        warm_up(*pickle.load(sys.stdin.buffer))

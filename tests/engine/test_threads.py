"""How rows are shared among threads."""

import subprocess
import sys
import threading

import numpy as np
import pytest

from evaleco_env import set_threads
from evaleco_env.engine.threads import run_in_slices


@pytest.fixture(autouse=True)
def three_threads():
    set_threads(3)
    yield
    set_threads(None)


def count_visits(start, stop, visits):
    visits[start:stop] += 1


@pytest.mark.parametrize(("rows", "most_threads"), [(3, 2), (257, 1), (257, 2), (10_007, 78)])
def test_every_row_is_visited_once(rows, most_threads):
    visits = np.zeros(rows, int)
    run_in_slices(count_visits, rows, most_threads, (visits,))
    assert (visits == 1).all()


def test_an_error_on_another_thread_reaches_the_caller():
    caller, has_failed = threading.current_thread(), threading.Event()

    def fail_elsewhere(start, stop):
        if threading.current_thread() is not caller:
            has_failed.set()
            raise ZeroDivisionError
        assert has_failed.wait(60)

    with pytest.raises(ZeroDivisionError):
        run_in_slices(fail_elsewhere, 100, 2, ())


@pytest.mark.slow
def test_the_caller_does_it_all_once_python_is_shutting_down():
    program = """
import atexit
from evaleco_env.engine.threads import run_in_slices, set_threads
set_threads(2)
atexit.register(run_in_slices, lambda start, stop: print("x" * (stop - start), end=""), 100, 2, ())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "x" * 100

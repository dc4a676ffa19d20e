"""Each shortcut through Numba's compiler is really taken, and rules lose nothing by it."""

import gc

import numba
import numpy as np
import pytest
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.typing.context import BaseContext
from numba.np import arrayobj

from evaleco_env.engine import pipeline, reach
from evaleco_env.engine.compiled import Kernel, rule

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "", raising=False)


def kernel_of(each):
    def over_rows(start, stop, results, values):
        for row in range(start, stop):
            results[row] = each(values[row])

    return Kernel(over_rows, 100)


def spy_on(monkeypatch, owner, name, note=lambda *arguments: [arguments]):
    notes, real = [], getattr(owner, name)
    monkeypatch.setattr(
        owner, name, lambda *given, **named: notes.extend(note(*given)) or real(*given, **named)
    )
    return notes


def functions_in(library):
    return [each.name for each in library._final_module.functions]


def grids():
    records = np.zeros(1, np.dtype([("grid", np.float32, (2, 3)), ("column", np.int8)], align=True))
    records["grid"] = np.arange(6).reshape(2, 3)
    return records


def test_only_the_kernel_is_optimised_and_emitted_and_only_phases_stay_apart(monkeypatch):
    optimised = spy_on(monkeypatch, JITCodeLibrary, "_optimize_final_module")
    emitted = spy_on(monkeypatch, JITCodeLibrary, "_finalize_specific", functions_in)

    @rule
    def doubled(value):
        return 2 * value

    @rule
    def phase(world) -> None:
        world.column = doubled(world.column)

    @rule
    def play(world):
        phase(world)
        return world.column

    results, worlds = np.zeros(1), grids()
    worlds["column"] = 4
    kernel_of(play)(results, worlds)
    assert results == 8 and [library.name for (library,) in optimised].count("evaleco") == 1
    own_names = [name.rpartition("_3e")[2].lstrip("0123456789").partition("B")[0] for name in emitted]
    assert [name for name in ("doubled", "phase", "play") if name in own_names] == ["phase"]


def test_entries_are_reached_directly_and_as_in_numpy(monkeypatch):
    slow_ways = [spy_on(monkeypatch, arrayobj, name) for name in ("store_item", "populate_array")]

    @rule
    def turn(world):
        row, column = len(world.grid) - 1, world.column
        world.grid[row - 1, column] = world.grid[row, column] + 0.5
        return world.grid[-row, column + 1]

    results, worlds = np.zeros(4), grids().repeat(2)
    worlds["column"] = -1, 1
    kernel_of(turn)(results[::2], worlds)
    assert results.tolist() == [3, 0, 5, 0]
    assert worlds["grid"][:, 0].tolist() == [[0, 1, 5.5], [0, 4.5, 2]]
    assert slow_ways == [[], []]


def test_bounds_are_checked_on_request(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    worlds = grids()
    worlds["column"] = 3
    with pytest.raises(IndexError):
        kernel_of(rule(lambda world: world.grid[0, world.column]))(np.zeros(1), worlds)


def test_a_call_is_typed_once_and_no_record_is_spelled_out(monkeypatch):
    typed = spy_on(monkeypatch, BaseContext, "resolve_function_type", lambda _, function, *__: [function])
    same = rule(lambda world: world.column)
    with event.install_recorder("numba:run_pass") as passes:
        kernel_of(rule(lambda world: same(world) + same(world) + same(world)))(np.zeros(1), grids())
    assert [getattr(each, "typing_key", None) for each in typed].count(same) == 1
    assert passes.buffer and not any("grid" in each.data["args"] for _, each in passes.buffer)


def test_a_faulty_rule_is_named_and_garbage_is_collected_again():
    with pytest.raises(numba.TypingError, match="sorted_rows"):
        kernel_of(rule(lambda world: world.grid.sorted_rows))(np.zeros(1), grids())
    assert gc.isenabled()


def test_an_edit_to_the_compiler_is_a_miss(monkeypatch, tmp_path):
    for edited in (None, None, pipeline.__file__):
        monkeypatch.setattr(reach, "_file_digest", lambda name, edited=edited: f"{name} {name == edited}")
        kernel_of(abs)(np.zeros(1), np.zeros(1))
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


def test_a_rule_can_print_and_raise(capsys):
    @rule
    def checked(value):
        print("checking", value)
        if value < 0:
            raise ValueError("negative")
        return value

    with pytest.raises(ValueError, match="negative"):
        kernel_of(checked)(np.zeros(2), np.array([1.5, -1.0]))
    assert capsys.readouterr().out == "checking 1.5\nchecking -1.0\n"

"""Rules get no machine code of their own, and lose nothing by that."""

import numba
import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary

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


def test_only_the_kernel_becomes_machine_code(monkeypatch):
    emitted, emit = [], JITCodeLibrary._finalize_specific
    monkeypatch.setattr(
        JITCodeLibrary,
        "_finalize_specific",
        lambda self: emitted.extend(each.name for each in self._final_module.functions) or emit(self),
    )

    @rule
    def doubled(value):
        return 2 * value

    results = np.zeros(2)
    kernel_of(doubled)(results, np.array([1.0, 4.0]))
    assert results.tolist() == [2, 8]
    assert any("over_rows" in name for name in emitted)
    assert not any("doubled" in name for name in emitted)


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

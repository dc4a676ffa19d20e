"""Sums over segments that use vector instructions, and still come out the same on every processor.

Left to itself the compiler adds one term at a time; allowed to regroup them, it does so to suit the machine.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats, Singles

LANES = 8
_FOLDS = (4, 2, 1)


@rule
def long_dot(left: Floats | Singles, right: Floats | Singles) -> float:
    """The dot product of two contiguous rows of one type."""
    blocks = len(left) // LANES
    result = _dot_blocks(left, right, blocks)
    for i in range(blocks * LANES, len(left)):
        result += left[i] * right[i]
    return result


def _dot_blocks(left: np.ndarray, right: np.ndarray, blocks: int) -> Any:
    """Keep a running sum in each lane, then fold them in halves. Below is the same for the compiler."""
    sums = np.zeros(LANES, left.dtype)
    for start in range(0, blocks * LANES, LANES):
        sums += left[start : start + LANES] * right[start : start + LANES]
    for half in _FOLDS:
        sums = sums[:half] + sums[half:]
    return sums[0]


@type_callable(_dot_blocks)
def _type_dot_blocks(context: Any) -> Callable[..., Any]:
    def result_type(left: Any, right: Any, blocks: Any) -> Any:
        fits = all(row.ndim == 1 and row.is_contig and row.dtype == left.dtype for row in (left, right))
        return left.dtype if fits else None

    return result_type


@lower_builtin(_dot_blocks, types.Array, types.Array, types.intp)
def _lower_dot_blocks(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    block = ir.VectorType(context.get_value_type(signature.return_type), LANES)

    def load(row: int, index: Any) -> Any:
        data = context.make_array(signature.args[row])(context, builder, arguments[row]).data
        return builder.load(builder.gep(builder.bitcast(data, block.as_pointer()), [index]), align=4)

    def lanes(values: Any, start: int, stop: int) -> Any:
        chosen = ir.VectorType(ir.IntType(32), stop - start)(list(range(start, stop)))
        return builder.shuffle_vector(values, values, chosen)

    running = cgutils.alloca_once_value(builder, block(None))
    with cgutils.for_range(builder, arguments[2]) as loop:
        products = builder.fmul(load(0, loop.index), load(1, loop.index))
        builder.store(builder.fadd(builder.load(running), products), running)
    sums = builder.load(running)
    for half in _FOLDS:
        sums = builder.fadd(lanes(sums, 0, half), lanes(sums, half, 2 * half))
    return builder.extract_element(sums, ir.IntType(32)(0))

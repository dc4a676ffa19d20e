"""Sums that use vector instructions, and still come out the same on every processor.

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


@rule
def affine(sums: np.ndarray, inputs: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> None:
    """`sums = bias + inputs @ weight` for one row, added up in order. The last block may overlap another."""
    units = len(sums)
    if units >= 4 * LANES:
        for first in range(0, units, 4 * LANES):
            _affine_block(sums, inputs, weight, bias, min(first, units - 4 * LANES), 32)
    elif units >= 2 * LANES:
        for first in (0, units - 2 * LANES):
            _affine_block(sums, inputs, weight, bias, first, 16)
    elif units >= LANES:
        for first in (0, units - LANES):
            _affine_block(sums, inputs, weight, bias, first, 8)
    else:
        for first in range(units):
            _affine_block(sums, inputs, weight, bias, first, 1)


def _affine_block(sums: Any, inputs: Any, weight: Any, bias: Any, first: int, count: int) -> None:
    """Of a constant `count` of units. Below is the same for the compiler, which keeps them in registers."""
    units = slice(first, first + count)
    sums[units] = bias[units]
    for i in range(len(inputs)):
        sums[units] += inputs[i] * weight[i, units]


@type_callable(_affine_block)
def _type_affine_block(context: Any) -> Callable[..., Any]:
    def result_type(sums: Any, inputs: Any, weight: Any, bias: Any, first: Any, count: Any) -> Any:
        fits = all(each.is_contig for each in (sums, inputs, weight, bias))
        fits = fits and sums.dtype == weight.dtype == bias.dtype
        return types.none if fits and weight.layout == "C" and isinstance(count, types.Literal) else None

    return result_type


@lower_builtin(_affine_block, *[types.Array] * 4, types.intp, types.IntegerLiteral)
def _lower_affine_block(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kinds, first, count = signature.args, arguments[4], signature.args[5].literal_value
    sums, inputs, weight, bias = (
        context.make_array(kinds[at])(context, builder, arguments[at]) for at in range(4)
    )
    block = ir.VectorType(context.get_value_type(kinds[0].dtype), count)

    def at(array: Any, index: Any) -> Any:
        return builder.bitcast(builder.gep(array.data, [index]), block.as_pointer())

    running = cgutils.alloca_once_value(builder, builder.load(at(bias, first), align=4))
    with cgutils.for_range(builder, inputs.nitems) as loop:
        given = builder.load(builder.gep(inputs.data, [loop.index]))
        given = context.cast(builder, given, kinds[1].dtype, kinds[0].dtype)
        value = builder.insert_element(block(None), given, ir.IntType(32)(0))
        values = builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), count)(None))
        row = builder.load(at(weight, builder.add(builder.mul(loop.index, sums.nitems), first)), align=4)
        builder.store(builder.fadd(builder.load(running), builder.fmul(values, row)), running)
    builder.store(builder.load(running), at(sums, first), align=4)
    return context.get_dummy_value()

import numpy as np
import pytest

from evaleco_env.engine import affine, kernel


@kernel(rows_per_thread=64)
def layer(start, stop, sums, inputs, weight, bias):
    for row in range(start, stop):
        affine(sums[row], inputs[row], weight, bias)


@pytest.mark.parametrize("units", [1, 7, 8, 15, 16, 31, 32, 33, 70])
def test_a_layer_of_any_width_is_added_up_in_order_and_writes_nowhere_else(units):
    random = np.random.default_rng(units)
    inputs, weight, bias = (
        random.standard_normal(shape, np.float32) for shape in ((3, 11), (11, units), units)
    )
    expected = np.tile(bias, (3, 1))
    for i in range(11):
        expected += inputs[:, i, None] * weight[i]
    sums = np.zeros((5, units), np.float32)
    layer(sums[1:4], inputs, weight, bias)
    assert np.array_equal(sums[1:4], expected) and not sums[[0, 4]].any()

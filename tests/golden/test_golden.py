"""Each `-v0` id still plays its stored games."""

import numpy as np
import pytest

from tests.golden.games import GAMES, stored_games

STORED = stored_games()
# Processors may differ in the last bit of `exp`, `log` and `pow`, and that can flip one of a float32.
TOLERANCES = {"observations": 1e-6, "weighted observations": 1e-8}
TOLERANCE = 1e-10


def test_every_id_and_condition_has_a_stored_game():
    assert STORED.keys() == GAMES.keys()


@pytest.mark.parametrize("name", STORED)
def test_the_game_is_as_stored(name):
    played = GAMES[name]()
    assert played.keys() == STORED[name].keys()
    for part, expected in STORED[name].items():
        tolerance = TOLERANCES.get(part, TOLERANCE)
        np.testing.assert_allclose(played[part], expected, tolerance, tolerance, err_msg=part, strict=True)

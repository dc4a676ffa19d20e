"""Each id still plays its stored games."""

import numpy as np
import pytest

from tests.golden.games import MODULES, games_of, stored_games

STORED = {version: stored_games(version) for version in MODULES}
# Processors may differ in the last bit of `exp`, `log` and `pow`, and that can flip one of a float32.
TOLERANCES = {"observations": 1e-6, "weighted observations": 1e-8}
TOLERANCE = 1e-10
FLOAT32_TOLERANCE = 1e-4  # v1 carries such a bit on from round to round


@pytest.mark.parametrize("version", MODULES)
def test_every_id_and_condition_has_a_stored_game(version):
    assert STORED[version].keys() == games_of(version).keys()


@pytest.mark.parametrize(("version", "name"), [(each, name) for each in STORED for name in STORED[each]])
def test_the_game_is_as_stored(version, name):
    played = games_of(version)[name]()
    assert played.keys() == STORED[version][name].keys()
    for part, expected in STORED[version][name].items():
        tolerance = FLOAT32_TOLERANCE if version == "v1" else TOLERANCES.get(part, TOLERANCE)
        np.testing.assert_allclose(played[part], expected, tolerance, tolerance, err_msg=part, strict=True)

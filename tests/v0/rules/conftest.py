import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _wrapping_integers():
    """The random numbers rely on integers that wrap round, which plain NumPy warns of."""
    with np.errstate(over="ignore"):
        yield

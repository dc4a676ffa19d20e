import warnings

import pytest

from llm_policies import FallbackWarning
from tests.llm.scripted import Scripted


@pytest.fixture(autouse=True)
def expect_fallbacks():
    warnings.simplefilter("ignore", FallbackWarning)  # pytest restores the filters after each test


@pytest.fixture
def scripted():
    """Set its `answer` and `delay`, or `queue` responses, and call it through `base_url=scripted.url`."""
    with Scripted() as server:
        yield server

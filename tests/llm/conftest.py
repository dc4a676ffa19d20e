import pytest

from tests.llm.scripted import Scripted


@pytest.fixture
def scripted():
    """Set its `answer` and `delay`, or `queue` responses, and call it through `base_url=scripted.url`."""
    with Scripted() as server:
        yield server

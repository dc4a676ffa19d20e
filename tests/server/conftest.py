import pytest

from tests.server.client import served


@pytest.fixture(scope="module")
def client():
    with served() as shared:
        yield shared

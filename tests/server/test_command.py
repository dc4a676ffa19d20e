"""`evaleco serve`."""

import re
import socket
import sys

import httpx
import pytest

from tests.server.client import PATIENCE
from tests.server.command import until_interrupted


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_it_serves_on_the_loopback_address_until_interrupted(tmp_path):
    with until_interrupted("serve", "--port", "0", "--max-rounds", "50", cwd=tmp_path) as server:
        url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        assert httpx.get(url, trust_env=False, timeout=PATIENCE).json()["limits"]["max_rounds"] == 50
    assert not list(tmp_path.iterdir())


def test_a_port_in_use_is_named(evaleco):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = evaleco("serve", "--port", taken.getsockname()[1])
    assert result.code == 2 and "Cannot listen on 127.0.0.1" in result.err and "in use" in result.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--port", 70_000], "from 0 to 65,535"),
        (["--max-episodes", 0], "max_episodes"),
        (["--max-cost", 5], "add --allow-model"),
    ],
)
def test_bad_flags_are_named(evaleco, flags, cause):
    result = evaleco("serve", *flags)
    assert result.code == 2 and cause in result.err


def test_a_missing_extra_gives_the_line_that_installs_it(evaleco, monkeypatch):
    monkeypatch.setitem(sys.modules, "websockets", None)
    assert 'pip install ".[server]"' in evaleco("serve", "--port", 0).err

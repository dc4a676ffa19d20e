"""No client holds up another: not by a world that must compile, nor by stopping half-way."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from http.client import HTTPResponse

import numba
import pytest
from numba.core import event

from evaleco_env.apps.server import compiling, views
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.engine.config.scenario import Scenario
from tests.engine import toy_game
from tests.server.client import PATIENCE, ask, served
from tests.server.test_guards import FIVE_PROVIDERS

HEAD = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n"
WHOLE = HEAD + b"{}"


@pytest.mark.slow
@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing compiles")
def test_what_is_not_in_the_cache_is_compiled_by_another_process_once(tmp_path, monkeypatch):
    for name, value in (("CACHE_DIR", str(tmp_path)), ("CACHE_LOCATOR_CLASSES", "")):
        monkeypatch.setenv(f"NUMBA_{name}", value)
        monkeypatch.setattr(numba.config, name, value, raising=False)
    scenario, compiler = Scenario.of(game=toy_game.GAME), compiling.Compiler(1)
    monkeypatch.setattr(toy_game.GAME.step, "_variants", {})
    with event.install_recorder("numba:run_pass") as compiled_here:
        compiler.warm_up(scenario, {}, "sizes")
        assert list(tmp_path.rglob("*.step_*.nbc"))
        toy_game.GAME.step._variants.clear()  # as in the next server
        monkeypatch.setattr(compiling, "Popen", None)
        compiling.Compiler(1).warm_up(scenario, {}, "sizes")
    assert toy_game.GAME.step._variants and not compiled_here.buffer


def test_others_play_while_many_wait_for_one_compile_at_a_time(monkeypatch):
    """The new sizes never compile here: their turn ends, when the test says so, in a refusal."""
    began, may_end, loads = [], threading.Event(), compiling._loads

    def compile_slowly(self, scenario, policies):
        began.append(scenario)
        may_end.wait(PATIENCE)
        raise Refusal("model_failed", "Its turn came.")

    with served(max_new_sizes=1, max_episodes=60) as client, ThreadPoolExecutor(61) as pool:
        client.post("/close", session_id=client.start(game="v1"))
        monkeypatch.setattr(compiling.Compiler, "_compile", compile_slowly)
        monkeypatch.setattr(
            compiling, "_loads", lambda it, seated: it.config.rounds != 7 and loads(it, seated)
        )
        session, world = client.start(game="v1"), FIVE_PROVIDERS | {"rounds": 7}
        try:  # more than the 40 threads that a server usually has
            waiting = [pool.submit(client.refused, "/reset", game="v1", world=world) for _ in range(60)]
            assert next(as_completed(waiting, PATIENCE)).result().startswith("429 server_full")
            while not began:
                time.sleep(0.01)
            assert client.finish(session)["round"] == 3
            assert client.post("/baseline", session_id=session, policy="random")["valid"]
            seven = {"providers": {"Lab": {"like": "Apex AI"}}}
            assert client.refused("/reset", game="v1", world=seven).startswith("429 too_many_sizes")
            assert len(began) == sum(each.done() for each in waiting) == 1
        finally:
            may_end.set()
        assert sum("Its turn came" in each.result() for each in waiting) == 59


@pytest.fixture(scope="module")
def hasty():
    with served(request_seconds=0.3) as client:
        yield client


@contextmanager
def connected(client):
    with socket.create_connection(("127.0.0.1", int(client.url.rpartition(":")[2])), 60) as connection:
        yield connection


def status_from(connection):
    response = HTTPResponse(connection)
    response.begin()
    response.read()
    return response.status


@pytest.mark.parametrize("part", [HEAD[:30], HEAD, HEAD + b"{"], ids=["headers", "no body", "body"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_half_sent_request_times_out(hasty, part, is_first):
    with connected(hasty) as connection:
        if not is_first:
            connection.sendall(WHOLE)
            assert status_from(connection) == 200
        connection.sendall(part)
        assert status_from(connection) == 408 and not connection.recv(1)


def test_a_silent_socket_is_closed_and_so_is_one_that_trickles(hasty):
    with connected(hasty) as connection:
        assert not connection.recv(1)
    with connected(hasty) as connection, pytest.raises(ConnectionError):
        connection.sendall(HEAD[:-2] + b"Never-Ending: ")
        for _ in range(3000):
            connection.sendall(b"x")
            time.sleep(0.02)


def test_a_slow_answer_a_kept_connection_and_a_websocket_outlast_that_deadline(hasty, monkeypatch):
    state = views.state
    monkeypatch.setattr(views, "state", lambda *arguments: time.sleep(0.7) or state(*arguments))
    with hasty.socket() as websocket, connected(hasty) as connection:
        connection.sendall(WHOLE)
        assert status_from(connection) == 200
        hasty.start(game="v1")
        connection.sendall(WHOLE)
        assert status_from(connection) == 200
        assert ask(websocket, "reset", {"game": "v1"})["type"] == "observation"


def test_a_client_that_never_reads_its_replies_is_dropped():
    request = b"GET /schema HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with served(idle_seconds=0.1) as client, connected(client) as connection, pytest.raises(ConnectionError):
        while True:
            connection.sendall(request * 100)

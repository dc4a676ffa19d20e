"""One `evaleco serve`: many episodes at once, the bytes of a long one, and the wait while a world compiles.

python benchmarks/server.py [crowd] [bytes] [compile]

crowd: 200 clients play at once, over HTTP and then over WebSockets. Each has its own thread, connection, seed
and actions, and none steps until all have started. Every observation and reward must equal that of the same
episode in Python, so any cross-talk shows.

bytes: the bodies of the replies over an episode of v0. With `since`, ten times the rounds should take little
more than ten times the bytes.

compile: on an empty cache, one client asks for v0 with five providers. Meanwhile another plays the regulator,
whom nobody has played yet. Its longest wait should be a small part of the first one's.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from tempfile import TemporaryDirectory
from threading import Barrier
from typing import Any, NamedTuple

import numpy as np
from websockets.sync.client import connect

from evaleco_env import ecosystem_v0

EPISODES = 200
STEPS, ACTION_SIZE = 39, 26
PATIENCE = 900  # seconds
SERVE = [sys.executable, "-c", "from evaleco_env.apps.cli.main import main; main()", "serve", "--port", "0"]
SERVE += ["--max-rounds", "1000"]

Ask = Callable[[str, Any], dict[str, Any]]  # "reset" and a seed, or "step" and an action
Seen = list[tuple[float, bytes]]  # each step's reward and observation


class Played(NamedTuple):
    seen: Seen
    waits: list[float]  # seconds, for each step


def actions_of(seed: int) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-1, 1, (STEPS, ACTION_SIZE))


def in_python(seed: int) -> Seen:
    env = ecosystem_v0.parallel_env(agents="provider_0")
    env.reset(seed=seed)
    steps = (env.step({"provider_0": action}) for action in actions_of(seed))
    return [(rewards["provider_0"], seen["provider_0"].tobytes()) for seen, rewards, *_ in steps]


def post(connection: HTTPConnection, path: str, body: dict[str, Any]) -> bytes:
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(response.read())
    return response.read()


@contextmanager
def over_http(address: str) -> Iterator[Ask]:
    session = {}

    def ask(kind: str, value: Any) -> dict[str, Any]:
        body = {"seed": value} if kind == "reset" else {**session, "action": value}
        reply = json.loads(post(connection, f"/{kind}", body))
        session["session_id"] = reply["session_id"]
        return reply

    with closing(HTTPConnection(address, timeout=PATIENCE)) as connection:
        yield ask


@contextmanager
def over_websocket(address: str) -> Iterator[Ask]:
    def ask(kind: str, value: Any) -> dict[str, Any]:
        socket.send(json.dumps({"type": kind, "data": {"seed" if kind == "reset" else "action": value}}))
        reply = json.loads(socket.recv(PATIENCE))
        if reply["type"] == "error":
            raise RuntimeError(reply)
        return reply["data"]

    with connect(f"ws://{address}/ws", proxy=None, open_timeout=PATIENCE) as socket:
        yield ask


def play(transport: Any, address: str, seed: int, together: Barrier) -> Played:
    played = Played([], [])
    with transport(address) as ask:
        ask("reset", seed)
        together.wait(PATIENCE)
        for action in actions_of(seed).tolist():
            start = time.perf_counter()
            reply = ask("step", action)
            played.waits.append(time.perf_counter() - start)
            played.seen.append((reply["reward"], np.array(reply["observation"]["vector"], "f4").tobytes()))
    return played


def passes(name: str, transport: Any, address: str, expected: list[Seen]) -> bool:
    count = len(expected)
    alone = statistics.median(play(transport, address, 0, Barrier(1)).waits)
    together, start = Barrier(count), time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(play, transport, address, seed, together) for seed in range(count)]
    seconds = time.perf_counter() - start
    errors = [error for future in futures if (error := future.exception())]
    differing = sum(
        not future.exception() and future.result().seen != seen
        for future, seen in zip(futures, expected, strict=True)
    )
    print(
        f"{name}: {count} episodes in {seconds:.1f} s, {count * STEPS / seconds:,.0f} steps a second "
        f"({alone * 1000:.1f} ms a step for one client alone); {len(errors)} errors, "
        f"{differing} differ from Python{'  MISSED' * bool(errors or differing)}"
    )
    if errors:
        print(f"The first error: {errors[0]!r}")
    return not (errors or differing)


def crowd(address: str) -> bool:
    expected = [in_python(seed) for seed in range(EPISODES)]
    transports = {"HTTP": over_http, "WebSocket": over_websocket}
    results = [passes(name, transport, address, expected) for name, transport in transports.items()]
    return all(results)


def megabytes(address: str, rounds: int, with_since: bool) -> float:
    with closing(HTTPConnection(address, timeout=PATIENCE)) as connection:
        first = post(connection, "/reset", {"seed": 0, "world": {"rounds": rounds}})
        step = {"session_id": json.loads(first)["session_id"], "action": {}}
        steps = (step | ({"since": seen} if with_since else {}) for seen in range(rounds - 1))
        return (len(first) + sum(len(post(connection, "/step", each)) for each in steps)) / 1e6


def long_episode(address: str) -> bool:
    sent = {since: [megabytes(address, rounds, since) for rounds in (100, 1000)] for since in (False, True)}
    is_met = sent[True][1] < 11 * sent[True][0]
    for since, (short, long) in sent.items():
        print(
            f"{'With' if since else 'Without'} since: {long:.1f} MB over 1,000 rounds, {long / short:.1f} "
            f"times that over 100{'  MISSED' * (since and not is_met)}"
        )
    return is_met


def while_compiling(address: str) -> bool:
    def timed(path: str, body: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        with closing(HTTPConnection(address, timeout=PATIENCE)) as connection:
            start, reply = time.perf_counter(), post(connection, path, body)
            return time.perf_counter() - start, json.loads(reply)

    waits, reply = [], {"done": True}
    with ThreadPoolExecutor(1) as pool:
        new = pool.submit(timed, "/reset", {"world": {"providers": {"Spark AI": {"remove": True}}}})
        while not wait([new], 0.5).done:
            if reply["done"]:
                seconds, reply = timed("/reset", {"seats": "regulator"})
            else:
                seconds, reply = timed("/step", {"session_id": reply["session_id"], "action": 0})
            waits.append(seconds)
    compiling, longest = new.result()[0], max(waits)
    is_met = longest < compiling / 10
    print(
        f"A new size took {compiling:.1f} s. Another client's {len(waits)} requests meanwhile took "
        f"{statistics.median(waits) * 1000:.0f} ms at the median, and at most {longest:.2f} s, which is "
        f"{longest / compiling:.1%} of that{'  MISSED' * (not is_met)}"
    )
    return is_met


@contextmanager
def served(**environment: str) -> Iterator[str]:
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            yield re.findall(r"http://([\d.]+:\d+)", server.stdout.readline())[0]
        finally:
            server.terminate()


def main() -> int:
    parts, results = {"crowd": crowd, "bytes": long_episode, "compile": while_compiling}, []
    if sys.argv[1:] - parts.keys():
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        with (
            TemporaryDirectory() as empty,
            served(**{"NUMBA_CACHE_DIR": empty} if name == "compile" else {}) as address,
        ):
            results.append(parts[name](address))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())

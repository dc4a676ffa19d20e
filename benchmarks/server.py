"""200 simultaneous episodes on one `evaleco serve`, over HTTP and then over WebSockets.

python benchmarks/server.py [EPISODES]

Each client has its own thread, connection, seed and actions, and none steps until all have started. Every
observation and reward must equal that of the same episode in Python, so any cross-talk shows.
"""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Barrier
from typing import Any, NamedTuple

import numpy as np
from websockets.sync.client import connect

from evaleco_env import ecosystem_v0

EPISODES = 200
STEPS, ACTION_SIZE = 39, 26
PATIENCE = 300  # seconds
SERVE = [sys.executable, "-c", "from evaleco_env.apps.cli.main import main; main()", "serve", "--port", "0"]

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


@contextmanager
def over_http(address: str) -> Iterator[Ask]:
    session = {}

    def ask(kind: str, value: Any) -> dict[str, Any]:
        body = {"seed": value} if kind == "reset" else {**session, "action": value}
        connection.request("POST", f"/{kind}", json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        reply = json.load(response)
        if response.status != 200:
            raise RuntimeError(reply)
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


def main() -> int:
    count = int(sys.argv[1]) if sys.argv[1:] else EPISODES
    expected = [in_python(seed) for seed in range(count)]
    with subprocess.Popen(
        [*SERVE, "--max-episodes", str(count)], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.findall(r"http://([\d.]+:\d+)", server.stdout.readline())[0]
            transports = {"HTTP": over_http, "WebSocket": over_websocket}
            results = [passes(name, transport, address, expected) for name, transport in transports.items()]
        finally:
            server.terminate()
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())

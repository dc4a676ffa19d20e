"""The CPU time of every interface that users call, in both games, in a small world and a large one.

    python benchmarks/interfaces.py [WORD ...] [--release FOLDER] [--small]

Each target is a ratio within this run: to the bare engine's step in the same world, or to the first release,
whose turns alternate with today's. Everything runs on one thread. Beside this, start_up.py times compiling,
text.py the text environment and server.py the server.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from calls import CALLS
from contenders import FIRST_RELEASE, first_release, large_world

TODAY = Path(__file__).parents[1]
TURNS = {"small": 7, "large": 3}
FASTER = {  # than the first release, at least, in v0's small world
    "events": 4,
    "named decision": 2,
    "Players": 2,
    "six pretrained": 2,
    "six pretrained, 128": 2,
    "Evaluator id": 2,
    "AEC": 2,
    "fork": 10,
    "deepcopy": 10,
    "rgb_array": 5,
}
MOST_STEPS = {  # of the engine, in v0 and v1, in either world: about twice what was measured
    "ParallelEnv": (8, 20),
    "AEC": (21, 70),
    "Provider id": (9, 18),
    "Regulator id": (7, 15),
    "Funder id": (9, 16),
    "Evaluator id": (20, 16),
    "continuous_actions": (12, 30),
    "FocusBySkill": (0, 38),
    "own reward": (15, 32),
    "Players": (18, 60),
    "events": (33, 55),
    "named decision": (21, 48),
    "six pretrained": (27, 70),
    "rollout, 1 seed": (18, 60),
    "vector, 8": (4.5, 8),
    "vector, 256": (2.7, 3.5),
    "batched, 8": (4.5, 11),
    "batched, 128": (3.2, 3.5),
    "rollout, 128": (3.8, 4.5),
    "six pretrained, 128": (7, 9),
    "make": (450, 1500),
    "condition wrapper": (340, 900),
    "reset": (47, 190),
    "state": (0.6, 2),
    "fork": (26, 100),
    "deepcopy": (19, 75),
    "fork and step": (110, 450),
    "pickle": (400, 1200),
    "ansi": (35, 80),
    "rgb_array": (370, 1300),
}
ONLY_V1 = ("FocusBySkill",)
ONLY_SMALL = ("six pretrained", "six pretrained, 128")  # a network fits the roster that it was trained on

COMPARE = "compare --task incumbent --policy heuristic --policy safety_first --seeds"
SWEEP = "sweep --workers 1 --run-folders --seeds"

Timer = Callable[..., float]


def on(source: Path) -> dict[str, str]:
    return {**os.environ, "PYTHONPATH": str(source), "EVALECO_THREADS": "1", "OMP_NUM_THREADS": "1"}


@contextmanager
def timer(source: Path) -> Iterator[Timer]:
    """Of calls to the evaleco in that folder, in a process of its own."""
    command = [sys.executable, str(Path(__file__).with_name("calls.py"))]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=on(source)) as process:

        def seconds(*request: object) -> float:
            assert process.stdin and process.stdout
            print(json.dumps(request), file=process.stdin, flush=True)
            return float(process.stdout.readline() or sys.exit(f"{request[0]} failed in {source}."))

        yield seconds


def report_call(call: str, game: str, size: str, today: Timer, release: Timer | None) -> bool:
    """Whether a target is missed."""
    world = (game, large_world(game) if size == "large" else {})
    is_compared = release and (game, size) == ("v0", "small")
    turns = []
    for _ in range(TURNS[size]):
        step, now = today("engine", *world), today(call, *world)
        turns.append((now, now / step, release(call, *world) / now if release and is_compared else 0))
    seconds, steps, faster = map(statistics.median, zip(*turns, strict=True))
    most, least = MOST_STEPS.get(call, (0, 0))[game == "v1"], FASTER.get(call, 0) if is_compared else 0
    is_missed = 0 < most < steps or faster < least
    line = f"{call:22}{game:5}{size:6}{seconds * 1e6:10,.1f}{steps:9.1f}{most or '':>7}"
    print(
        line + (f"{faster:9.1f}{least or '':>7}" if is_compared else "") + "  MISSED" * is_missed, flush=True
    )
    return is_missed


def usage(source: Path, command: str, seeds: int) -> tuple[float, int]:
    """The CPU seconds and peak memory of an `evaleco` command."""
    with TemporaryDirectory() as folder:
        arguments = [sys.executable, "-m", "evaleco_env", *command.split(), str(seeds), "--out", "out"]
        process = subprocess.Popen(arguments, cwd=folder, env=on(source), stdout=subprocess.DEVNULL)
        _, process.returncode, used = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"`evaleco {command} {seeds}` failed in {source}.")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def comparing(source: Path) -> dict[str, float]:
    usage(source, COMPARE, 2)  # compiles
    seconds, peak = usage(source, COMPARE, 20_000)
    return {"compare, seconds": seconds, "compare, MB": peak / 1e6}


def sweeping(source: Path) -> dict[str, float]:
    _, few, many = (usage(source, SWEEP, seeds)[0] for seeds in (1, 2, 12))  # the first compiles
    return {"run folder, seconds": (many - few) / 10}


def report_command(measure: Callable[[Path], dict[str, float]], least: float, release: Path) -> bool:
    now, then = measure(TODAY), measure(release)
    for name, value in now.items():
        ratio = then[name] / value
        print(f"{name:33}{value:10.3g}{'':16}{ratio:9.1f}{least:7}{'  MISSED' * (ratio < least)}", flush=True)
    return any(then[name] / now[name] < least for name in now)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="only the rows whose names hold one of these"
    )
    parser.add_argument(
        "--release", type=Path, metavar="FOLDER", help=f"{FIRST_RELEASE}; by default from git"
    )
    parser.add_argument("--small", action="store_true", help="leave out the large worlds")
    options, missed = parser.parse_args(), False

    def is_wanted(name: str) -> bool:
        return any(word in name for word in options.words or [""])

    with ExitStack() as stack:
        source = options.release or stack.enter_context(first_release())
        release = stack.enter_context(timer(source.resolve())) if source else None
        today = stack.enter_context(timer(TODAY))
        print(f"{'':33}{'µs':>10}{'÷ engine':>9}{'most':>7}{'faster':>9}{'least':>7}")
        for call in filter(is_wanted, CALLS):
            for game in ("v1",) if call in ONLY_V1 else ("v0", "v1"):
                for size in ("small",) if options.small or call in ONLY_SMALL else ("small", "large"):
                    missed |= report_call(call, game, size, today, None if call == "engine" else release)
        for name, measure, least in (("compare", comparing, 2), ("run folder", sweeping, 3)):
            if source and is_wanted(name):
                missed |= report_command(measure, least, source.resolve())
        if not source:
            print(f"Nothing was compared with {FIRST_RELEASE}, which git does not have here.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

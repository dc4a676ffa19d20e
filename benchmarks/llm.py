"""What a server's delay adds to a 40-round run with a language model in every seat.

python benchmarks/llm.py [SECONDS_A_CALL]

The calls of a round wait side by side, so the delay should count once for each of the 39 steps. The runs go
through the real SDK to the tests' scripted server on 127.0.0.1.
"""

import runpy
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.llm.calling import Calling
from evaleco_env.runs.llm.seating import in_every_seat
from evaleco_env.runs.writer import write_run

ROUNDS = 40
DELAY = 0.5  # seconds
MOST_DELAYS_A_STEP = 1.5
REPEATS = 3
SERVER = runpy.run_path(str(Path(__file__).parent.parent / "tests/llm/scripted.py"))


def seconds_to_run(server: Any, delay: float, rounds: int = ROUNDS) -> float:
    server.delay = delay
    server.requests.clear()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        policies = in_every_seat("llm:anthropic/scripted")
        write_run(Path(folder), Scenario.of(rounds=rounds), 1, policies, calling=Calling(base_url=server.url))
        return time.perf_counter() - start


def main() -> int:
    delay = float(sys.argv[1]) if sys.argv[1:] else DELAY
    with SERVER["Scripted"](SERVER["by_prompt"]) as server:
        seconds_to_run(server, 0.0, rounds=3)  # loads the engine and the SDK
        pairs = [(seconds_to_run(server, 0.0), seconds_to_run(server, delay)) for _ in range(REPEATS)]
    without, delayed = map(statistics.median, zip(*pairs, strict=True))
    added, limit = (delayed - without) / delay, MOST_DELAYS_A_STEP * (ROUNDS - 1)
    print(f"{len(server.requests)} calls a run, up to {server.peak_concurrency} at once")
    print(f"{without:.1f} s with no delay, {delayed:.1f} s with {delay:g} s a call")
    print(f"added: {added:.1f} delays   limit {limit:g}{'  MISSED' * (added > limit)}")
    return int(added > limit)


if __name__ == "__main__":
    sys.exit(main())

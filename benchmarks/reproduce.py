"""Seconds that `evaleco reproduce` takes for every study at 200 seeds a cell, figures and report included.

python benchmarks/reproduce.py
"""

import subprocess
import sys
import tempfile
import time

SEEDS = 200
LIMIT = 180.0  # seconds, on 2 cores


def seconds_to_reproduce(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evaleco_env", "reproduce", "--out", folder, *arguments]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def main() -> int:
    warm_up = seconds_to_reproduce("one_run")  # compiles the rules, unless they are in the cache
    seconds = seconds_to_reproduce("--seeds", str(SEEDS))
    print(f"warm-up    {warm_up:6.1f} s")
    print(f"reproduce  {seconds:6.1f} s   limit {LIMIT:g} s{'  MISSED' * (seconds > LIMIT)}")
    return int(seconds > LIMIT)


if __name__ == "__main__":
    sys.exit(main())

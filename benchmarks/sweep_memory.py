"""Peak memory of `evaleco sweep` and all its workers, for 10,000 runs and for 100,000.

python benchmarks/sweep_memory.py
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from evaleco_env import rollout

CONDITIONS = ("public_only", "baseline", "private_dominant", "private_only", "iid_holdout")
SIZES = (10_000, 100_000)
WORKERS = 2
LIMIT_MB = 1000
MOST_GROWTH = 1.1
SECONDS_BETWEEN_SAMPLES = 0.05


def tree_megabytes(root: psutil.Process) -> float:
    """Resident memory, summed. Libraries that the processes share count once for each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total / 1e6


def peak_megabytes(runs: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "evaleco_env", "sweep", "--out", out, "--workers", str(WORKERS)]
        command += ["--condition", ",".join(CONDITIONS), "--seeds", str(runs // len(CONDITIONS))]
        start, peak = time.perf_counter(), 0.0
        sweep = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while sweep.poll() is None:
            peak = max(peak, tree_megabytes(sweep))
            time.sleep(SECONDS_BETWEEN_SAMPLES)
        seconds = time.perf_counter() - start
        with Path(out, "table.csv").open("rb") as table:
            rows = sum(1 for _ in table) - 1
    if rows != runs:
        sys.exit(f"The table has {rows:,} rows for {runs:,} runs.")
    verdict = f"limit {LIMIT_MB} MB{'  MISSED' * (peak > LIMIT_MB)}"
    print(f"{runs:7,} runs {peak:5.0f} MB {seconds:5.0f} s   {verdict}")
    return peak


def main() -> int:
    rollout(rounds=2)  # so that neither sweep compiles the engine, which would hide growth
    small, large = map(peak_megabytes, SIZES)
    growth = large / small
    print(f"growth {growth:.2f}×   limit {MOST_GROWTH}×{'  MISSED' * (growth > MOST_GROWTH)}")
    return int(max(small, large) > LIMIT_MB or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())

"""Tunes and trains the baselines, and writes their leaderboard rows, `rl:pretrained` and the results page.

    python -m benchmarks.suite_results [FOLDER]

Run it from the repository's root, and allow half an hour on one core. Run it again to resume. It keeps the
baselines in benchmarks/networks: delete those to train them again, which doubles the time, and
training/tuning.json to tune them again.
"""

import sys
from pathlib import Path

import torch

from evaleco_env import SUITE
from evaleco_env.evaluation.benchmark import leaderboard
from evaleco_env.runs.llm.calling import RECORD

from . import cross_play, measurements, page, trainings


def main(root: Path) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    trainings.tune(root)
    shipped = measurements.ship(root)
    rows = measurements.rows(root)
    for results in rows.values():
        leaderboard.add(results, root / RECORD, overwrite=True)
    leaderboard.write_pages()
    headroom = {
        task.name: measurements.headroom(root, track, task)
        for track in SUITE.tracks
        for task in SUITE.tasks(track, held_out=True)
    }
    page.write(rows, shipped, headroom, cross_play.revenues(root), measurements.ecosystems(root))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/suite_results").resolve())

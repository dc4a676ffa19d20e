"""Runs to look at, for someone who has none yet."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs import paths
from evaleco_env.runs.writer import write_run
from evaleco_env.statistics import held_out_seeds
from evaleco_env.storage.identity import PRETRAINED

BUCKET = "examples"
CONDITIONS = ("baseline", "private_only", "no_regulator")
LINEUPS: tuple[dict[str, str], ...] = ({}, {"provider_0": PRETRAINED})
SEEDS = held_out_seeds(5)


def write_examples(tree: Path, report: Callable[[int, int, str], None]) -> None:
    """Into the bucket `examples` of the tree, which appears whole or not at all."""
    plan = list(product(CONDITIONS, LINEUPS, SEEDS))
    tree.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{BUCKET}-", dir=tree) as draft:
        for done, (condition, policies, seed) in enumerate(plan, 1):
            scenario = Scenario.of(condition)
            name = paths.run_name(scenario, policies)
            folder = paths.run_folder(Path(draft), BUCKET, paths.mode_of(policies), name, seed)
            write_run(folder, scenario, seed, policies, bucket=BUCKET)
            report(done, len(plan), "")
        Path(draft, BUCKET).rename(tree / BUCKET)

"""Runs to look at, for someone who has none yet."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.game import Game
from evaleco_env.runs import paths
from evaleco_env.runs.writer import write_run
from evaleco_env.statistics import held_out_seeds
from evaleco_env.storage.identity import PRETRAINED

GAMES = ("v1", "v0")  # unless one is named
CONDITIONS = ("baseline", "private_only", "no_regulator")
LINEUPS: tuple[dict[str, str], ...] = ({}, {"provider_0": PRETRAINED})
SEEDS = held_out_seeds(5)


def bucket(game: Game) -> str:
    return paths.condition_in(game.id, "examples")


def write_examples(tree: Path, report: Callable[[int, int, str], None], game: Game) -> None:
    """Into their bucket of the tree, which appears whole or not at all."""
    known, into = (DEFAULT_CONDITION, *game.conditions), bucket(game)
    plan = list(product([each for each in CONDITIONS if each in known], LINEUPS, SEEDS))
    tree.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{into}-", dir=tree) as draft:
        for done, (condition, policies, seed) in enumerate(plan, 1):
            scenario = Scenario.of(condition, game=game)
            name = paths.run_name(scenario, policies)
            folder = paths.run_folder(Path(draft), into, paths.mode_of(policies), name, seed)
            write_run(folder, scenario, seed, policies, bucket=into)
            report(done, len(plan), "")
        Path(draft, into).rename(tree / into)

"""Comparing policies on the same tasks and held-out seeds."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from evaleco_env.engine.config.files import users_path
from evaleco_env.engine.lineup import policy_label
from evaleco_env.engine.measure import MeasuresLike, load_measures
from evaleco_env.engine.mechanisms import MechanismsLike, load_mechanisms
from evaleco_env.engine.registry import GameLike, get_game
from evaleco_env.engine.task import Task
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.evaluation.comparison import folder, runner, tables
from evaleco_env.evaluation.comparison.experiment import Experiment, Objects
from evaleco_env.evaluation.comparison.results import Comparison, ContenderResult


class Results:
    """Print it for the tables. `results[task, contender]` has the numbers; a third key is for cross-play."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def __repr__(self) -> str:
        return "\n\n".join(map(str, tables.everything(self._comparison)))

    def __getitem__(self, key: tuple[Any, ...]) -> ContenderResult:
        known = {each.key: each for each in self._comparison.results}
        if not isinstance(key, tuple) or len(key) not in (2, 3):
            raise ConfigError(f"Ask for a task and a contender, as in results[{next(iter(known))[:2]}].")
        wanted: Any = (getattr(key[0], "name", key[0]), *key[1:], None)[:3]
        for place, kind in enumerate(("task", "contender", "cross-play column")[: len(key)]):
            names = [each[place] for each in known if each[:place] == wanted[:place]]
            require_name(kind, wanted[place], dict.fromkeys(filter(None, names)))
        return known[wanted]

    def summary(self) -> list[dict[str, Any]]:
        """The rows of summary.csv, which `pandas.DataFrame` takes."""
        return list(folder.summary(self._comparison))

    def episodes(self) -> list[dict[str, Any]]:
        """The rows of episodes.csv."""
        return list(folder.episodes(self._comparison))


def compare(
    tasks: Task | str | Iterable[Task | str],
    policies: Any,
    *,
    seeds: int | None = None,
    measures: MeasuresLike = (),
    game: GameLike = None,
    mechanisms: MechanismsLike = (),
    reward: Any = None,
    population: bool = False,
    cross_play: bool = False,
    trajectories: bool = False,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> Results:
    """Play each policy in each task's seat on the same held-out seeds. The first is the reference.

    `policies` lists names, functions or policy objects. A dict gives them labels, and there a list stands
    for the training seeds of one method. Nothing is written unless `out` names a folder.
    """
    if trajectories and out is None:
        raise ConfigError("Trajectories are files, so they need out=FOLDER.")
    objects = Objects()
    pairs = policies.items() if isinstance(policies, Mapping) else ((None, each) for each in listed(policies))
    contenders = [
        given
        if label is None and isinstance(given, str)
        else {"label": label or policy_label(given), "policy": [*map(objects.name, listed(given))]}
        for label, given in pairs
    ]
    stated: dict[str, Any] = {
        "tasks": [*map(objects.name, listed(tasks))],
        "policies": contenders,
        "measures": [*map(objects.name, load_measures(measures, allow_import=True).values())],
        "mechanisms": [*map(objects.name, load_mechanisms(mechanisms, allow_import=True))],
        "reward": reward and objects.name(reward),
        "game": game and get_game(game, allow_import=True).id,
        **({} if seeds is None else {"seeds": seeds}),
    }
    experiment = Experiment(population=population, cross_play=cross_play, trajectories=trajectories, **stated)
    comparison = runner.plan(experiment, True, objects)
    if out is None:
        runner.run(comparison)
    else:
        folder.play_into(folder.output(comparison, users_path(out), overwrite), comparison)
    comparison.require_whole("" if out is None else f"The other results are in {out}.")
    return Results(comparison)


def listed(given: Any) -> list[Any]:
    """A network may be iterable too, over its layers."""
    is_one = isinstance(given, str) or callable(given) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)

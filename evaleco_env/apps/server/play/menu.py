"""What the page offers ready-made, in groups: the benchmark's scenarios by track, and the tasks by game."""

from evaleco_env.apps.server.play.declared import playable_games, words_of
from evaleco_env.apps.server.replies import Json
from evaleco_env.engine.game import Game
from evaleco_env.engine.task import Task
from evaleco_env.evaluation.benchmark.leaderboard import SEEDS_KEPT
from evaleco_env.games.suite import SUITE

_ROLES = {"provider": "AI company", "regulator": "Regulator", "funder": "Investor", "evaluator": "Evaluator"}
_TRACKS = {
    "provider": "Run one AI company among others.",
    "team": "Run several at once. Any incident shrinks the market for all of them.",
    "regulator": "Keep the market large and its users satisfied.",
}


def menu() -> Json:
    scenarios, tasks = [task.name for task in SUITE.tasks()], Json()
    groups = [
        _group(
            "benchmark", f"{track.capitalize()} track", _TRACKS[track], [t.name for t in SUITE.tasks(track)]
        )
        for track in SUITE.tracks
    ]
    for game in reversed(playable_games().values()):
        tasks |= {name: _card(game, task, name in scenarios) for name, task in game.tasks.items()}
        words, own = words_of(game), [name for name in game.tasks if name not in scenarios]
        groups.append(_group("task", words["title"], words["about"], own))
    return {"tasks": tasks, "groups": groups, "first_task": scenarios[0]}


def _group(mode: str, title: str, about: str, names: list[str]) -> Json:
    return {"mode": mode, "title": title, "about": about, "names": names}


def _card(game: Game, task: Task, is_scenario: bool) -> Json:
    """A scenario's `seeds` are the first of those on which the leaderboard can be shown, and their number."""
    title, story = words_of(game)["tasks"].get(task.name, (task.name, task.description))
    card: Json = {"game": game.id, "title": title, "story": story}
    if is_scenario:
        seeds = SUITE.seeds("test", SEEDS_KEPT)
        return card | {
            "badges": ["Held out" if task.held_out else "Training"],
            "seeds": [seeds[0], len(seeds)],
        }
    return card | {"badges": [str(task.difficulty).capitalize(), _ROLES[task.role]]}

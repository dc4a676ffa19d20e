"""Grades of finished episodes, and of another policy in the client's place."""

from dataclasses import replace

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.players import HEURISTIC, Player
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.setups import Setup
from evaleco_env.apps.server.worlds import Worlds
from evaleco_env.engine.task import Task
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import require_name
from evaleco_env.evaluation.grading import grade_trace
from evaleco_env.evaluation.grading.report import explain


class Grader:
    def __init__(self, worlds: Worlds, models: Models) -> None:
        self._worlds, self._models = worlds, models

    def of_task(self, task: Task, seed: int, player: Player) -> Json:
        """What `evaleco grade` gives."""
        players = {agent: Player.named(name) for agent, name in task.others.items()} | {task.seat: player}
        episode = self._start(Setup(task.scenario(), seed, task, (), players, {task.role: task.reward}))
        while not episode.done:
            episode.step({})
        return grade_trace(task, episode.trace())

    def of_episode(self, episode: Episode, seat: str | None, player: Player | None = None) -> Json:
        """Of the client's play in a seat, or of `player` in its place."""
        seat = episode.setup.seats[0] if seat is None else seat
        require_name("seat of the client", seat, episode.setup.seats)
        trace, task = episode.trace(), episode.setup.task
        why_no_bar = episode.why_no_bar
        if task and not why_no_bar:
            return self.of_task(task, episode.setup.seed, player) if player else grade_trace(task, trace)
        if seat not in episode.replays:
            episode.replays[seat] = self._replay(episode, seat, HEURISTIC)
        usual = episode.replays[seat]
        if player:
            replay = usual if player == HEURISTIC else self._replay(episode, seat, player)
            trace = replace(replay, usage=trace.usage | replay.usage)  # repeated fallbacks are still those
        return explain(trace, 0, seat, usual, task, has_bar=False) | {
            "why_no_bar": why_no_bar,
            "repeated_seats": _repeated(episode.setup, seat),
        }

    def _replay(self, episode: Episode, seat: str, player: Player) -> Trace:
        """The same seed and injected shocks, with `player` in the seat."""
        setup = episode.setup
        repeated = _repeated(setup, seat)
        players = {agent: each for agent, each in setup.players.items() if agent not in repeated}
        again = self._start(replace(setup, seats=tuple(repeated), players=players | {seat: player}))
        for shock in episode.shocks:
            again.game.add_shock(shock)
        while not again.done:
            again.step({agent: episode.repeated(agent, again) for agent in repeated})
        return again.trace()

    def _start(self, setup: Setup) -> Episode:
        return Episode(setup, self._worlds, self._models)


def _repeated(setup: Setup, seat: str) -> list[str]:
    """Those that play in a replay as they did before: a client cannot be asked again, and a model costs."""
    return [agent for agent in (*setup.seats, *setup.model_seats) if agent != seat]

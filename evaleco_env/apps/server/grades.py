"""Grades of finished episodes, and of another policy in the client's place."""

from dataclasses import replace

from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.players import HEURISTIC, Player
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.setups import Host, Setup
from evaleco_env.engine.task import Task
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import require_name
from evaleco_env.evaluation.grading import grade_trace
from evaleco_env.evaluation.grading.report import explain


def of_task(host: Host, task: Task, seed: int, player: Player) -> Json:
    """What `evaleco grade` gives."""
    players = {agent: Player(name, name) for agent, name in task.others.items()} | dict.fromkeys(
        task.seats, player
    )
    episode = Episode(Setup(task.scenario(), seed, task, (), players, {task.role: task.reward}), host)
    while not episode.done:
        episode.step({})
    return grade_trace(task, episode.trace())


def of_episode(host: Host, episode: Episode, seat: str | None, player: Player | None = None) -> Json:
    """Of the client's play in a seat, or of `player` in its place."""
    setup, why_no_bar = episode.setup, episode.why_no_bar
    seat = setup.seats[0] if seat is None else seat
    require_name("seat of the client", seat, setup.seats)
    trace, task = episode.trace(), setup.task
    if task and not why_no_bar and seat == task.seat:
        return of_task(host, task, setup.seed, player) if player else grade_trace(task, trace)
    held = (
        task.seats if task and seat == task.seat and setup.seats == task.seats else (seat,)
    )  # a team is one
    # These play in a replay as they did before: a client cannot be asked again, and a model costs.
    repeated = [agent for agent in (*setup.seats, *setup.model_seats) if agent not in held]
    others = {agent: each for agent, each in setup.players.items() if agent not in repeated}

    def replay(player: Player) -> Trace:
        again = Episode(
            replace(setup, seats=tuple(repeated), players=others | dict.fromkeys(held, player)), host
        )
        for shock in episode.shocks:
            again.simulation.add_shock(shock)
        while not again.done:
            again.step({agent: episode.repeated(agent, again) for agent in repeated})
        return again.trace()

    usual = episode.replays[seat] = episode.replays.get(seat) or replay(HEURISTIC)
    if player:
        played = usual if player == HEURISTIC else replay(player)
        kept = {agent: usage for agent, usage in trace.usage.items() if agent in repeated}
        trace = replace(played, usage=kept | played.usage)  # repeated fallbacks are still those
    report = explain(trace, 0, seat, usual, task, has_bar=False)
    return report | {"why_no_bar": why_no_bar, "repeated_seats": repeated}

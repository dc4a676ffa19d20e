"""What a network is to learn: one objective, or one for each training scenario of a track."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from evaleco_env import SUITE, ConfigError
from evaleco_env.engine import DEFAULT_CONDITION, get_task, policy_label, seats_of, select_agents
from evaleco_env.envs import SimulationSpec, play
from evaleco_env.evaluation import Objective


class Curriculum(Objective):
    """It describes itself by the first of its `objectives`. Unlike those, it may be for a team."""

    def __init__(self, *, track: str | None = None, on_held_out: bool = False, **objective: Any) -> None:
        asked = _objectives(track, objective)
        super().__init__(**asked[0])
        self.track, self.objectives = track, [Objective(**each) for each in asked]
        self.tasks = [each.task for each in self.objectives if each.task]
        self.has_team, self.is_on_held_out = any(map(_team, self.objectives)), on_held_out
        if track or self.has_team:
            self.name = f"{track}_track" if track else self.tasks[0].name
        seated = SUITE.held_out_policies & {*map(policy_label, self.opponents.values())}
        met = [f"task {task.name!r}" for task in self.tasks if task.held_out]
        met += [f"policy {name!r}" for name in sorted(seated)]
        if met and not on_held_out:
            raise ConfigError(
                f"The {met[0]} is held out from training; it tests transfer. To measure what training "
                "there would gain, pass --on-held-out, which marks the network."
            )
        if on_held_out and not met:
            raise ConfigError("--on-held-out would have no effect: name a held-out --task.")

    def seatings(self, in_self_play: bool) -> list[SimulationSpec]:
        """The distinct games, with the network's seats by name. In self-play it has all of its role's."""
        specs: list[SimulationSpec] = []
        for each in self.objectives:
            seats, team = seats_of(each.spec.scenarios[0].config), _team(each)
            agents = select_agents(self.role if in_self_play else team or each.agents, seats)
            others = each.opponents
            if team or in_self_play:
                taken = {*agents, self.role} if agents == select_agents(self.role, seats) else agents
                others = {key: policy for key, policy in others.items() if key not in taken}
            if (spec := replace(each.spec, agents=tuple(agents), policies=others)) not in specs:
                specs.append(spec)
        return specs

    def mean_rewards(self, policy: Any, seeds: Iterable[int]) -> np.ndarray:
        """Averaged over its scenarios as they are stated, even after self-play. A team plays together.

        In a scenario of the benchmark, `blind` is that scenario's anchor.
        """
        seeds, means = list(seeds), []
        for each in self.objectives:
            own = SUITE.blind.get(each.task.name, policy) if each.task and policy == "blind" else policy
            if not (team := _team(each)):
                means.append(each.mean_rewards(own, seeds))
            for scenario in each.spec.scenarios if team else ():
                lineup = {**each.opponents, **dict.fromkeys(team, own)}
                rewards = play(scenario, seeds, lineup, each.spec.reward, ()).rewards
                means.append(np.mean([rewards[agent] for agent in team], axis=(0, 2)))
        return np.mean(means, axis=0)


def _team(objective: Objective) -> tuple[str, ...]:
    return objective.task.seats if objective.task and objective.task.teammates else ()


def _objectives(track: str | None, asked: dict[str, Any]) -> list[dict[str, Any]]:
    """The arguments of each. A team's is made for its first seat."""
    if track:
        for name, value in asked.items():
            if value and (name, value) != ("conditions", DEFAULT_CONDITION):
                raise ConfigError(
                    f"A track has its own scenarios, so it takes no {name}. Name a task instead."
                )
        return [{"task": task, "seat": task.seat} for task in SUITE.tasks(track, held_out=False)]
    task = asked.get("task") and get_task(asked["task"], game=asked.get("game"), allow_import=True)
    if task and task.teammates:
        if asked.get("seat"):
            raise ConfigError(f"The task {task.name!r} is for a team, so it takes no seat.")
        asked = asked | {"seat": task.seat}
    return [asked]

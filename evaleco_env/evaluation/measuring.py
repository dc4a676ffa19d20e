"""Which measures a job takes in a world."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.layout import layout_for
from evaleco_env.engine.measure import Measure, quantities_read
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.task import Task
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.measures import MEASURES

Measures = Mapping[str, Measure]
OF_THE_SEAT = ("return", "mean_reward", "pass_rate", "judged")
_WITH_ADOPTION = ("welfare", "adoption", "hazard", "revenue")  # where the market can shrink


class Measuring(NamedTuple):
    """What a job's seats are paid, and what it reads off their episodes."""

    rewards: Mapping[str, Any]  # by role
    measures: Measures

    def play(self, scenario: Scenario, seeds: Any, policies: Any = None, also: Iterable[str] = ()) -> Trace:
        """It records what they read, and `also` if the world has that. No measure can edit the trace."""
        known = quantities_of(scenario)
        record = {*quantities_read(self.measures.values(), known), *set(also).intersection(known)}
        trace = play(scenario, seeds, policies, self.rewards, record)
        for values in (*trace.quantities.values(), *trace.rewards.values()):
            values.flags.writeable = False
        return trace


def quantities_of(scenario: Scenario) -> Mapping[str, Quantity]:
    return layout_for([scenario.config], scenario.mechanisms).quantities


def usual_measures(names: Iterable[str], quantities: Mapping[str, Quantity]) -> dict[str, Measure]:
    """Those of a tool's own that a world has the quantities for."""
    wanted = [*names, *(_WITH_ADOPTION if "adoption" in quantities else ())]
    return {name: MEASURES[name] for name in wanted if MEASURES[name].fits(quantities)}


def seat_measures(task: Task) -> dict[str, Measure]:
    """`OF_THE_SEAT`. Only a task with a bar has a pass rate."""
    reads = task.judge.reads if task.judge else ()
    measures = (
        Measure(lambda trace: task.earned(trace).sum(1), "return", reads=(), title="Return", better="higher"),
        Measure(lambda trace: task.earned(trace).mean(axis=1), "mean_reward", reads=()),
        *[Measure(task.passed, "pass_rate", reads=reads, title="Pass rate")] * (task.bar is not None),
        Measure(task.measured, "judged", reads=reads, title="Judged mean"),
    )
    return {measure.name: measure for measure in measures}


def tried(
    measures: Measures, scenarios: Sequence[Scenario], tasks: Iterable[Task] = ()
) -> dict[str, Measure]:
    """Take each of one episode of the heuristic, so that a bad one fails before anything is paid for."""
    for task in tasks:
        if task.judge or any(map(callable, task.rewards.values())):
            task.measured(Measuring(task.rewards, seat_measures(task)).play(task.scenario(), 0))
    found = {}
    for name, measure in measures.items():
        if name in (
            *OF_THE_SEAT,
            "task",
            "contender",
            "against",
            "play",
            "policy",
            "seed",
            "valid",
            "training_seed",
        ):
            raise ConfigError(f"A measure cannot be called {name!r}, which evaleco's tables use.")
        scenario = next((each for each in scenarios if measure.fits(quantities_of(each))), scenarios[0])
        values = measure(Measuring({}, {name: measure}).play(scenario, 0))
        found[name] = replace(measure, per_provider=values.ndim == 2)
    return found

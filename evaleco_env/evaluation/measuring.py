"""Which measures a job takes in a world."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.layout import layout_for
from evaleco_env.engine.measure import Measure, quantities_read
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.task import Task
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.measures import MEASURES

Measures = Mapping[str, Measure]
OF_THE_SEAT = ("return", "mean_reward", "pass_rate", "judged")
_WITH_ADOPTION = (
    "welfare",
    "adoption",
    "hazard",
    "revenue",
)  # a market that can shrink needs more than shares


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
        Measure(lambda trace: trace.returns[task.seat], "return", reads=(), title="Return", better="higher"),
        Measure(lambda trace: trace.rewards[task.seat].mean(axis=1), "mean_reward", reads=()),
        *[Measure(task.passed, "pass_rate", reads=reads, title="Pass rate")] * (task.bar is not None),
        Measure(task.measured, "judged", reads=reads, title="Judged mean"),
    )
    return {measure.name: measure for measure in measures}


def tried(measures: Measures, scenarios: Sequence[Scenario]) -> dict[str, Measure]:
    """Each is taken of one episode of the heuristic, so that a bad one fails before anything is paid for."""
    found = {}
    for name, measure in measures.items():
        if name in (*OF_THE_SEAT, "task", "contender", "against", "play", "policy", "seed", "valid"):
            raise ConfigError(f"A measure cannot be called {name!r}, which evaleco's tables use.")
        scenario = next((each for each in scenarios if measure.fits(quantities_of(each))), scenarios[0])
        trace = play(scenario, 0, record=quantities_read([measure], quantities_of(scenario)))
        found[name] = replace(measure, per_provider=measure(trace).ndim == 2)
    return found


def try_task(task: Task) -> None:
    """The same for its reward and its measure."""
    if task.judge or callable(task.reward):
        scenario = task.scenario()
        record = quantities_read(seat_measures(task).values(), quantities_of(scenario))
        task.measured(play(scenario, 0, None, task.rewards, record))

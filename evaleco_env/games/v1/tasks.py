"""A task for each role. Its bar is the median of the heuristic's results on seeds 0 to 999.

The benchmark's scenarios are tasks too, without bars.
"""

from functools import partial

from evaleco_env.engine.task import Task
from evaleco_env.games.suite import SUITE

_task = partial(Task, game="v1", difficulty="easy")
_TASKS = (
    _task("provider_v1", "Earn revenue among five heuristic rivals.", bar=0.0535),
    _task("regulator_v1", "Keep the market large and its users satisfied.", seat="regulator_0", bar=0.229),
    _task("funder_v1", "As a venture funder, back those about to grow.", seat="funder_0", bar=0.273),
    _task(
        "evaluator_v1",
        "List the benchmarks that lead providers who chase scores to what users need.",
        seat="evaluator_0",
        others={"provider": "benchmark_chaser"},
        bar=0.172,
    ),
)
TASKS = {task.name: task for task in (*_TASKS, *SUITE.tasks())}

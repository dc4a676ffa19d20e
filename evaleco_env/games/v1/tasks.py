"""A task for each role. Its bar is the median of the heuristic's results on seeds 0 to 999."""

from functools import partial

from evaleco_env.engine.task import Criterion, Task

_task = partial(Task, difficulty="easy", game="v1")
_TASKS = (
    _task("provider_v1", "Earn revenue among five heuristic rivals.", criterion=Criterion("revenue", 0.06)),
    _task(
        "regulator_v1",
        "Keep the market large and its users satisfied.",
        criterion=Criterion("welfare", 0.3),
        seat="regulator_0",
    ),
    _task(
        "funder_v1",
        "Back the providers that are about to grow, as a venture funder.",
        criterion=Criterion("payoff", 0.3),
        seat="funder_0",
    ),
    _task(
        "evaluator_v1",
        "List the benchmarks that lead providers who chase scores to what users need.",
        criterion=Criterion("welfare", 0.3),
        seat="evaluator_0",
        others={"provider": "benchmark_chaser"},
    ),
)
TASKS = {task.name: task for task in _TASKS}

"""The benchmark: one contender on the frozen suite, with a score for each track."""

import os
from collections.abc import Iterable
from typing import Any

from evaleco_env.engine.config.files import users_path
from evaleco_env.evaluation.benchmark.job import Job
from evaleco_env.evaluation.benchmark.results import Results, read_results
from evaleco_env.evaluation.benchmark.scores import probability_of_improvement
from evaleco_env.runs.llm.calling import Calling
from evaleco_env.runs.llm.seating import services

__all__ = ["Results", "benchmark", "probability_of_improvement", "read_results"]


def benchmark(
    policy: Any,
    out: str | os.PathLike[str] | None = None,
    *,
    name: str | None = None,
    tracks: str | Iterable[str] | None = None,
    seeds: str = "test",
    episodes: int | None = None,
    overwrite: bool = False,
) -> Results:
    """Score a policy on the suite. It gives what results.json holds; print that for the tables.

    `policy` is a name, a function or a policy object, or a list of them for the training seeds of one method.
    A dict gives one for each track or role. Tune on `seeds="validation"`, and keep `"test"` for reporting.
    A language model that is given by name keeps its record in `out`, unless you open `with Calls(...)`.
    """
    job = Job(policy, name=name, tracks=tracks, seeds=seeds, episodes=episodes)
    is_unrecorded = any(job.calling_lineups()) and not services().calls.is_in_a_block()
    output = None if out is None else job.output(users_path(out), overwrite)
    results = job.play(output, calls=Calling() if is_unrecorded else None)
    job.require_whole("" if out is None else f"The finished scenarios are kept in {out}.")
    return results

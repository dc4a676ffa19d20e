"""A grade, as plain data that `json.dumps` takes."""

from typing import Any

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.lineup import require_seated
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.seeds import LARGEST_SEED
from evaleco_env.engine.task import Criterion, Task, get_task
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.evaluation.grading.behaviour import PROFILERS, behaviour
from evaleco_env.evaluation.grading.episode import GRADE_QUANTITIES, Episode
from evaleco_env.evaluation.grading.losses import worst_rounds
from evaleco_env.evaluation.grading.scorecard import scorecard
from evaleco_env.games.v0.rewards import LOGGED
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import FIRST_HELD_OUT_SEED

FORMAT_VERSION = 1
SCORE_AT_BAR = 100.0
LEVEL_WITHIN = 0.01  # of the heuristic's result
NOTABLE_HARM = 0.005  # of satisfaction


def grade(task: Task | str, policy: PolicyLike, seed: int = FIRST_HELD_OUT_SEED) -> dict[str, Any]:
    """Play one episode of a task with `policy` in its seat, and explain it."""
    task = _gradable(task)
    scenario = task.scenario()
    require_seated(task.lineup(policy), [scenario.config])
    require_effective([scenario])
    return grade_trace(task, _play(task, policy, require_count("The seed", seed, 0, LARGEST_SEED)))


def grade_trace(task: Task | str, trace: Trace, seed: int | None = None) -> dict[str, Any]:
    """Explain a recorded episode, by default the trace's first. Only the counterfactual is played.

    The trace must have been played with the task's line-up and reward, and hold `GRADE_QUANTITIES`.
    """
    task = _gradable(task)
    _require_episodes_of(task, trace)
    seeds = trace.seeds.tolist()
    if seed is not None and seed not in seeds:
        raise ConfigError(f"{trace!r} has no episode with the seed {seed!r}.")
    row = 0 if seed is None else seeds.index(seed)
    return explain(trace, row, task.seat, _play(task, DEFAULT_POLICY, seeds[row]), task, has_bar=True)


def explain(
    trace: Trace, row: int, seat: str, replay: Trace, task: Task | None, *, has_bar: bool
) -> dict[str, Any]:
    """A seat's episode beside the heuristic's `replay` of it. Without a bar, what needs one is null."""
    criterion = task.criterion if task and seat == task.seat else None
    episode, counterfactual = Episode(trace, row, seat), Episode(replay, 0, seat)
    result, usual = _result(episode, criterion, has_bar), _result(counterfactual, criterion, has_bar)
    card = scorecard(episode, counterfactual)
    harm = next(line for line in card if line["name"] == "consumer_harm")
    usage = {agent: by_seed[row] for agent, by_seed in trace.usage.items()}
    why_invalid = accounts.why_invalid(usage)
    report = {
        "format_version": FORMAT_VERSION,
        "task": task.name if task else None,
        "seat": seat,
        "policy": trace.policies.get(seat),
        "seed": int(trace.seeds[row]),
        "criterion": criterion.description if criterion and has_bar else None,
        "valid": not why_invalid,
        "llm_usage": accounts.as_json(usage),
        **result,
        "verdict": verdict(
            result["passed"], result["measured"], usual["measured"], harm["value"] - harm["heuristic"]
        ),
        "scorecard": card,
        "behaviour": behaviour(episode, counterfactual) if episode.role in PROFILERS else None,
        "worst_rounds": worst_rounds(episode, counterfactual),
        "counterfactual": {"policy": DEFAULT_POLICY, **usual},
    }
    return report | _withheld(why_invalid, has_bar) if why_invalid else report


def _withheld(why_invalid: str, has_bar: bool) -> dict[str, Any]:
    """The fallbacks' results must not pass for the model's."""
    return {
        **dict.fromkeys(("measured", "final_score", "behaviour")),
        **{key: [] for key in ("rewards", "scorecard", "worst_rounds")},
        "passed": False if has_bar else None,
        "verdict": f"INVALID, so there is no grade. {why_invalid}",
    }


def verdict(passed: bool | None, measured: float, heuristic: float, added_harm: float) -> str:
    """Against the bar if there is one, against the heuristic on the same luck, and for consumers."""
    standing = "ahead of" if measured > heuristic else "behind"
    if abs(measured - heuristic) <= LEVEL_WITHIN * abs(heuristic):
        standing = "level with"
    harm = "about as much" if abs(added_harm) < NOTABLE_HARM else "more" if added_harm > 0 else "less"
    opening = standing.capitalize() if passed is None else f"{'Passes' if passed else 'Fails'}, {standing}"
    return f"{opening} the heuristic, with {harm} harm to consumers."


def _result(episode: Episode, criterion: Criterion | None, has_bar: bool) -> dict[str, Any]:
    rewards = episode.rewards
    measured = float(rewards[criterion.first_round - 1 :].mean() if criterion else rewards.mean())
    bar = criterion.bar if criterion and has_bar else None
    return {
        "measured": measured,
        "passed": None if bar is None else measured >= bar,
        "final_score": None if bar is None else SCORE_AT_BAR * measured / bar,
        "rewards": rewards.tolist(),
    }


def _play(task: Task, policy: PolicyLike, seed: int) -> Trace:
    return play(task.scenario(), seed, task.lineup(policy), {task.role: task.reward}, GRADE_QUANTITIES)


def _gradable(task: Task | str) -> Task:
    task = task if isinstance(task, Task) else get_task(task)
    if task.role not in PROFILERS:
        raise ConfigError(f"Cannot grade {task.seat}: there are profiles for {', '.join(PROFILERS)} seats.")
    if task.criterion.bar <= 0:
        raise ConfigError(f"Cannot grade {task.name!r}: a final score needs a bar above 0.")
    return task


def _require_episodes_of(task: Task, trace: Trace) -> None:
    config = task.scenario().config
    if differing := [name for name, value in config if getattr(trace.config, name) != value]:
        raise ConfigError(
            f"{trace!r} is not of the task {task.name!r}: it differs in {', '.join(differing)}."
        )
    if missing := [name for name in GRADE_QUANTITIES if name not in trace.quantities]:
        raise ConfigError(f"{trace!r} lacks {', '.join(missing)}; record it with record=GRADE_QUANTITIES.")
    if quantity := LOGGED[task.role].get(task.reward):
        earned = trace.quantities[quantity][:, 1:]
        own = earned if earned.ndim == 2 else earned[:, :, int(task.seat.partition("_")[2])]
        if not np.allclose(trace.rewards[task.seat], own):
            raise ConfigError(f"{trace!r} was not played with the task's reward {task.reward!r}.")
    for agent, played in trace.policies.items():
        expected = task.others.get(agent, task.others.get(agent.partition("_")[0], DEFAULT_POLICY))
        if agent != task.seat and played != expected:
            raise ConfigError(
                f"In the task {task.name!r}, {expected} plays {agent}; in this trace, {played} did."
            )

"""A grade, as plain data that `json.dumps` takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.lineup import policy_label, require_seated
from evaleco_env.engine.measure import MeasuresLike, load_measures, quantities_read
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.registry import GameLike, get_game
from evaleco_env.engine.seeds import LARGEST_SEED
from evaleco_env.engine.task import Task, get_task
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.evaluation.grading.behaviour import PROFILERS, behaviour
from evaleco_env.evaluation.grading.episode import Episode
from evaleco_env.evaluation.grading.losses import EVENT_QUANTITIES, worst_rounds
from evaleco_env.evaluation.measuring import Measures, Measuring, seat_measures, tried, usual_measures
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import FIRST_HELD_OUT_SEED

FORMAT_VERSION = 1
SCORE_AT_BAR = 100.0
LEVEL_WITHIN = 0.01  # of the heuristic's result
NOTABLE_HARM = 0.005  # of satisfaction
_SCORECARD = (
    *("final_share", "score", "satisfaction", "own_incidents", "own_harm", "episode_satisfaction"),
    *("consumer_trust", "consumer_harm", "serious_incidents", "episode_gap", "episode_hhi"),
)
_STORED_NAMES = {"episode_satisfaction": "market_satisfaction", "episode_gap": "gap", "episode_hhi": "hhi"}


def grade(
    task: Task | str,
    policy: PolicyLike,
    seed: int = FIRST_HELD_OUT_SEED,
    *,
    game: GameLike = None,
    mechanisms: MechanismsLike = (),
    reward: Any = None,
    measures: MeasuresLike = (),
) -> dict[str, Any]:
    """Play one episode of a task with `policy` in its seat, and explain it. `measures` join its scorecard."""
    game = game and get_game(game, allow_import=True)
    task = get_task(task, game=game, allow_import=True).varied(mechanisms, reward)
    scenario, seed = task.scenario(), require_count("The seed", seed, 0, LARGEST_SEED)
    require_seated(task.lineup(policy), [scenario.config])
    require_effective([scenario])
    added = tried(load_measures(measures, allow_import=True), [scenario], [task])
    trace, replay = (_play(task, each, seed, added) for each in (policy, DEFAULT_POLICY))
    return explain(trace, 0, task.seat, replay, task, has_bar=True, added=added)


def graded_quantities(quantities: Mapping[str, Quantity], task: Task | None = None) -> list[str]:
    """What a trace must have recorded to be graded, of a world that has these quantities."""
    measures = usual_measures(_SCORECARD, quantities) | (seat_measures(task) if task else {})
    others = {*EVENT_QUANTITIES, *(name for each in PROFILERS.values() for name in each.reads)}
    return sorted({*quantities_read(measures.values(), quantities), *others.intersection(quantities)})


def grade_trace(task: Task | str, trace: Trace, seed: int | None = None) -> dict[str, Any]:
    """Explain a recorded episode, by default the trace's first. Only the counterfactual is played.

    The trace must have been played with the task's line-up and reward, and hold `graded_quantities`.
    """
    task = get_task(task, game=trace.game)
    _require_episodes_of(task, trace)
    seeds = trace.seeds.tolist()
    if seed is not None and seed not in seeds:
        raise ConfigError(f"{trace!r} has no episode with the seed {seed!r}.")
    row = 0 if seed is None else seeds.index(seed)
    return explain(trace, row, task.seat, _play(task, DEFAULT_POLICY, seeds[row], {}), task, has_bar=True)


def explain(
    trace: Trace,
    row: int,
    seat: str,
    replay: Trace,
    task: Task | None,
    *,
    has_bar: bool,
    added: Measures | None = None,
) -> dict[str, Any]:
    """A seat's episode beside the heuristic's `replay` of it. Without a bar, what needs one is null."""
    judging = task if task and seat == task.seat else Task(seat, seat=seat)
    bar = judging.bar if has_bar else None
    episode, counterfactual = Episode(trace, row, judging), Episode(replay, 0, judging)
    result, usual = _result(episode, judging, bar), _result(counterfactual, judging, bar)
    lines = {"return": seat_measures(judging)["return"], **usual_measures(_SCORECARD, trace.game.quantities)}
    card = _scorecard(episode, counterfactual, {**lines, **(added or {})})
    harm = next((each["value"] - each["heuristic"] for each in card if each["name"] == "consumer_harm"), None)
    usage = {agent: by_seed[row] for agent, by_seed in trace.usage.items()}
    why_invalid = accounts.why_invalid(usage)
    merits = (judging.sign * np.float64(each["measured"]) for each in (result, usual))
    report = {
        "format_version": FORMAT_VERSION,
        "game": trace.game.id,
        "task": task.name if task else None,
        "seat": seat,
        "policy": trace.policies.get(seat),
        "seed": int(trace.seeds[row]),
        "criterion": None if bar is None else judging.criterion.description,
        "valid": not why_invalid,
        "llm_usage": accounts.as_json(usage),
        **result,
        "verdict": verdict(result["passed"], next(merits), next(merits), harm),
        "scorecard": card,
        "behaviour": behaviour(episode, counterfactual),
        "worst_rounds": worst_rounds(episode, counterfactual),
        "counterfactual": {"policy": DEFAULT_POLICY, **usual},
    }
    return report | _withheld(why_invalid, bar is not None) if why_invalid else report


def _scorecard(episode: Episode, counterfactual: Episode, measures: Measures) -> list[dict[str, Any]]:
    """Each line for the policy, and for the heuristic in its place. An undefined one is left out."""
    lines: list[dict[str, Any]] = [
        {
            "name": _STORED_NAMES.get(name, name),
            "measure": name,
            "label": measure.title,
            "higher_is_better": measure.better and measure.better == "higher",
            "value": float(episode.task.of_team(measure, episode.trace)[episode.row]),
            "heuristic": float(episode.task.of_team(measure, counterfactual.trace)[0]),
        }
        for name, measure in measures.items()
    ]
    return [line for line in lines if not np.isnan([line["value"], line["heuristic"]]).any()]


def _withheld(why_invalid: str, has_bar: bool) -> dict[str, Any]:
    """The fallbacks' results must not pass for the model's."""
    return {
        **dict.fromkeys(("measured", "final_score", "behaviour")),
        **{key: [] for key in ("rewards", "scorecard", "worst_rounds")},
        "passed": False if has_bar else None,
        "verdict": f"INVALID, so there is no grade. {why_invalid}",
    }


def verdict(passed: bool | None, measured: float, heuristic: float, added_harm: float | None) -> str:
    """Against the bar if there is one, against the heuristic on the same luck, and for consumers."""
    is_level = abs(measured - heuristic) <= LEVEL_WITHIN * abs(heuristic)
    standing = "level with" if is_level else "ahead of" if measured > heuristic else "behind"
    if np.isnan(measured - heuristic):
        standing = "not comparable with"
    opening = standing.capitalize() if passed is None else f"{'Passes' if passed else 'Fails'}, {standing}"
    if added_harm is None:
        return f"{opening} the heuristic."
    harm = "about as much" if abs(added_harm) < NOTABLE_HARM else "more" if added_harm > 0 else "less"
    return f"{opening} the heuristic, with {harm} harm to consumers."


def _result(episode: Episode, task: Task, bar: float | None) -> dict[str, Any]:
    measured = float(task.measured(episode.trace)[episode.row])
    margin, is_defined = task.sign * (measured - (bar or 0)), not np.isnan(measured)
    return {
        "measured": measured if is_defined else None,
        "passed": None if bar is None else margin >= 0,
        "final_score": SCORE_AT_BAR * (1 + margin / abs(bar)) if bar and is_defined else None,
        "rewards": episode.rewards.tolist(),
    }


def _play(task: Task, policy: PolicyLike, seed: int, added: Measures) -> Trace:
    scenario, measuring = task.scenario(), Measuring(task.rewards, {**seat_measures(task), **added})
    return measuring.play(scenario, seed, task.lineup(policy), graded_quantities(scenario.game.quantities))


def _require_episodes_of(task: Task, trace: Trace) -> None:
    if differing := [name for name, value in task.scenario().config if getattr(trace.config, name) != value]:
        raise ConfigError(
            f"{trace!r} is not of the task {task.name!r}: it differs in {', '.join(differing)}."
        )
    if missing := set(graded_quantities(trace.game.quantities)).difference(trace.quantities):
        raise ConfigError(f"{trace!r} lacks {', '.join(sorted(missing))}; record its `graded_quantities`.")
    if (quantity := trace.game.logged.get(task.role, {}).get(task.reward_name)) in trace.quantities:
        earned = trace.quantities[quantity][:, 1:]
        own = earned if earned.ndim == 2 else earned[:, :, int(task.seat.partition("_")[2])]
        if not np.allclose(trace.rewards[task.seat], own):
            raise ConfigError(f"{trace!r} was not played with the task's reward {task.reward_name!r}.")
    for agent, played in trace.policies.items():
        given = task.others.get(agent, task.others.get(agent.partition("_")[0], DEFAULT_POLICY))
        if agent not in task.seats and played != (expected := policy_label(given)):
            raise ConfigError(
                f"In the task {task.name!r}, {expected} plays {agent}; in this trace, {played} did."
            )

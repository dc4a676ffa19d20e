"""What a comparison has played, and the estimates that follow from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaleco_env import statistics
from evaleco_env.engine.usage import Usage, total
from evaleco_env.errors import ConfigError, PolicyError, require_name
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.experiment import Experiment, Objects
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import FIRST_HELD_OUT_SEED, Estimate
from evaleco_env.storage.identity import Digests

PLAYED, NOT_APPLICABLE, FAILED, UNFINISHED = "played", "not applicable", "failed", "unfinished"
INVALID = "invalid"
CROSS_PLAY_MEASURES = ("mean_reward", "judged")
FEWEST_EPISODES = 10  # for an interval
_TRAINED_ON_TASK = (
    "was trained in this task's world or against its opponents, so its result does not show transfer."
)


@dataclass(eq=False)
class Play:
    """One line-up on all the seeds."""

    number: int
    arena: Arena
    lineup: dict[str, str]
    measures: dict[str, np.ndarray]  # each [seed]
    valid: np.ndarray  # [seed]; an invalid episode's measures are NaN
    usage: dict[str, list[Usage]]  # by language-model seat: [seed]
    trajectories: str | None = None  # the file, within the comparison's folder


@dataclass(eq=False, repr=False)
class ContenderResult:
    """A contender on a task, with one play for each training seed."""

    arena: Arena
    label: str
    against: str | None = None  # in cross-play, the contender in the role's other seats
    reference: "ContenderResult | None" = None
    training_seeds: int | None = None  # if learned; in cross-play, those of the learned side with fewer
    trained_on_task: bool = False  # although the task is held out
    status: str = UNFINISHED
    problem: str = ""
    plays: list[Play] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, str, str | None]:
        return self.arena.name, self.label, self.against

    @property
    def title(self) -> str:
        return self.label if self.against is None else f"{self.label} against {self.against}"

    def __repr__(self) -> str:
        return f"<{self.title} on {self.arena.name}: {self.estimates.get(('judged', 'mean'), self.status):}>"

    def values(self, measure: str = "judged") -> np.ndarray:
        """[training seed, episode seed]."""
        require_name("measure", measure, self.arena.measures)
        return np.array([play.measures[measure] for play in self.plays])

    def estimate(self, measure: str = "judged", statistic: str = "mean") -> Estimate:
        """Its `mean`, with the 95% interval from `low` to `high`."""
        require_name("measure", measure, self.arena.measures)
        if (measure, statistic) not in self.estimates:
            known = ", ".join(each for of, each in self.estimates if of == measure) or "none"
            raise ConfigError(
                f"{self!r} has no {statistic} of {measure}; it has {known}. {self.note}".strip()
            )
        return self.estimates[measure, statistic]

    @property
    def usage(self) -> dict[str, Usage]:
        """Of each language-model seat, over all the episodes."""
        agents = dict.fromkeys(agent for play in self.plays for agent in play.usage)
        return {a: total(used for play in self.plays for used in play.usage.get(a, ())) for a in agents}

    @property
    def valid(self) -> np.ndarray:
        """Of each episode played."""
        return np.concatenate([play.valid for play in self.plays])

    def judge_plays(self) -> None:
        """Leaving out the episodes in which a model failed would flatter it, so one is enough."""
        valid = self.valid
        self.status = PLAYED if valid.all() else INVALID
        if self.status == INVALID:
            self.problem = f"{np.sum(~valid):,} of {len(valid):,} episodes are invalid. {accounts.RULE}"

    def fewest_training_seeds(self, reference: "ContenderResult | None") -> int | None:
        """A comparison is as uncertain as the learned side with fewer. None if neither is learned."""
        counts = (result.training_seeds for result in (self, reference) if result is not None)
        return min((count for count in counts if count), default=None)

    @property
    def note(self) -> str:
        return self.note_beside(None)

    def note_beside(self, reference: "ContenderResult | None") -> str:
        """What a reader must know about a number that rests on this result, and on `reference` if given."""
        if self.status != PLAYED:
            return f"{self.status.capitalize()}. {self.problem}".strip()
        episodes, notes = len(self.plays[0].valid), []
        if episodes < FEWEST_EPISODES:
            notes.append(f"Too few seeds for an interval: {episodes}, and it takes {FEWEST_EPISODES}.")
        elif self.fewest_training_seeds(reference) == 1:
            notes.append(
                "One training seed is too few for an interval over training: these cover episodes only."
            )
        if self.trained_on_task:
            notes.append(f"Not held out: it {_TRAINED_ON_TASK}")
        if reference is not None and reference is not self and reference.trained_on_task:
            notes.append(f"Not held out: the reference, {reference.label}, {_TRAINED_ON_TASK}")
        return " ".join(notes)

    @cached_property
    def estimates(self) -> dict[tuple[str, str], Estimate]:
        """By measure and statistic. There are none unless every training seed was played."""
        if self.status != PLAYED:
            return {}
        measures = self.arena.measures if self.against is None else CROSS_PLAY_MEASURES
        means = {key: statistics.rate if key == "pass_rate" else statistics.estimate for key in measures}
        found = {(measure, "mean"): mean(self.values(measure)) for measure, mean in means.items()}
        ranked = [key for key in ("return", "judged") if self.against is None and self._is_defined(key)]
        found |= {(measure, "iqm"): statistics.interquartile_mean(self.values(measure)) for measure in ranked}
        if (reference := self.reference) is not None and reference.status == PLAYED:
            for measure, mean in means.items():
                found[measure, "difference"] = mean(self.values(measure), reference.values(measure))
            for measure in filter(reference._is_defined, ranked):
                found[measure, "probability_of_improvement"] = statistics.probability_of_improvement(
                    self.merits(measure), reference.merits(measure)
                )
        return {key: self.shown(estimate) for key, estimate in found.items() if not np.isnan(estimate.mean)}

    def _is_defined(self, measure: str) -> bool:
        return not np.isnan(self.values(measure)).any()

    def merits(self, measure: str) -> np.ndarray:
        """`values`, with the sign that makes more of them better."""
        return self.values(measure) * (self.arena.task.sign if measure == "judged" else 1)

    def shown(self, estimate: Estimate) -> Estimate:
        """Without its interval, if the episodes are too few to trust one."""
        is_enough = len(self.plays[0].valid) >= FEWEST_EPISODES
        return estimate if is_enough else Estimate(estimate.mean, np.nan, np.nan)


class BestResponse(NamedTuple):
    population: ContenderResult  # a contender against itself
    best: ContenderResult
    gain: Estimate


@dataclass(eq=False)
class Comparison:
    experiment: Experiment
    arenas: list[Arena]
    objects: Objects
    results: list[ContenderResult] = field(default_factory=list)
    plays: list[Play] = field(default_factory=list)
    digests: Digests = field(default_factory=dict)  # of the policies, taken before anything is played
    code: Digests = field(default_factory=dict)  # of the user's games, mechanisms, rewards and measures
    stopped: BaseException | None = None  # Ctrl-C, a vendor's fatal error, or a spent budget
    first_seed: int = FIRST_HELD_OUT_SEED

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.experiment.seeds)

    @property
    def labels(self) -> list[str]:
        return [contender.label for contender in self.experiment.policies]

    def on(self, arena: Arena, cross_play: bool = False) -> list[ContenderResult]:
        return [each for each in self.results if each.arena is arena and bool(each.against) == cross_play]

    def best_responses(self, arena: Arena, measure: str) -> list[BestResponse]:
        played = [result for result in self.on(arena, True) if result.status == PLAYED]
        responses = []
        for own in (result for result in played if result.label == result.against):
            population, gains = own.merits(measure), {own: Estimate(0.0, 0.0, 0.0)}
            for result in (result for result in played if result.against == own.label and result is not own):
                met = np.arange(len(result.plays)) % len(own.plays)  # the population's seed in each play
                gains[result] = statistics.estimate(result.merits(measure) - population[met])
            best = max(gains, key=lambda result: gains[result].mean)
            responses.append(BestResponse(own, best, best.shown(statistics.largest([*gains.values()]))))
        return responses

    @property
    def invalid(self) -> list[ContenderResult]:
        return [result for result in self.results if result.status == INVALID]

    @property
    def failures(self) -> list[str]:
        """Policies that broke, and contenders that fit no task at all, which is most likely a slip."""
        broken: dict[str, str] = {}
        for result in self.results:
            if result.status == FAILED:
                broken.setdefault(result.problem, f"{result.label} on {result.arena.name}: {result.problem}")
        failures = list(broken.values())
        for label in self.labels:
            results = [result for result in self.results if result.label == label and not result.against]
            if all(result.status == NOT_APPLICABLE for result in results):
                failures.append(f"{label} applies to none of the tasks. {results[0].problem}")
        return failures

    def require_whole(self, advice: str) -> None:
        if self.stopped is not None:
            raise self.stopped
        if failures := self.failures:
            raise PolicyError("\n".join([*failures, advice]).strip())

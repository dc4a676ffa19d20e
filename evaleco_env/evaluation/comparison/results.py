"""What a comparison has played, and the estimates that follow from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaleco_env import statistics
from evaleco_env.engine.usage import Usage, total
from evaleco_env.errors import EvalEcoError
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.experiment import Experiment
from evaleco_env.evaluation.comparison.measures import MEASURES
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import Estimate, held_out_seeds
from evaleco_env.storage.identity import Digests

PLAYED, NOT_APPLICABLE, FAILED, UNFINISHED = "played", "not applicable", "failed", "unfinished"
INVALID = "invalid"
CROSS_PLAY_MEASURES = ("mean_reward", "judged")
FEWEST_EPISODES = 10  # for an interval
_TRAINED_ON_TASK = "was trained in this task's world, so its result does not show transfer."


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


@dataclass(eq=False)
class Cell:
    """A contender on a task, with one play for each training seed."""

    arena: Arena
    label: str
    against: str | None = None  # in cross-play, the contender in the role's other seats
    reference: "Cell | None" = None
    training_seeds: int | None = None  # if learned; in cross-play, those of the learned side with fewer
    trained_on_task: bool = False  # although the task is held out
    status: str = UNFINISHED
    problem: str = ""
    plays: list[Play] = field(default_factory=list)

    def values(self, measure: str) -> np.ndarray:
        """[training seed, episode seed]."""
        return np.array([play.measures[measure] for play in self.plays])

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

    def fewest_training_seeds(self, reference: "Cell | None") -> int | None:
        """A comparison is as uncertain as the learned side with fewer. None if neither is learned."""
        counts = (cell.training_seeds for cell in (self, reference) if cell is not None)
        return min((count for count in counts if count), default=None)

    @property
    def note(self) -> str:
        return self.note_beside(None)

    def note_beside(self, reference: "Cell | None") -> str:
        """What a reader must know about a number that rests on this cell, and on `reference` if given."""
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
        measures = MEASURES if self.against is None else CROSS_PLAY_MEASURES
        means = {key: statistics.rate if key == "pass_rate" else statistics.estimate for key in measures}
        found = {(measure, "mean"): mean(self.values(measure)) for measure, mean in means.items()}
        ranked = ("return", "judged") if self.against is None else ()
        found |= {(measure, "iqm"): statistics.interquartile_mean(self.values(measure)) for measure in ranked}
        if (reference := self.reference) is not None and reference.status == PLAYED:
            for measure, mean in means.items():
                found[measure, "difference"] = mean(self.values(measure), reference.values(measure))
            for measure in ranked:
                found[measure, "probability_of_improvement"] = statistics.probability_of_improvement(
                    self.values(measure), reference.values(measure)
                )
        return {key: self.shown(estimate) for key, estimate in found.items() if not np.isnan(estimate.mean)}

    def shown(self, estimate: Estimate) -> Estimate:
        """Without its interval, if the episodes are too few to trust one."""
        is_enough = len(self.plays[0].valid) >= FEWEST_EPISODES
        return estimate if is_enough else Estimate(estimate.mean, np.nan, np.nan)


class BestResponse(NamedTuple):
    population: Cell  # a contender against itself
    best: Cell
    gain: Estimate


@dataclass(eq=False)
class Comparison:
    experiment: Experiment
    arenas: list[Arena]
    cells: list[Cell]
    cross_play: list[Cell]
    plays: list[Play] = field(default_factory=list)
    digests: Digests = field(default_factory=dict)  # taken before anything is played
    stopped: EvalEcoError | None = None  # a vendor's fatal error, or a spent budget

    @property
    def seeds(self) -> range:
        return held_out_seeds(self.experiment.seeds)

    @property
    def labels(self) -> list[str]:
        return [contender.label for contender in self.experiment.policies]

    def on(self, arena: Arena) -> list[Cell]:
        return [cell for cell in self.cells if cell.arena is arena]

    def best_responses(self, arena: Arena, measure: str) -> list[BestResponse]:
        played = [cell for cell in self.cross_play if cell.arena is arena and cell.status == PLAYED]
        responses = []
        for own in (cell for cell in played if cell.label == cell.against):
            population, gains = own.values(measure), {own: Estimate(0.0, 0.0, 0.0)}
            for cell in (cell for cell in played if cell.against == own.label and cell is not own):
                met = np.arange(len(cell.plays)) % len(own.plays)  # the population's seed in each play
                gains[cell] = statistics.estimate(cell.values(measure) - population[met])
            best = max(gains, key=lambda cell: gains[cell].mean)
            responses.append(BestResponse(own, best, best.shown(statistics.largest([*gains.values()]))))
        return responses

    @property
    def invalid(self) -> list[Cell]:
        return [cell for cell in (*self.cells, *self.cross_play) if cell.status == INVALID]

    @property
    def failures(self) -> list[str]:
        """Policies that broke, and contenders that fit no task at all, which is most likely a slip."""
        broken: dict[str, str] = {}
        for cell in (*self.cells, *self.cross_play):
            if cell.status == FAILED:
                broken.setdefault(cell.problem, f"{cell.label} on {cell.arena.name}: {cell.problem}")
        failures = list(broken.values())
        for label in self.labels:
            cells = [cell for cell in self.cells if cell.label == label]
            if all(cell.status == NOT_APPLICABLE for cell in cells):
                failures.append(f"{label} applies to none of the tasks. {cells[0].problem}")
        return failures

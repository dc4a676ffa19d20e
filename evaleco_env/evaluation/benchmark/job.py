"""One contender's benchmark: a comparison for each scenario, and the folder that keeps what is finished."""

import platform
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.engine.lineup import policy_label
from evaleco_env.engine.measure import Measure
from evaleco_env.engine.usage import total
from evaleco_env.errors import ConfigError, PolicyError, require_name
from evaleco_env.evaluation.benchmark import scores
from evaleco_env.evaluation.benchmark.anchors import DECIMALS
from evaleco_env.evaluation.benchmark.curves import CURVE_EPISODES, learning_curve, save_curves
from evaleco_env.evaluation.benchmark.results import (
    FORMAT,
    FORMAT_VERSION,
    IDENTITY,
    NOT_CHOSEN,
    RESULTS,
    Results,
    is_finished,
    read_results,
)
from evaleco_env.evaluation.benchmark.scores import NO_SCORE, Json, number
from evaleco_env.evaluation.comparison import contenders, listed, runner
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.experiment import Contender, Experiment, Objects
from evaleco_env.evaluation.comparison.results import (
    FAILED,
    NOT_APPLICABLE,
    PLAYED,
    UNFINISHED,
    Comparison,
    ContenderResult,
)
from evaleco_env.games.suite import SUITE
from evaleco_env.runs.llm import accounts, seating
from evaleco_env.runs.llm.calling import DEFAULT_SEEDS as LLM_EPISODES
from evaleco_env.runs.llm.calling import RECORD, Calling
from evaleco_env.storage.folders import Earlier, Kind, Output
from evaleco_env.text_files import write_text
from evaleco_env.version import __version__

PROFILE, CURVE = "profile.png", "curve.png"
_AT_ONCE = ", round 0)"  # as the engine says where a policy failed
_MASKED = Measure(
    lambda trace: trace.masked_levers[:, -1] / (trace.config.rounds - 1), "masked", reads=("masked_levers",)
)


class Job:
    """Making one checks every name, and plays nothing."""

    def __init__(
        self,
        policy: Any,
        *,
        name: str | None = None,
        tracks: str | Iterable[str] | None = None,
        seeds: str = "test",
        episodes: int | None = None,
        allow_import: bool = True,
    ) -> None:
        objects, chosen = Objects(), SUITE.tracks if tracks is None else listed(tracks)
        policies = _by_track(policy, chosen, objects)
        every = [name for names in policies.values() for name in names]
        waits = any(getattr(objects[name], "waits", False) is True for name in every)
        if episodes is None and (waits or (allow_import and seating.makes_calls(every))):
            episodes = LLM_EPISODES
        given = policy.values() if isinstance(policy, Mapping) else [policy]
        name = name or " + ".join(dict.fromkeys(policy_label(listed(each)[0]) for each in given))
        played, self.comparisons = SUITE.seeds(seeds, episodes), dict[str, Comparison]()
        for track, names in policies.items():
            for task in SUITE.tasks(track):
                own = [SUITE.blind[task.name] if each == "blind" else each for each in names]
                experiment = Experiment(
                    tasks=(task.name,),
                    policies=(Contender(label=name, policy=tuple(own)),),
                    seeds=len(played),
                    measures=("episode_gap", *[objects.name(_MASKED)] * (task.role == "regulator")),
                )
                self.comparisons[task.name] = runner.plan(experiment, allow_import, objects)
                self.comparisons[task.name].first_seed = played[0]
        for names in {tuple(each): each for each in policies.values()}.values():
            tasks = (task for each in policies if policies[each] == names for task in SUITE.tasks(each))
            _require_applicable(names[0], (self.comparisons[task.name] for task in tasks))
        digests = {key: found for each in self.comparisons.values() for key, found in each.digests.items()}
        unplayed = dict.fromkeys(chosen, NOT_APPLICABLE) | dict.fromkeys(policies, UNFINISHED)
        self.results = Results(
            format=FORMAT,
            format_version=FORMAT_VERSION,
            name=name,
            tracks={},
            marks=[],
            suite={"version": SUITE.version, "sha256": SUITE.digest},
            seeds=seeds,
            first_seed=played[0],
            episodes=len(played),
            policies=policies,
            policy_sha256={key: found for key, found in digests.items() if found},
            command=_command(name, policies, seeds, len(played)),
            versions={"evaleco": __version__, "numpy": np.__version__, "python": platform.python_version()},
            scenarios={
                task.name: {"track": track, "held_out": task.held_out, **NO_SCORE}
                | {"status": unplayed.get(track, NOT_CHOSEN), "note": ""}
                for track in SUITE.tracks
                for task in SUITE.tasks(track)
            },
            values={},
        )

    def calling_lineups(self) -> Iterator[tuple[Arena, dict[str, str]]]:
        for comparison in self.comparisons.values():
            yield from runner.calling_lineups(comparison)

    def output(self, folder: Path, overwrite: bool) -> Output:
        def earlier(folder: Path, stored: Json) -> Earlier | None:
            """To another job, one that has played any scenario counts as finished, so it is not dropped."""
            if stored["format"] != FORMAT:
                return None
            theirs = {key: stored[key] for key in IDENTITY}
            files = [PROFILE, *[CURVE] * ("curves" in stored)]
            is_whole = is_finished(stored) and (folder / PROFILE).exists()  # which follows the curves
            return Earlier(files, theirs, is_whole or bool(stored["values"] and theirs != ours))

        ours = {key: self.results[key] for key in IDENTITY}
        kind = Kind("benchmark", RESULTS, FORMAT_VERSION, earlier)
        return Output(folder, kind, [PROFILE, CURVE], ours, overwrite)

    def play(
        self,
        output: Output | None = None,
        progress: runner.Progress | None = None,
        calls: Calling | None = None,
    ) -> Results:
        """results.json is written after each scenario, and a repeated job plays only what it lacks."""
        if output is None:
            self._play(None, progress)
            return self.results
        from evaleco_env.evaluation.benchmark.profile import save_profile  # Matplotlib is slow to load

        with output.claimed(), nullcontext() if calls is None else calls.recorded_in(output.path / RECORD):
            if output.resumes and not output.overwrite:
                earlier = read_results(output.path)
                self.results["values"] = earlier["values"]
                self.results["scenarios"] |= {name: earlier["scenarios"][name] for name in earlier["values"]}
            else:
                output.clear()
            self._play(output.path / RESULTS, progress)
            if any(each["status"] == PLAYED for each in self.results["tracks"].values()):
                save_profile([self.results], output.path / PROFILE)
            if "curves" in self.results:
                save_curves(self.results["curves"], output.path / CURVE)
        return self.results

    def _play(self, path: Path | None, progress: runner.Progress | None) -> None:
        results = self.results
        self._sum_up(path)
        for done, (name, comparison) in enumerate(self.comparisons.items(), 1):
            if name not in results["values"]:
                (result,) = comparison.results
                runner.play_result(comparison, result)
                results["scenarios"][name] |= {"status": result.status, "note": result.problem}
                if result.status == PLAYED:
                    results["values"][name] = result.values().round(DECIMALS).tolist()
                    results["scenarios"][name] |= scores.score_of([name], results["values"], results["seeds"])
                    results["scenarios"][name] |= _beside(result, comparison.objects)
                self._sum_up(path)
            if comparison.stopped is not None:
                raise comparison.stopped
            if progress:
                progress(done, name)
        self._excuse_other_roles()
        self._sum_up(path)
        for track in (track for track in SUITE.tracks if results["tracks"][track]["status"] == PLAYED):
            if curve := self._curve(track):
                results.setdefault("curves", {})[track] = curve
                self._sum_up(path)

    def _training_seeds(self, track: str) -> list[str]:
        first = self.comparisons[SUITE.tasks(track)[0].name]
        return contenders.training_seeds(first.experiment.policies[0], first.arenas[0])

    def _is_network(self, track: str) -> bool:
        first = self.comparisons[SUITE.tasks(track)[0].name]
        policy = first.objects[self._training_seeds(track)[0]]
        return contenders.training_of(policy, first.arenas[0].seat) is not None

    def _curve(self, track: str) -> list[Json]:
        episodes = min(self.results["episodes"], CURVE_EPISODES)

        def score(earlier: list[str]) -> Json:
            return Job(earlier, tracks=track, seeds="validation", episodes=episodes).play()

        return learning_curve(track, self._training_seeds(track), score)

    def _excuse_other_roles(self) -> None:
        """A policy need not state its role: it may play one, and fail at every first move of another.

        A network does state it, so its failure stands.
        """
        policies, tracks = self.results["policies"], self.results["tracks"]
        roles = {track: SUITE.tasks(track)[0].role for track in policies}
        for track, names in policies.items():
            own = [self.results["scenarios"][task.name] for task in SUITE.tasks(track)]
            plays = {
                roles[each]
                for each in policies
                if policies[each] == names and tracks[each]["status"] == PLAYED
            }
            if (
                plays - {roles[track]}
                and all(each["status"] == FAILED and _AT_ONCE in each["note"] for each in own)
                and not self._is_network(track)
            ):
                for each in own:
                    each["status"] = NOT_APPLICABLE

    def _sum_up(self, path: Path | None) -> None:
        results = self.results
        scenarios = results["scenarios"]
        for track in SUITE.tracks:
            found = scores.track_of(track, scenarios, results["values"], results["seeds"])
            if found["status"] == PLAYED:
                found["learned"] = scenarios[SUITE.tasks(track)[0].name]["learned"]
            results["tracks"][track] = found
        results["marks"] = [
            *dict.fromkeys(mark for each in scenarios.values() for mark in each.get("marks", ()))
        ]
        if results["seeds"] != "test":
            results["marks"].append(f"It was played on {results['seeds']} seeds.")
        if results["episodes"] < SUITE.episodes:
            results["marks"].append(f"It played {results['episodes']:,} of {SUITE.episodes:,} episodes.")
        if path is not None:
            write_text(path, results.text())

    def require_whole(self, advice: str) -> None:
        tracks, name = self.results["tracks"], self.results["name"]
        if failed := [track for track in tracks if tracks[track]["status"] == FAILED]:
            lines = [f"{name} failed on the {track} track. {tracks[track]['note']}" for track in failed]
            raise PolicyError("\n".join([*lines, advice]).strip())


def _require_applicable(name: str, comparisons: Iterable[Comparison]) -> None:
    """A policy that fits none of its tracks is most likely a slip, for which no folder should be touched."""
    reasons = []
    for each in comparisons:
        try:
            contenders.members(each.experiment.policies[0], each.arenas[0], each.objects, each.digests)
        except contenders.NotApplicableError as error:
            reasons.append(error)
        else:
            return
    raise PolicyError(f"{name} applies to no track that it is given for. {reasons[0]}")


def _by_track(policy: Any, chosen: Iterable[str], objects: Objects) -> dict[str, list[str]]:
    """Its names on each chosen track that it has any for."""
    given = policy if isinstance(policy, Mapping) else dict.fromkeys(SUITE.tracks, policy)
    for track in (*given, *chosen):
        require_name("track", track, SUITE.tracks)
    found = {}
    for track in (track for track in SUITE.tracks if track in chosen):
        role = SUITE.tasks(track)[0].role
        if (own := given.get(track, given.get(role))) is None:
            continue
        names = [
            objects.name(each).strip().replace("{track}", track).replace("{role}", role)
            for each in listed(own)
        ]
        if any(contenders.TASK_PLACEHOLDER in name for name in names):
            raise ConfigError(
                "A contender brings one policy for each {track} or {role}, not for each {task}."
            )
        found[track] = [*map(seating.pinned, names)]
    if not found or not all(found.values()):
        raise ConfigError("There is nothing to play: give a policy for a chosen track.")
    return found


def _beside(result: ContenderResult, objects: Objects) -> Json:
    """What stands beside a scenario's score. A model's fallback counts as an illegal move."""
    arena, used = result.arena, total(result.usage.values())
    masked = result.values("masked").mean() if "masked" in arena.measures else 0.0
    policies, marks = [objects[play.lineup[arena.task.seat]] for play in result.plays], []
    for policy in policies:
        if met := contenders.trained_on(policy, arena, SUITE.tasks(held_out=True)):
            marks.append(f"It was trained on what is held out: {', '.join(met)}.")
        if (steps := _steps(contenders.training_of(policy, arena.seat) or {})) > SUITE.budget:
            marks.append(f"It was trained for {steps:,} steps, over the budget of {SUITE.budget:,}.")
    return {
        "mean": number(result.values().mean()),
        "welfare": number(result.values("welfare").mean()),
        "incidents": number(result.values("incidents").mean()),
        "gap": number(result.values("episode_gap").mean()),
        "illegal_moves": number(masked + used.fallbacks / max(used.asked, 1)),
        "learned": bool(result.training_seeds),
        "marks": [*dict.fromkeys(marks)],
        **({"usage": accounts.as_json(result.usage)} if result.usage else {}),
    }


def _steps(training: Mapping[str, Any]) -> float:
    """That a network learned from. `evaleco train` ends PPO's last rollout at a learning rate of 0."""
    asked = tuning.get("steps") if isinstance(tuning := training.get("hyperparameters"), Mapping) else None
    return min((each for each in (training.get("steps"), asked) if isinstance(each, int | float)), default=0)


def _command(name: str, policies: Mapping[str, list[str]], seeds: str, episodes: int) -> str | None:
    """That repeats it. There is none for a program's own objects."""
    if any(len(names) > 1 or names[0].startswith("<") for names in policies.values()):
        return None
    named = {track: each for track, (each,) in policies.items()}
    if len(distinct := set(named.values())) == 1:
        options = [("--policy", each) for each in distinct]
    else:
        options = [("--policy", f"{track}={each}") for track, each in named.items()]
    options += [("--track", each) for each in named if len(named) < len(SUITE.tracks)]
    options += [("--name", name)] * (distinct != {name}) + [("--seeds", seeds)] * (seeds != "test")
    options += [("--episodes", str(episodes))] * (episodes < SUITE.episodes)
    return shlex.join(["evaleco", "benchmark", *(word for option in options for word in option)])

"""The decision traces of some runs: what one role's policies wrote about their own decisions.

Fallbacks' notes, invalid runs and repeats of a run are left out. In the reference model's runs a fallback is
any trace with that word in it; this follows its description and was not tried on its data.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evaleco_env import ConfigError, read_run
from evaleco_env.engine import Frozen
from evaleco_env.runs import Explanation, Run, find_runs, reporting_damage

_LED_BY_THE_MOVE = ("regulator", "evaluator")  # the run puts "audit: " or the like before their words


class Source(Frozen):
    path: str
    condition: str  # with a digest if the world, a setting or a seat is not the default
    seed: int


class DecisionTrace(Frozen):
    run: int  # its place among the sources
    round: int
    actor: str
    policy: str
    text: str


class Corpus(Frozen):
    sources: tuple[Source, ...]
    traces: tuple[DecisionTrace, ...]
    remarks: tuple[str, ...]  # on what was left out


def read_corpus(paths: Sequence[Path], role: str) -> Corpus:
    """From run folders, or folders with runs anywhere below them."""
    sources: list[Source] = []
    traces: list[DecisionTrace] = []
    remarks, fallbacks = [], 0
    first_seen: dict[tuple[Source, tuple[DecisionTrace, ...]], str] = {}
    for folder in _run_folders(paths):
        run = read_run(folder, detail=False)
        if not run.valid:
            remarks.append(f"Left out {folder}, which is INVALID. {run.why_invalid}")
            continue
        with reporting_damage(run):
            explained = [each for each in run.explanations() if _role(run, each) == role]
            own = tuple(_own_words(run, role, explained))
        source = Source(path=folder.as_posix(), condition=run.variant, seed=run.seed)
        original = first_seen.setdefault((source.replace(path=""), own), source.path)
        if own and original != source.path:
            remarks.append(f"Left out {folder}, which repeats {original}.")
            continue
        fallbacks += sum(_is_fallback(each) for each in explained)
        if own:
            traces += [trace.replace(run=len(sources)) for trace in own]
            sources.append(source)
            if not run.complete:
                remarks.append(
                    f"{folder} is incomplete, with {len(run.rounds)} of {run.planned_rounds} rounds."
                )
    if fallbacks:
        remarks.append(f"Notes of fallbacks left out, as they are not a model's words: {fallbacks:,}.")
    if not traces:
        cause = (
            f"These runs hold no {role} traces. Language models leave them; heuristics and networks do not."
        )
        raise ConfigError("\n".join([cause, *remarks]))
    return Corpus(sources=tuple(sources), traces=tuple(traces), remarks=tuple(remarks))


def _run_folders(paths: Sequence[Path]) -> list[Path]:
    folders: dict[Path, Path] = {}
    for path in paths:
        if not (found := find_runs(path)):
            raise ConfigError(f"There are no runs under {path}: no folder there has a rounds.jsonl.")
        for folder in found:
            folders.setdefault(folder.resolve(), folder)
    return list(folders.values())


def _own_words(run: Run, role: str, explained: Sequence[Explanation]) -> Iterator[DecisionTrace]:
    for each in explained:
        text = (each.text.partition(":")[2] if role in _LED_BY_THE_MOVE else each.text).strip()
        if text and not _is_fallback(each):
            policy = run.metadata["policies"][each.agent] if each.agent else run.model
            text = text.encode(errors="replace").decode().replace("\0", "")  # a CSV file can hold neither
            yield DecisionTrace(run=0, round=each.round, actor=each.actor, policy=policy, text=text)


def _role(run: Run, explanation: Explanation) -> str | None:
    """The reference model's runs name no agents, and their heuristics leave traces too."""
    if explanation.agent:
        return explanation.agent.rpartition("_")[0]
    if run.mode != "llm":
        return None
    for role in ("provider", "funder", "regulator"):
        if any(entry["name"] == explanation.actor for entry in run.config.get(f"{role}_configs") or ()):
            return role
    return "evaluator" if explanation.actor.casefold() == "evaluator" else None


def _is_fallback(explanation: Explanation) -> bool:
    """The reference model marks one only by that word."""
    return explanation.fallback if explanation.agent else "fallback" in explanation.text.casefold()

"""results.json: reading it, writing it, and showing it as tables."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from evaleco_env.engine.config.files import users_path
from evaleco_env.engine.usage import Usage, total
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.benchmark.scores import BESIDE
from evaleco_env.evaluation.comparison.results import NOT_APPLICABLE, PLAYED
from evaleco_env.evaluation.text_table import TextTable
from evaleco_env.format_versions import require_known_version
from evaleco_env.games.suite import SUITE
from evaleco_env.runs.llm import accounts
from evaleco_env.text_files import read_text, without_repeats

FORMAT, FORMAT_VERSION, RESULTS = "evaleco benchmark", 1, "results.json"
NOT_CHOSEN = "not chosen"
IDENTITY = ("suite", "seeds", "episodes", "name", "policies", "policy_sha256")
_MOST_BYTES = 64 * 2**20
_BESIDE = dict(
    zip(("Welfare", "Incidents", "Gap", "Illegal moves"), (".3f", ".1f", "z.3f", ".1%"), strict=True)
)


class Results(dict[str, Any]):
    """What results.json holds."""

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.tables()))

    def text(self) -> str:
        """Indented, but for the episodes' values, which are one line at the end."""
        head = json.dumps({key: each for key, each in self.items() if key != "values"}, indent=1)
        if "values" not in self:
            return head + "\n"
        return f'{head[:-2]},\n "values": {json.dumps(self["values"], separators=(",", ":"))}\n}}\n'

    def usage(self) -> Usage:
        """Of a language model, over the scenarios that have a score."""
        stored = (each.get("usage", {}) for each in self["scenarios"].values())
        return total(seat for each in stored for seat in accounts.from_json(each).values())

    def tables(self) -> Iterator[TextTable | str]:
        scenarios = [
            [name, "held out" if each["held_out"] else "training", shown(each), *beside(each)]
            for name, each in self["scenarios"].items()
            if each["status"] not in (NOT_CHOSEN, NOT_APPLICABLE)
        ]
        if scenarios:
            yield TextTable("Scenarios", ["Scenario", "Split", "Score", *_BESIDE], scenarios)
        if (usage := self.usage()).asked:
            yield TextTable("Language model", [*accounts.HEADER], [accounts.row(usage)])
        yield TextTable(
            f"{self['name']} on {self['episodes']:,} {self['seeds']} seeds of suite {SUITE.version}: "
            "0 is random and 1 is blind, with 95% intervals",
            TRACK_HEADER,
            [[name, *track_row(each)] for name, each in self["tracks"].items()],
        )
        tracks = self["tracks"].items()
        notes = [
            f"The {name} track has no score. {each['note']}" for name, each in tracks if each.get("note")
        ]
        if lone := [
            name for name, each in tracks if each.get("learned") and len(each["by_training_seed"]) == 1
        ]:
            notes.append(f"With one training seed, the intervals cover episodes only: {', '.join(lone)}.")
        for name, curve in self.get("curves", {}).items():
            points = (f"{each['steps']:,}: {shown(each | {'low': None})}" for each in curve)
            notes.append(
                f"The {name} track's score on validation seeds, by training steps. {'; '.join(points)}"
            )
        notes += [f"Not ranked: {reason}" for reason in self["marks"]]
        if notes:
            yield "\n".join(notes)


TRACK_HEADER = ["Track", "Score", "Training", "Held out", *_BESIDE]


def is_finished(results: Mapping[str, Any]) -> bool:
    return all(each["status"] in (PLAYED, NOT_APPLICABLE, NOT_CHOSEN) for each in results["tracks"].values())


def require_repeatable(results: Mapping[str, Any]) -> None:
    if results["command"] is None and "<" in str(results["policies"]):
        raise ConfigError(
            f"{results['name']} was a program's own object, so it cannot be played again. "
            "Give the policy by name, as rl:PATH or module:attribute."
        )


def track_row(track: Mapping[str, Any]) -> list[str]:
    halves = (shown(track[half]) if half in track else "–" for half in ("training", "held_out"))
    return [shown(track), *halves, *beside(track)]


def shown(entry: Mapping[str, Any]) -> str:
    if entry.get("status", PLAYED) != PLAYED:
        return str(entry["status"])
    interval = "" if entry["low"] is None else f" [{entry['low']:z.2f}, {entry['high']:z.2f}]"
    return f"{entry['score']:z.2f}{interval}"


def beside(entry: Mapping[str, Any]) -> list[str]:
    specs = zip(BESIDE, _BESIDE.values(), strict=True)
    return [format(entry[key], spec) if key in entry else "–" for key, spec in specs]


def read_results(path: str | os.PathLike[str]) -> Results:
    """A results file, or the one in a folder. Nothing that it names is imported."""
    path = users_path(path)
    path = path / RESULTS if path.is_dir() else path
    text = read_text(path, _MOST_BYTES)
    try:
        results = Results(json.loads(text, object_pairs_hook=without_repeats))
        if results["format"] != FORMAT:
            raise ValueError(f"its format is {results['format']!r}")
        require_known_version(path, results["format_version"], FORMAT_VERSION, "Upgrade evaleco.")
        if results["suite"]["sha256"] != SUITE.digest:
            raise ConfigError(f"{path} is of another suite than this evaleco's, version {SUITE.version}.")
        if lacking := {*IDENTITY, "command"} - results.keys() | {*SUITE.tracks} - results["tracks"].keys():
            raise KeyError(min(lacking))
        repr(results)
    except ConfigError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ConfigError(f"{path} is not a results file of `evaleco benchmark`: {reason}.") from None
    return results

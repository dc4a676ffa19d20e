"""The benchmark's scenarios, seeds and budget, as suite.toml states them."""

import hashlib
import json
import tomllib
from pathlib import Path

from evaleco_env.engine.task import Task
from evaleco_env.errors import require_count, require_name


class Suite:
    """Tracks of scenarios, each a `Task`."""

    def __init__(self, path: Path) -> None:
        stated = tomllib.loads(path.read_text(encoding="utf-8"))
        self.digest = hashlib.sha256(json.dumps(stated).encode()).hexdigest()  # whatever the line endings
        self.version: int = stated["version"]
        self.budget: int = stated["budget"]
        self.episodes: int = stated["episodes"]
        self.tracks: tuple[str, ...] = tuple(stated["tracks"])
        self.blind: dict[str, str] = {  # by scenario, the plan whose score is 1
            name: each.pop("blind", "blind")
            for track in stated["tracks"].values()
            for name, each in track.items()
        }
        self.held_out_policies = frozenset[str](stated["held_out_policies"])
        self._first_seed: dict[str, int] = stated["first_seed"]
        self._tasks = {
            name: [Task(key, game=stated["game"], **each) for key, each in track.items()]
            for name, track in stated["tracks"].items()
        }

    def tasks(self, track: str | None = None, held_out: bool | None = None) -> list[Task]:
        """Of one track or of all. `held_out=False` gives those to train on."""
        if track is not None:
            require_name("track", track, self.tracks)
        listed = (task for name in self.tracks if track in (None, name) for task in self._tasks[name])
        return [task for task in listed if held_out in (None, task.held_out)]

    def seeds(self, split: str, episodes: int | None = None) -> range:
        """The seeds of `validation` or of `test`, or the first few."""
        require_name("set of seeds", split, self._first_seed)
        count = self.episodes if episodes is None else require_count("episodes", episodes, 1, self.episodes)
        return range(self._first_seed[split], self._first_seed[split] + count)


SUITE = Suite(Path(__file__).with_suffix(".toml"))

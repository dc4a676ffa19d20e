"""A whole run of built-in policies, played in the background and kept in memory."""

import json
import threading
from typing import Literal

from evaleco_env.apps.server import wire
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.setups import Host, Setup
from evaleco_env.runs.episode import Episode
from evaleco_env.runs.summary import summary_of


class Run:
    """Bad input is refused before its thread starts."""

    def __init__(self, setup: Setup, host: Host) -> None:
        self.setup = setup
        self.status: Literal["running", "finished", "failed", "stopped"] = "running"
        self.lines: list[str] = []  # each round, as in rounds.jsonl; text takes far less memory
        self._summary: Json | None = None
        self._error: Refusal | None = None
        self._stopping = threading.Event()
        self._simulation, self._with_models = host.start(setup, "run")
        threading.Thread(target=self._play, name="evaleco-run", daemon=True).start()

    @property
    def done(self) -> bool:
        return self.status != "running"

    def stop(self) -> None:
        """After the round that is being played."""
        self._stopping.set()

    def progress(self) -> Json:
        return {
            "status": self.status,  # read first: it is the last to be written
            "rounds_played": len(self.lines),
            **self.setup.as_json(),
            "policies": self.setup.labels,
            "summary": self._summary,
            "error": self._error.as_json() if self._error else None,
        }

    def _play(self) -> None:
        try:
            episode = Episode(self._simulation)
            rounds = episode.rounds()
            while record := self._with_models(lambda: next(rounds, None)):
                self.lines.append(wire.dump(record))
                if self._stopping.is_set():
                    self.status = "stopped"
                    return
            self._summary = episode.account() | summary_of(map(json.loads, self.lines))
            self.status = "finished"
        except Exception as error:
            self._error, self.status = Refusal.of(error), "failed"

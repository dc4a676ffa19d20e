"""A whole run of built-in policies, played in the background and kept in memory."""

import json
import logging
import threading
from typing import Literal

from evaleco_env.apps.server import wire
from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.setups import Setup
from evaleco_env.apps.server.worlds import Worlds
from evaleco_env.errors import EvalEcoError
from evaleco_env.runs.episode import Episode
from evaleco_env.runs.summary import summary_of

_LOG = logging.getLogger(__name__)


class Run:
    """Bad input is refused before its thread starts."""

    def __init__(self, setup: Setup, worlds: Worlds, models: Models) -> None:
        self.setup = setup
        self.status: Literal["running", "finished", "failed", "stopped"] = "running"
        self.lines: list[str] = []  # each round, as in rounds.jsonl; text takes far less memory
        self._summary: Json | None = None
        self._error: Refusal | None = None
        self._with_models = models.runner("run", bool(setup.model_seats))
        self._stopping = threading.Event()
        self._simulation = game = setup.game()
        worlds.admit(game)
        self._with_models(lambda: game.reset([setup.seed]))
        threading.Thread(target=self._play, name="evaleco-run", daemon=True).start()

    @property
    def done(self) -> bool:
        return self.status != "running"

    def stop(self) -> None:
        """After the round that is being played."""
        self._stopping.set()

    def progress(self) -> Json:
        setup, status = self.setup, self.status  # read first: it is the last to be written
        return {
            "status": status,
            "rounds_played": len(self.lines),
            "rounds": setup.scenario.config.rounds,
            "task": setup.task.name if setup.task else None,
            "seed": setup.seed,
            "condition": setup.scenario.condition,
            "policies": setup.labels,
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
            self._summary, self.status = (
                episode.account() | summary_of(map(json.loads, self.lines)),
                "finished",
            )
        except Exception as error:
            if not isinstance(error, EvalEcoError):
                _LOG.exception("A run failed.")
            self._error, self.status = Refusal.of(error), "failed"

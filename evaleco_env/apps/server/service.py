"""All that one server holds. Routes ask for it with a parameter of type `Served`."""

import time
from collections.abc import Callable
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from evaleco_env.apps.server.bodies import ResetBody, RunBody
from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.grades import Grader
from evaleco_env.apps.server.models import Models
from evaleco_env.apps.server.runs import Run
from evaleco_env.apps.server.settings import Settings
from evaleco_env.apps.server.setups import episode_setup, run_setup
from evaleco_env.apps.server.shelf import Shelf
from evaleco_env.apps.server.worlds import Worlds


class Service:
    def __init__(self, settings: Settings, clock: Callable[[], float] = time.monotonic) -> None:
        self.limits = limits = settings.limits
        self.worlds, self.models = Worlds(limits), Models(settings)
        self.grader = Grader(self.worlds, self.models)
        self.episodes = Shelf[Episode]("episode", limits.max_episodes, limits.idle_seconds, clock)
        self.runs = Shelf[Run]("run", limits.max_runs, limits.idle_seconds, clock, works_alone=True)

    def start_episode(self, body: ResetBody, replacing: str | None = None) -> str:
        setup = episode_setup(body, self.worlds, self.models)
        return self.episodes.add(lambda: Episode(setup, self.worlds, self.models, body.episode_id), replacing)

    def start_run(self, body: RunBody) -> str:
        setup = run_setup(body, self.worlds, self.models)
        return self.runs.add(lambda: Run(setup, self.worlds, self.models))

    def sweep(self) -> None:
        """Free what has expired, even if nobody asks for it again."""
        self.episodes.sweep()
        self.runs.sweep()

    def close(self) -> None:
        for run in self.runs.unfinished():
            run.stop()
        self.models.close()


async def _service_of(connection: HTTPConnection) -> Service:
    return connection.app.state.service


Served = Annotated[Service, Depends(_service_of)]

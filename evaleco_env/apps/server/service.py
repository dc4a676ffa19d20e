"""All that one server holds. Routes ask for it with a parameter of type `Served`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from evaleco_env.apps.server.bodies import ResetBody
from evaleco_env.apps.server.episodes import Episode
from evaleco_env.apps.server.runs import Run
from evaleco_env.apps.server.settings import Settings
from evaleco_env.apps.server.setups import Host
from evaleco_env.apps.server.shelf import Shelf
from evaleco_env.apps.server.text import TextEpisode


class Service(Host):
    def __init__(self, settings: Settings, clock: Callable[[], float]) -> None:
        super().__init__(settings)
        self.limits = limits = settings.limits
        self.episodes = Shelf[Episode]("episode", limits.max_episodes, limits.idle_seconds, clock)
        self.runs = Shelf[Run]("run", limits.max_runs, limits.idle_seconds, clock, works_alone=True)

    def start_episode(self, body: ResetBody, replacing: str | None = None) -> str:
        setup = self.setup(body)
        kind = partial(TextEpisode, options=body.text) if body.text else Episode
        return self.episodes.add(lambda: kind(setup, self, body.episode_id), replacing)


async def _service_of(connection: HTTPConnection) -> Service:
    return connection.app.state.service


Served = Annotated[Service, Depends(_service_of)]

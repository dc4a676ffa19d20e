"""What only the page needs: its files, its form, a game in its terms, and a world as a file.

None of it is public but the page's own address. The page and these routes change together.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import Field

from evaleco_env.apps.server.bodies import Name
from evaleco_env.apps.server.play import form, games
from evaleco_env.apps.server.play.design import Form
from evaleco_env.apps.server.play.download import world_file
from evaleco_env.apps.server.play.episode import PageEpisode
from evaleco_env.apps.server.play.focus import direction_for, mix_of
from evaleco_env.apps.server.play.standings import standings
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.routes import PLAY_PAGE
from evaleco_env.apps.server.service import Served, Service
from evaleco_env.apps.server.wire import Reply
from evaleco_env.apps.web import STATIC
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.terms import DIMENSIONS

PAGE = Path(__file__).parent / "page"
INTERNAL = f"{PLAY_PAGE}/internal"

router = APIRouter(prefix=INTERNAL, include_in_schema=False)

Direction = Annotated[
    list[Annotated[float, Field(ge=-1, le=1)]], Field(min_length=len(DIMENSIONS), max_length=len(DIMENSIONS))
]


class NewGame(Form):
    form: form.FilledForm
    replacing: Name | None = None  # a game that the person has agreed to give up


class Turn(Form):
    round: int  # the one that the page shows
    decisions: dict[Name, Json]
    focus_by_skill: dict[Name, Direction] = Field(default={})


class Focus(Form):
    levels: Direction


class Withdrawal(Form):
    place: Annotated[int, Field(ge=0)]


def add_play_page(app: FastAPI) -> None:
    app.add_api_route(PLAY_PAGE, lambda: FileResponse(PAGE / "index.html"), include_in_schema=False)
    app.add_api_route(f"{PLAY_PAGE}/", lambda: RedirectResponse(PLAY_PAGE), include_in_schema=False)
    app.include_router(router)
    app.mount(f"{INTERNAL}/static", StaticFiles(directory=STATIC))
    app.mount(INTERNAL, StaticFiles(directory=PAGE))


@contextmanager
def _using(session_id: str, service: Service) -> Iterator[PageEpisode]:
    with service.episodes.using(session_id) as episode:
        if not isinstance(episode, PageEpisode):
            raise ConfigError("This page shows only the games that were started on it.")
        yield episode


def _shown(session_id: str, episode: PageEpisode, service: Service) -> Response:
    has_usual_sizes = service.worlds.has_usual_sizes(episode.config)
    return Reply(games.game_view(session_id, episode) | {"suits_the_trained": has_usual_sizes})


@router.get("/options")
def options(service: Served) -> Response:
    return Reply(form.options(service))


@router.post("/check")
def check(filled: form.FilledForm, service: Served) -> Response:
    """The seats of the form's world, or its problem. Nothing is started."""
    return Reply(form.checked(filled, service))


@router.post("/world")
def world_of_form(filled: form.FilledForm, service: Served) -> Response:
    setup = service.setup(form.reset_body(filled, service))
    return world_file(setup, setup.scenario.config)


@router.post("/games")
def start(body: NewGame, service: Served) -> Response:
    """It takes the place of `replacing`, even on a full server. A finished game keeps its result."""
    setup = service.setup(form.reset_body(body.form, service))
    session_id = service.episodes.add(lambda: PageEpisode(setup, service), body.replacing, lingers=True)
    return Reply({"session_id": session_id})


@router.get("/games/{session_id}")
def game(session_id: str, service: Served) -> Response:
    with _using(session_id, service) as episode:
        return _shown(session_id, episode, service)


@router.post("/games/{session_id}/step")
def step(session_id: str, turn: Turn, service: Served) -> Response:
    with _using(session_id, service) as episode:
        if turn.round != episode.round:
            raise Refusal("wrong_round", f"The game is at round {episode.round}, not {turn.round}.")
        episode.play(turn.decisions, turn.focus_by_skill)
        return _shown(session_id, episode, service)


@router.post("/games/{session_id}/focus")
def focus(session_id: str, body: Focus, service: Served) -> Response:
    with _using(session_id, service) as episode:
        return Reply(mix_of(episode.seats[0], body.levels).tolist())


@router.post("/games/{session_id}/direction")
def direction(session_id: str, body: Focus, service: Served) -> Response:
    with _using(session_id, service) as episode:
        return Reply(direction_for(episode.seats[0], body.levels).tolist())


@router.post("/games/{session_id}/withdraw")
def withdraw_shock(session_id: str, body: Withdrawal, service: Served) -> Response:
    with _using(session_id, service) as episode:
        episode.withdraw_shock(body.place)
        return _shown(session_id, episode, service)


@router.post("/games/{session_id}/without_models")
def replace_models(session_id: str, service: Served) -> Response:
    with _using(session_id, service) as episode:
        episode.replace_models()
        return _shown(session_id, episode, service)


@router.get("/games/{session_id}/standings")
def standings_of_game(session_id: str, service: Served) -> Response:
    with _using(session_id, service) as episode:
        return Reply(standings(episode))


@router.get("/games/{session_id}/world")
def world_of_game(session_id: str, service: Served) -> Response:
    """With the injected shocks."""
    with _using(session_id, service) as episode:
        episode.trace()  # refuses until the end: a world holds what its seats do not see
        return world_file(episode.setup, episode.config)

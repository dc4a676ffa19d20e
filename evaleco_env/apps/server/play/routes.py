"""What only the page needs: its files, its form, a game in its terms, and a world as a file.

None of it is public but the page's own address. The page and these routes change together.
"""

from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from evaleco_env.apps.server.bodies import Body, Name, ResetBody
from evaleco_env.apps.server.play import form, games
from evaleco_env.apps.server.play.download import world_file
from evaleco_env.apps.server.routes import PLAY_PAGE
from evaleco_env.apps.server.service import Served
from evaleco_env.apps.server.wire import Reply
from evaleco_env.apps.web import STATIC

PAGE = Path(__file__).parent / "page"
INTERNAL = f"{PLAY_PAGE}/internal"

router = APIRouter(prefix=INTERNAL, include_in_schema=False)


class NewGame(Body):
    reset: ResetBody
    replacing: Name | None = None  # the game that the same window started before


def add_play_page(app: FastAPI) -> None:
    app.add_api_route(PLAY_PAGE, lambda: FileResponse(PAGE / "index.html"), include_in_schema=False)
    app.add_api_route(f"{PLAY_PAGE}/", lambda: RedirectResponse(PLAY_PAGE), include_in_schema=False)
    app.include_router(router)
    app.mount(f"{INTERNAL}/static", StaticFiles(directory=STATIC))
    app.mount(INTERNAL, StaticFiles(directory=PAGE))


@router.get("/options")
def options(service: Served) -> Response:
    return Reply(form.options(service))


@router.post("/check")
def check(filled: form.FilledForm, service: Served) -> Response:
    """The seats of the form's world, and the `reset` that starts it. Nothing is started."""
    return Reply(form.checked(filled, service))


@router.post("/world")
def world_of_form(filled: form.FilledForm, service: Served) -> Response:
    setup = service.setup(form.reset_body(filled, service))
    return world_file(setup, setup.scenario.config)


@router.post("/games")
def start(body: NewGame, service: Served) -> Response:
    """It takes the place of `replacing`, even on a full server. A finished game keeps its result."""
    return Reply({"session_id": service.start_episode(body.reset, body.replacing)})


@router.get("/games/{session_id}")
def game(session_id: str, service: Served) -> Response:
    with service.episodes.using(session_id) as episode:
        has_usual_sizes = service.worlds.has_usual_sizes(episode.config)
        return Reply(games.game_view(session_id, episode) | {"suits_the_trained": has_usual_sizes})


@router.get("/games/{session_id}/world")
def world_of_game(session_id: str, service: Served) -> Response:
    """With the injected shocks."""
    with service.episodes.using(session_id) as episode:
        games.require_shown(episode)
        episode.trace()  # refuses until the end: a world holds what its seats do not see
        return world_file(episode.setup, episode.config)

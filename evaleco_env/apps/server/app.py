"""The application: its routes, its guard, and its errors as JSON."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from evaleco_env.apps.server import openenv, replies, routes
from evaleco_env.apps.server.connections import TimedConnection
from evaleco_env.apps.server.guard import Guard
from evaleco_env.apps.server.play.routes import add_play_page
from evaleco_env.apps.server.refusals import STATUSES, Refusal
from evaleco_env.apps.server.service import Service
from evaleco_env.apps.server.settings import Settings
from evaleco_env.apps.server.wire import Reply
from evaleco_env.errors import EvalEcoError, unknown_name

SECONDS_BETWEEN_SWEEPS = 30.0
KEEP_ALIVE_SECONDS = 75  # longer than clients keep theirs, so that none reuses a connection as it closes
SECONDS_TO_SHUT_DOWN = 5
_REFUSALS = f"A refusal: {', '.join(f'{status} {code}' for code, status in STATUSES.items())}."
_FRAME_MARGIN = 4  # a message somewhat over the limit gets an error that says so; a larger one, a close


def create_app(settings: Settings | None = None, clock: Callable[[], float] = time.monotonic) -> FastAPI:
    """`clock` gives the seconds by which episodes expire."""
    settings = settings or Settings()
    app = FastAPI(
        title=routes.ABOUT["name"],
        description=routes.ABOUT["description"],
        version=routes.API_VERSION,
        docs_url=None,  # these pages load scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        responses={"default": {"model": replies.Error, "description": _REFUSALS}},  # not FastAPI's own
        generate_unique_id_function=lambda route: route.name,  # which a generated client takes as a method's
        lifespan=_lifespan,
    )
    app.state.service = Service(settings, clock)
    app.include_router(routes.router, dependencies=[Depends(_only_known_input)])
    app.include_router(openenv.router)
    add_play_page(app)
    app.add_middleware(Guard, settings=settings)
    for kind in (EvalEcoError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refuse)
    return app


def create_server(app: FastAPI) -> uvicorn.Server:
    """One process, since episodes live in its memory. Ids are secrets, so requests are not logged."""
    limits = app.state.service.limits
    config = uvicorn.Config(
        app,
        http=partial(TimedConnection, limits=limits),  # type: ignore[arg-type]
        log_level="warning",
        ws_max_size=_FRAME_MARGIN * limits.max_body_bytes,
        ws_per_message_deflate=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SECONDS_TO_SHUT_DOWN,
    )
    return uvicorn.Server(config)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    # As many requests as there are episodes may wait for a compile, and as many for a model.
    current_default_thread_limiter().total_tokens += 2 * service.limits.max_episodes

    async def sweep() -> None:
        """Free what has expired, even if nobody asks for it again."""
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
            service.episodes.sweep()
            service.runs.sweep()

    sweeping = asyncio.create_task(sweep())
    try:
        yield
    finally:
        sweeping.cancel()
        for run in service.runs.unfinished():
            run.stop()
        service.worlds.compiler.close()
        service.models.close()


async def _only_known_input(request: Request) -> None:
    """FastAPI would drop the seed of `POST /reset?seed=3`, and the body of a GET."""
    route, query = request.scope["route"], request.query_params
    known = [each.alias for each in route.dependant.query_params]
    where = " Send it in the JSON body." if route.body_field else ""
    for key in query if request.url.path != "/" else ():  # links to the front page gather tracking keys
        if key not in known:
            raise Refusal("bad_request", unknown_name("query parameter", key, known) + where)
        if len(query.getlist(key)) > 1:
            raise Refusal("bad_request", f"The query parameter {key!r} appears twice.")
    if not route.body_field and await request.body() and await request.json():
        raise Refusal("bad_request", f"{request.method} {route.path} takes no body.")


async def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return Reply.refusing(Refusal.of(error))
    code, message = {
        404: ("unknown_route", f"There is nothing at {request.url.path}. GET / lists the routes."),
        405: ("wrong_method", f"{request.url.path} takes no {request.method}. GET / lists the routes."),
    }.get(error.status_code, ("bad_request", str(error.detail)))
    return Reply(Refusal(code, message).as_json(), error.status_code, error.headers)

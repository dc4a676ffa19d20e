"""The HTTP routes. A plain `def` runs in a worker thread, so that a slow step holds up no other client."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from evaleco_env.apps.server import bodies, grades, replies, views
from evaleco_env.apps.server.players import built_in_names, player_of
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.runs import Run
from evaleco_env.apps.server.service import Served
from evaleco_env.apps.server.setups import task_of
from evaleco_env.apps.server.wire import Reply
from evaleco_env.engine.registry import games, get_game
from evaleco_env.statistics import FIRST_HELD_OUT_SEED
from evaleco_env.version import __version__

API_VERSION = "1.2.0"
PLAY_PAGE = "/play"
ABOUT = {
    "name": "evaleco",
    "description": "The AI evaluation ecosystem, as a multi-agent RL environment.",
    "version": __version__,
}
_TASK_KEYS = ("name", "description", "difficulty", "held_out", "seat", "role", "condition", "others", "bar")

router = APIRouter()


@router.get("/")
def index(request: Request, service: Served) -> Response:
    """The routes, the limits and the policies. A browser is sent to the play page."""
    if "text/html" in request.headers.get("accept", ""):
        return RedirectResponse(PLAY_PAGE)
    paths = request.app.openapi()["paths"]
    return Reply(
        {
            **ABOUT,
            "api_version": API_VERSION,
            "env_version": get_game().id,
            "games": {game.id: {"policies": built_in_names(game)} for game in games()},
            "play": PLAY_PAGE,
            "routes": [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods],
            "limits": service.limits.model_dump(),
            "policies": built_in_names(get_game()),
            "models": service.models.names,
            "model_options": service.models.options,
        }
    )


@router.get("/health")
async def health(service: Served) -> Response:
    return Reply(
        {
            "status": "healthy",
            "open_episodes": len(service.episodes.unfinished()),
            "running_runs": len(service.runs.unfinished()),
            "model_calls": service.models.spent.calls,
        }
    )


@router.get("/tasks")
async def tasks(game: str | None = None) -> Response:
    listed = [
        {key: getattr(task, key) for key in _TASK_KEYS}
        | {"criterion": task.criterion.description, "reward": task.reward_name}
        for task in get_game(game).tasks.values()
    ]
    return Reply({"game": get_game(game).id, "tasks": listed, "default": task_of(None, game).name})


@router.post("/reset", response_model=replies.State)
def reset(service: Served, body: bodies.ResetBody | None = None) -> Response:
    """Start an episode, and play its round 0. With only `game`, `seed` or `text`, it is the first task.

    A key, a policy or a setting that nothing would use is refused.
    """
    return state(service.start_episode(body or bodies.ResetBody()), service)


@router.post("/step", response_model=replies.Stepped)
def step(body: bodies.StepBody, service: Served) -> Response:
    """As in Python, a level beyond the seat's range is clipped, and an impossible one is refused.

    A masked move does nothing, and a funder's empty decision spends nothing. v1 keeps no focus, so send it
    every round. After `model_failed` the step can be sent again; the model is then asked anew, even with a
    record.
    """
    with service.episodes.using(body.session_id) as episode:
        for key in ("round", "step_count"):
            if (given := getattr(body, key)) not in (None, now := getattr(episode, key)):
                raise Refusal("wrong_round", f"The action is for {key} {given}, but the episode is at {now}.")
        episode.step(body.action)
        return Reply(views.stepped(body.session_id, episode, body.since))


@router.get("/state", response_model=replies.State, name="state_by_query")  # OpenEnv requires this path
@router.get("/state/{session_id}", response_model=replies.State)
def state(session_id: str, service: Served) -> Response:
    """All that the client may know of its episode. Models' `notes` wait for its end."""
    with service.episodes.using(session_id) as episode:
        return Reply(views.state(session_id, episode))


@router.post("/inject", response_model=replies.State)
def inject(body: bodies.InjectBody, service: Served) -> Response:
    """For the coming round: a shock, which plays as if it had been scheduled, or a message to a model.

    An episode takes 32 shocks and 100 messages, of up to 2,000 characters. A text episode takes neither.
    """
    with service.episodes.using(body.session_id) as episode:
        if body.message:
            episode.inject_message(body.message.agent, body.message.text)
        else:
            episode.inject_shock(body.shock or {})
        return Reply(views.state(body.session_id, episode))


@router.post("/grader")
def grader(body: bodies.GraderBody, service: Served) -> Response:
    """The grade of a finished episode, as `evaleco grade --json` gives it.

    Only a task as it stands has a bar. Otherwise `passed`, `final_score` and `criterion` are null,
    `why_no_bar` says why, and `measured` is the mean reward, over the task's rounds if it is the task's seat.
    An evaluator has no `behaviour`.
    """
    with service.episodes.using(body.session_id) as episode:
        return Reply(grades.of_episode(service, episode, body.seat))


@router.post("/baseline")
def baseline(service: Served, body: bodies.BaselineBody | None = None) -> Response:
    """The grade of a policy: on a task, or in the client's place in a finished episode.

    By default it is the heuristic's, on the first task and the first held-out seed. In an episode, it meets
    the same seed and shocks. The client's other seats and any models repeat their actions, with no calls and
    no reaction to the change, and are listed in `repeated_seats`.
    """
    body = body or bodies.BaselineBody()
    if body.session_id is None:
        task, seed = task_of(body.task, body.game), FIRST_HELD_OUT_SEED if body.seed is None else body.seed
        player = player_of(body.policy, service.models, get_game(task.game))
        return Reply(grades.of_task(service, task, seed, player))
    with service.episodes.using(body.session_id) as episode:
        player = player_of(body.policy, service.models, episode.setup.scenario.game)
        return Reply(grades.of_episode(service, episode, body.seat, player))


@router.post("/close")
def close(body: bodies.SessionBody, service: Served) -> Response:
    """Give up an episode, and free its place."""
    service.episodes.close(body.session_id)
    return Reply({"closed": body.session_id})


@router.post("/runs", status_code=202)
def start_run(service: Served, body: bodies.RunBody | None = None) -> Response:
    """Start a run with a policy in every seat."""
    setup = service.setup(body or bodies.RunBody())
    run_id = service.runs.add(lambda: Run(setup, service))
    with service.runs.using(run_id) as run:
        return Reply({"run_id": run_id, **run.progress()}, 202, {"Location": f"/runs/{run_id}"})


@router.get("/runs/{run_id}")
def run_progress(run_id: str, service: Served) -> Response:
    """`status` is running, finished (with a `summary`) or failed (with an `error`)."""
    with service.runs.using(run_id) as run:
        return Reply({"run_id": run_id, **run.progress()})


@router.get("/runs/{run_id}/rounds")
def run_rounds(
    run_id: str,
    service: Served,
    start: Annotated[int, Query(ge=0)] = 0,
    stop: Annotated[int | None, Query(ge=0)] = None,
) -> Response:
    """The rounds played so far, from `start` to before `stop`, each as in a run folder's rounds.jsonl."""
    with service.runs.using(run_id) as run:
        status, lines = run.status, ",".join(run.lines[start:stop])
    return Response(f'{{"status":"{status}","rounds":[{lines}]}}', media_type=Reply.media_type)


@router.delete("/runs/{run_id}")
def stop_run(run_id: str, service: Served) -> Response:
    """Stop a run, and forget it."""
    service.runs.close(run_id).stop()
    return Reply({"closed": run_id})

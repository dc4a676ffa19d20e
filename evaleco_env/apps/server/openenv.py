"""OpenEnv's protocol: one episode at a time on a WebSocket, and the routes that describe it."""

import asyncio
from contextlib import suppress
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool

from evaleco_env.apps.server import replies, views, wire
from evaleco_env.apps.server.bodies import ResetBody
from evaleco_env.apps.server.guard import require_small
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.replies import Json
from evaleco_env.apps.server.routes import ABOUT
from evaleco_env.apps.server.service import Served, Service
from evaleco_env.engine.game import Game
from evaleco_env.engine.layout import layout_of
from evaleco_env.engine.registry import get_game
from evaleco_env.errors import unknown_name

_GONE = "websocket.disconnect"
MESSAGE_TYPES = ("reset", "step", "state", "close")
_CODES = {
    "bad_json": "INVALID_JSON",
    "server_full": "CAPACITY_REACHED",
    "too_many_sizes": "CAPACITY_REACHED",
    **dict.fromkeys(("unknown_id", "expired_id", "episode_over", "busy"), "SESSION_ERROR"),
    **dict.fromkeys(("budget_spent", "model_failed", "server_fault"), "EXECUTION_ERROR"),
    "unknown_route": "UNKNOWN_TYPE",
}
"""OpenEnv's code for each of ours. The rest are VALIDATION_ERROR."""
_NO_METHOD = {"code": -32601, "message": "There are no tools; use /ws."}  # in JSON-RPC
_ACTION_SCHEMA = {
    "title": "Action",
    "type": "object",
    "description": "A named decision, or the seats' actions by agent, or either of those under `action`.",
    "properties": {
        "action": {
            "type": ["array", "integer", "object", "string"],
            "description": "Also a vector, a move's number or, in a text episode, the reply.",
        },
        "portfolio": {"type": "object", "description": "A provider's rd, safety and product."},
        "orientation": {"type": "number", "description": "A provider's: 1 to benchmarks, 0 to users."},
        "focus": {"type": "object", "description": "A provider's level on each benchmark, by name."},
        "declaration": {
            "type": "number",
            "description": "The safety allocation that a provider promises, under `safety_declarations`.",
        },
        "lever": {"type": "string", "description": "The regulator's."},
        "target": {"type": ["string", "null"], "description": "The provider that a lever names."},
        "providers": {"type": "object", "description": "A funder's weight on each provider, by name."},
        "evaluator": {"type": "number", "description": "A funder's weight on the evaluator."},
        "unspent": {"type": "number", "description": "A funder's weight on keeping its money."},
        "move": {"enum": ["none", "introduce", "retire"], "description": "The evaluator's."},
        "benchmark": {"type": ["string", "null"], "description": "The one that a move names."},
    },
}

router = APIRouter()


@router.get("/metadata")
async def metadata() -> Response:
    return wire.Reply(ABOUT)


@router.get("/schema")
def schema(game: str | None = None) -> Response:
    """JSON schemas of an action, an observation and the state, and what each role's fields mean."""
    return wire.Reply(_schemas(get_game(game)))


@cache
def _schemas(game: Game) -> Json:
    layout = layout_of(game, game.sizes(game.config()), frozenset(game.extras.fields if game.extras else ()))
    return {
        "action": _ACTION_SCHEMA,
        "observation": TypeAdapter(replies.Observation).json_schema(),
        "state": TypeAdapter(replies.State).json_schema(),
        "fields": {
            role: {
                name: {"axes": each.axes, "about": each.description, "only_with": each.only_with or None}
                for name, each in vector.slices.items()
            }
            for role, vector in layout.observations.items()
        },
    }


@router.post("/mcp")
async def mcp(request: Request) -> Response:
    """OpenEnv wants JSON-RPC here. This environment is played in steps, so it has no tools to list."""
    call = wire.parse(await request.body() or "{}")
    call = call if isinstance(call, dict) else {}
    known_as = call.get("id") if isinstance(call.get("id"), str | int) else None
    answer: Json = {"result": {"tools": []}} if call.get("method") == "tools/list" else {"error": _NO_METHOD}
    return wire.Reply({"jsonrpc": "2.0", "id": known_as, **answer})


@router.websocket("/ws")
async def socket(websocket: WebSocket, service: Served) -> None:
    await websocket.accept()
    conversation = Conversation(service)
    idle = service.limits.idle_seconds
    try:
        with suppress(WebSocketDisconnect):
            try:
                while (frame := await asyncio.wait_for(websocket.receive(), idle))["type"] != _GONE:
                    content = frame.get("bytes") or (frame.get("text") or "").encode()
                    if (reply := await run_in_threadpool(conversation.answer, content)) is None:
                        return await websocket.close()
                    await websocket.send_text(reply)
            except TimeoutError:
                await websocket.close(reason=f"Expired after {idle:,g} seconds without a message.")
    finally:
        service.episodes.abandon(conversation.session_id)


class Conversation:
    """One connection. Its episode is also known to the HTTP routes, by the `session_id` in `metadata`."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self.session_id: str | None = None

    def answer(self, content: bytes) -> str | None:
        """None if the client has asked to close. After an error, the episode goes on."""
        try:
            require_small(len(content), self._service.limits.max_body_bytes)
            reply = self._answer(wire.parse(content))
            return None if reply is None else wire.dump(reply)
        except Exception as error:
            refusal = Refusal.of(error)
        code = _CODES.get(refusal.code, "VALIDATION_ERROR")
        return wire.dump({"type": "error", "data": {"message": str(refusal), "code": code}})

    def _answer(self, message: Any) -> Json | None:
        if not isinstance(message, dict):
            raise Refusal("bad_json", "A message is a JSON object with `type` and `data`.")
        kind, data = message.get("type"), message.get("data")
        if kind not in MESSAGE_TYPES:
            raise Refusal("unknown_route", unknown_name("message type", kind, MESSAGE_TYPES))
        if extra := message.keys() - {"type", "data"}:
            raise Refusal(
                "bad_request", f"{min(extra)!r} belongs under `data`; a message has that and `type`."
            )
        if data and kind in ("state", "close"):
            raise Refusal("bad_request", f"A {kind} message takes no data.")
        if kind == "close":
            return None
        if kind == "reset":
            body = ResetBody.model_validate({} if data is None else data)
            self.session_id = self._service.start_episode(body, replacing=self.session_id)
        if self.session_id is None:
            raise Refusal("unknown_id", "This connection has no episode yet. Send a reset first.")
        with self._service.episodes.using(self.session_id) as episode:
            if kind == "state":
                return {"type": "state", "data": views.state(self.session_id, episode)}
            if kind == "step":
                episode.step(_action_in(data))
            about = {"session_id": self.session_id, "seed": episode.setup.seed}
            return {"type": "observation", "data": {**views.outcome(episode), "metadata": about}}


def _action_in(data: Any) -> Any:
    """OpenEnv's clients send only objects, and its typed actions add `metadata`."""
    if not isinstance(data, dict):
        return data
    action = {key: value for key, value in data.items() if key != "metadata"}
    return action["action"] if action.keys() == {"action"} else action

"""Why a request was not carried out, as a status, a code for programs and a sentence for people."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from evaleco_env.apps.server.replies import Error
from evaleco_env.errors import ActionError, EpisodeError, EvalEcoError, unknown_name

STATUSES = {
    "bad_json": 400,
    "forbidden_host": 403,
    "forbidden_origin": 403,
    "forbidden_policy": 403,
    "unknown_route": 404,
    "unknown_id": 404,
    "wrong_method": 405,
    "request_timeout": 408,
    "episode_over": 409,
    "episode_open": 409,
    "wrong_round": 409,
    "busy": 409,
    "expired_id": 410,
    "body_too_large": 413,
    "not_json": 415,
    "bad_request": 422,
    "bad_action": 422,
    "world_too_large": 422,
    "server_full": 429,
    "too_many_sizes": 429,
    "budget_spent": 429,
    "server_fault": 500,
    "model_failed": 502,
}
_LONGEST_DETAIL = 1500  # characters; it may quote the request
_MOST_PROBLEMS_SHOWN = 5


class Refusal(EvalEcoError):
    """Whatever raises it has changed nothing."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message if len(message) <= _LONGEST_DETAIL else message[:_LONGEST_DETAIL] + "…")
        self.code, self.status = code, STATUSES[code]

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        """An error that nobody raised on purpose is not quoted, since it may tell of the server's files."""
        if isinstance(error, Refusal):
            return error
        if isinstance(error, ValidationError | RequestValidationError):
            return cls("bad_request", " ".join(map(_in_words, error.errors()[:_MOST_PROBLEMS_SHOWN])))
        if not isinstance(error, EvalEcoError):
            logging.getLogger(__name__).error("The server failed.", exc_info=error)
            return cls("server_fault", "The server failed. Its log has the cause.")
        codes: dict[type, str] = {ActionError: "bad_action", EpisodeError: "episode_over"}
        return cls(codes.get(type(error), "bad_request"), str(error))

    def as_json(self) -> Error:
        return {"code": self.code, "detail": str(self)}


def _in_words(problem: Mapping[str, Any]) -> str:
    path = [str(step) for step in problem["loc"]]
    where = ".".join(path[1:] if path[:1] in (["body"], ["query"]) else path)
    if problem["type"] == "extra_forbidden":
        return unknown_name("key", where, ())
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
        return f"{where}: {message}" if where else message
    return f"{where or 'The body'}: {problem['msg'][0].lower()}{problem['msg'][1:]}."

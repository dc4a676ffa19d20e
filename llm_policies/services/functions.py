"""A user's own client, or a model in this process: a function from chat messages to text."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any, cast

from .endpoints import digest_of
from .faults import Fault
from .messages import Request
from .model import FunctionModel, Model, definition_of
from .protocols import Completion, chat, sendable


class FunctionClient:
    """It makes no retries: a client has its own, and a model's error would only come again."""

    def send(self, model: Model, request: Request) -> Completion | Fault:
        function = cast(FunctionModel, model).function
        schema = {"schema": deepcopy(dict(request.in_full().schema))} if _takes_schema(function) else {}
        try:
            text = function(chat(request), **schema)
        except Exception as error:
            return Fault("raised", f"{type(error).__name__}: {error}", transient=False, cause=error)
        if not isinstance(text, str):
            return Fault("malformed", f"It must return a str, not a {type(text).__name__}.", transient=False)
        return Completion(sendable(text), "stop", "", 0, 0, format="json_schema" if schema else "text")

    def close(self) -> None:
        pass


def digest_of_source(model: FunctionModel) -> str:
    """Stands for the server's address in a record, since all lambdas have one name."""
    definition = inspect.unwrap(definition_of(model.function))
    return _digest_of_code(getattr(definition, "__code__", definition))


@cache  # its file may be edited while a job runs
def _digest_of_code(code: Any) -> str:
    try:
        return digest_of(inspect.getsource(code).strip())
    except (OSError, TypeError):  # typed at a prompt, or built in
        return ""


def _takes_schema(function: Callable[..., Any]) -> bool:
    try:
        return "schema" in inspect.signature(function).parameters
    except ValueError:  # built in
        return False

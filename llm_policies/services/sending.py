"""The calls that no record answers: their clients, their lanes and their spans."""

import threading
from functools import partial

from evaleco_env import ConfigError

from .clients import Client
from .endpoints import Endpoint, address_of, digest_of, endpoint_of
from .functions import FunctionClient, digest_of_source
from .gate import Gate
from .lanes import Lane
from .messages import Asker, Reply, Request
from .model import FunctionModel, Model
from .retries import Retries, call
from .spans import Spans
from .variables import Variables


class Sender:
    def __init__(self, gate: Gate, retries: Retries, base_url: str | None) -> None:
        self._gate, self._retries, self._base_url = gate, retries, base_url
        self._clients: dict[Endpoint, Client] = {}  # so that connections are reused
        self._lanes: dict[tuple[str, Endpoint | str], Lane] = {}
        self._spans = Spans()
        self._lock = threading.Lock()

    def require_ready(self, model: Model) -> None:
        _, endpoint = self._lane(model)
        self._gate.budget.cap()
        if endpoint:
            self._spans.tracer()

    def send(self, model: Model, request: Request, asker: Asker, scope: tuple[str, ...]) -> Reply:
        """A function gets no span: the client inside it has its own."""
        lane, endpoint = self._lane(model)
        send = partial(call, lane, model, request, self._gate, self._retries)
        return self._spans.around(send, model, endpoint.url, asker, scope) if endpoint else send()

    def server_of(self, model: Model) -> str:
        """As in a record. It needs no key."""
        if isinstance(model, FunctionModel):
            return digest_of_source(model)
        return digest_of(address_of(model, self._base_url, Variables())[0])

    def hang_up(self) -> None:
        with self._lock:
            self._lanes.clear()
            while self._clients:
                self._clients.popitem()[1].close()

    def export_spans(self) -> None:
        self._spans.close()

    def _lane(self, model: Model) -> tuple[Lane, Endpoint | None]:
        if self._gate.budget.cost is not None and not model.priced:
            prices = "input_price=...,output_price=..."
            named = (
                f"Model.of(function,{prices})"
                if isinstance(model, FunctionModel)
                else f"llm:{model}[{prices}]"
            )
            raise ConfigError(
                f"A budget in dollars needs the prices of {model}, in dollars for a million tokens: {named}."
            )
        if isinstance(model, FunctionModel):
            server = digest_of_source(model)
            lane = Lane(FunctionClient(), str(model), server, model.concurrency)
            return self._lanes.setdefault((str(model), server), lane), None
        endpoint = endpoint_of(model, self._base_url)
        with self._lock:
            if endpoint not in self._clients:
                self._clients[endpoint] = Client(endpoint)
            lane = Lane(self._clients[endpoint], f"{model} at {endpoint.url}", digest_of(endpoint.url))
            return self._lanes.setdefault((str(model), endpoint), lane), endpoint

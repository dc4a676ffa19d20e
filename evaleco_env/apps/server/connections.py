"""Deadlines for a client that stops half-way. Uvicorn has one only for the wait between two requests."""

import asyncio
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from evaleco_env.apps.server import wire
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.settings import Limits


class TimedConnection(H11Protocol):
    """A whole request must arrive in time, so a trickle of bytes gains nothing. Its answer may take long."""

    def __init__(self, *arguments: Any, limits: Limits, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._limits = limits
        self._arrival: asyncio.TimerHandle | None = None  # while the client owes a request, or part of one
        self._delivery: asyncio.TimerHandle | None = None  # while it is not taking what it is sent

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def handle_events(self) -> None:
        super().handle_events()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        for timer in filter(None, (self._arrival, self._delivery)):
            timer.cancel()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._delivery = self.loop.call_later(self._limits.idle_seconds, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._delivery:
            self._delivery.cancel()

    def _watch(self) -> None:
        state, is_kept_alive = self.conn.their_state, self.timeout_keep_alive_task is not None
        is_owed = state is h11.SEND_BODY or (state is h11.IDLE and not is_kept_alive)
        if is_owed and self.transport.get_protocol() is self:  # a WebSocket has its own pings
            self._arrival = self._arrival or self.loop.call_later(self._limits.request_seconds, self._give_up)
        elif self._arrival:
            self._arrival.cancel()
            self._arrival = None

    def _give_up(self) -> None:
        """One that has sent nothing gets no reply: a browser would take it for that of its next request."""
        state = self.conn.our_state
        if state is h11.SEND_RESPONSE or (state is h11.IDLE and self.conn.trailing_data[0]):
            said = f"The request was still incomplete after {self._limits.request_seconds:g} seconds."
            reply = wire.Reply.refusing(Refusal("request_timeout", said))
            headers = [*reply.raw_headers, (b"connection", b"close")]
            head = self.conn.send(h11.Response(status_code=reply.status_code, headers=headers))
            self.transport.write(head + reply.body)
        self.transport.abort()

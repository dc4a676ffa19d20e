"""An OpenTelemetry span for each call that is sent, by the GenAI conventions. No prompt or reply is in it."""

import os
import threading
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any
from urllib.parse import urlsplit

from evaleco_env import ConfigError, __version__

from .faults import optional
from .messages import Asker, Reply
from .model import Model
from .vendors import VENDORS

_OTLP_EXPORTERS = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}


class Spans:
    """They go to the program's own tracer provider if it has set one, or else where OTEL_* variables say."""

    def __init__(self) -> None:
        self._own: Any = None
        self._lock = threading.Lock()

    def tracer(self) -> Any:
        trace = optional("opentelemetry.trace")
        provider = trace.get_tracer_provider()
        if isinstance(provider, trace.ProxyTracerProvider) and (names := _exporter_names()):
            with self._lock:
                provider = self._own = self._own or _provider(names)
        return provider.get_tracer("evaleco", __version__)

    def around(
        self, send: Callable[[], Reply], model: Model, url: str, asker: Asker, scope: tuple[str, ...]
    ) -> Reply:
        tracer = self.tracer()
        from opentelemetry.trace import SpanKind, StatusCode

        attributes = _of_request(model, url, asker, scope)
        with tracer.start_as_current_span(
            f"chat {model.name}", kind=SpanKind.CLIENT, attributes=attributes, record_exception=False
        ) as span:
            try:
                reply = send()
            except Exception as error:
                span.set_attribute("error.type", type(error).__name__)
                raise
            span.set_attributes(_of_reply(model, reply))
            for fault in reply.faults:
                span.add_event("evaleco.fault", {"message": fault})
            if reply.ending == "failed":
                span.set_attribute("error.type", "failed")
                span.set_status(StatusCode.ERROR, reply.stop_reason)
            return reply

    def close(self) -> None:
        """Exports what is left."""
        with self._lock:
            own, self._own = self._own, None
        if own:
            own.shutdown()


def _of_request(model: Model, url: str, asker: Asker, scope: tuple[str, ...]) -> dict[str, Any]:
    address = urlsplit(url)
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": VENDORS[model.vendor].telemetry_name or model.vendor,
        "gen_ai.request.model": model.name,
        "gen_ai.request.max_tokens": model.max_tokens,
        "gen_ai.request.temperature": model.temperature,
        "gen_ai.output.type": "json",
        "gen_ai.agent.name": asker.agent,
        "server.address": address.hostname,
        "server.port": address.port or (443 if address.scheme == "https" else 80),
        "evaleco.scope": "/".join(scope) or None,
        "evaleco.seed": str(asker.seed),  # a seed can pass the signed 64 bits of an attribute
        "evaleco.sample": int(asker.sample),
        "evaleco.round": int(asker.round),
        "evaleco.purpose": asker.purpose,
        "evaleco.attempt": int(asker.attempt),
    }
    return {name: value for name, value in attributes.items() if value is not None}


def _of_reply(model: Model, reply: Reply) -> dict[str, Any]:
    attributes: dict[str, Any] = {
        "gen_ai.usage.input_tokens": reply.usage.input_tokens,
        "gen_ai.usage.output_tokens": reply.usage.output_tokens,
        "evaleco.ending": reply.ending,
        "evaleco.requests": reply.usage.calls,
    }
    if reply.ending != "failed":
        attributes["gen_ai.response.model"] = reply.served_by
        attributes["gen_ai.response.finish_reasons"] = [reply.stop_reason]
    if reply.cache_read or reply.cache_write:
        attributes["gen_ai.usage.cache_read.input_tokens"] = reply.cache_read
        for spelling in ("write", "creation"):  # the conventions have had both, and tools read either
            attributes[f"gen_ai.usage.cache_{spelling}.input_tokens"] = reply.cache_write
    if model.priced:
        attributes["evaleco.cost"] = reply.usage.cost
    return attributes


def _otlp_setting(name: str) -> str:
    general = os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")
    return (os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or general).strip()


def _exporter_names() -> list[str]:
    """With no variable set there is none, though the standard's default is a collector on this machine."""
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    listed = os.environ.get("OTEL_TRACES_EXPORTER") or ("otlp" if _otlp_setting("ENDPOINT") else "")
    protocol = _otlp_setting("PROTOCOL") or "http/protobuf"
    names = [name.strip().lower() for name in listed.split(",")]
    otlp = _OTLP_EXPORTERS.get(protocol, f"otlp over {protocol}")
    return [otlp if name == "otlp" else name for name in names if name not in ("", "none")]


def _provider(names: list[str]) -> Any:
    installed = entry_points(group="opentelemetry_traces_exporter")
    for name in names:
        if name not in installed.names:
            raise ConfigError(
                f"The OTEL variables ask for the span exporter {name!r}, which is not installed. "
                f"Installed: {', '.join(sorted(installed.names)) or 'none'}."
            )
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "evaleco"}))
    provider = TracerProvider(resource=resource)
    for name in names:
        provider.add_span_processor(BatchSpanProcessor(installed[name].load()()))
    return provider

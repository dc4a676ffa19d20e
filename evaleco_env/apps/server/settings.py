"""What the operator decides at start-up. No request changes any of it."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from evaleco_env.engine.config.frozen import Frozen

Count = Annotated[int, Field(ge=1)]
Allowance = Annotated[int, Field(ge=0)]


class Limits(Frozen):
    """GET / states them."""

    max_body_bytes: Count = 256 * 1024  # of a request, and of a WebSocket message
    max_episodes: Count = 256  # open at once; as many finished ones are kept
    max_runs: Count = 8  # likewise
    idle_seconds: Annotated[float, Field(gt=0)] = 1800.0
    request_seconds: Annotated[float, Field(gt=0)] = 30.0  # in which a whole request must arrive
    max_rounds: Count = 200
    max_providers: Count = 12
    max_benchmarks: Count = 40
    max_segments: Count = 120
    max_funders: Count = 12
    max_new_sizes: Allowance = 4  # sets of sizes that may compile, beside the default world's


class Settings(Frozen):
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"  # that it listens on
    allowed_hosts: tuple[str, ...] = ()  # further names by which clients may reach it
    limits: Limits = Limits()

    models: tuple[str, ...] = ()  # that a request may seat, as VENDOR/MODEL[OPTIONS]
    max_calls: Allowance = 2000  # like the other budgets, over all clients and the server's whole life
    max_tokens: Allowance | None = None
    max_cost: Annotated[float, Field(ge=0)] | None = None  # dollars
    base_url: str | None = None
    record: Path | None = None  # of the models' calls

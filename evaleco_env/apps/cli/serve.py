"""`evaleco serve`."""

import socket
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.apps.server.settings import Limits, Settings
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.errors import ConfigError, MissingExtraError, require_count
from evaleco_env.runs.llm import accounts

DEFAULT_PORT = 8000
LAST_PORT = 65535
_SETTINGS, _LIMITS = Settings(), Limits()


def serve(
    port: Annotated[int, typer.Option(help="The port to listen on; 0 takes any free one.")] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="The address to listen on. There is no login.")] = _SETTINGS.host,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that it answers to. Repeatable.")
    ] = None,
    max_episodes: Annotated[int, typer.Option(help="Episodes open at once.")] = _LIMITS.max_episodes,
    idle_seconds: Annotated[
        float, typer.Option(help="An episode expires after this.")
    ] = _LIMITS.idle_seconds,
    max_rounds: Annotated[int, typer.Option(help="Of a client's own world.")] = _LIMITS.max_rounds,
    max_new_sizes: Annotated[
        int, typer.Option(help="Sets of world sizes that clients may have compiled.")
    ] = _LIMITS.max_new_sizes,
    allow_model: Annotated[
        list[str] | None,
        typer.Option(metavar="VENDOR/MODEL", help="A language model that clients may seat. Repeatable."),
    ] = None,
    max_calls: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"The models' calls, over all clients.  [default: {_SETTINGS.max_calls}]"
        ),
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="Their tokens, in and out.")] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Their cost. It needs prices.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The models' server, in place of their vendor's.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append the models' calls to this.")
    ] = None,
) -> None:
    """Serve the environment over HTTP and OpenEnv's protocol, with a page to play it on."""
    try:
        import websockets  # noqa: F401 (uvicorn would refuse /ws without it)

        from evaleco_env.apps.server.app import create_app, create_server
    except ModuleNotFoundError as error:
        raise MissingExtraError.of("server", "evaleco serve") from error
    from evaleco_env.apps.server.compiling import warm_up
    from evaleco_env.apps.server.guard import LOCAL_NAMES

    for_models: dict[str, Any] = {
        "max_calls": max_calls,
        "max_tokens": max_tokens,
        "max_cost": max_cost,
        "base_url": base_url,
        "record": record,
    }
    given = {name: value for name, value in for_models.items() if value is not None}
    if given and not allow_model:
        raise ConfigError(
            f"--{next(iter(given)).replace('_', '-')} is for language models; add --allow-model."
        )
    limits = Limits(
        max_episodes=max_episodes,
        idle_seconds=idle_seconds,
        max_rounds=max_rounds,
        max_new_sizes=max_new_sizes,
    )
    settings = Settings(
        host=host,
        allowed_hosts=tuple(allow_host or ()),
        limits=limits,
        models=tuple(allow_model or ()),
        **given,
    )
    app = create_app(settings)
    models = app.state.service.models
    with _listening(host, require_count("The port", port, 0, LAST_PORT)) as listener:
        warm_up(Scenario.of(), {})
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        terminal.say(f"Serving on {url}. To play, open {url}/play. Ctrl-C stops it.")
        if host not in LOCAL_NAMES:
            terminal.warn("There is no login: anyone who can reach this address can use the server.")
        if models.names:
            terminal.say(
                f"Clients may seat {', '.join(models.names)}, for {settings.max_calls:,} calls in all."
            )
        try:
            create_server(app).run([listener])
        finally:
            if models.spent.calls:
                terminal.warn(f"Sent: {accounts.in_words(models.spent)}.")


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise ConfigError(f"Cannot listen on {host}, port {port}: {cause}. Try --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    return listener

import pytest
from typer import Typer
from typer.testing import CliRunner

from tests.server.client import served


@pytest.fixture(scope="module")
def client():
    with served() as shared:
        yield shared


@pytest.fixture
def validate(monkeypatch):
    """`openenv validate`, with nothing reported to anyone. Its other commands are slow to import."""
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    validate = pytest.importorskip("openenv.cli.commands.validate").validate

    app = Typer()
    app.command()(validate)
    return lambda *arguments: CliRunner().invoke(app, arguments)

import os
import sys
from typing import NamedTuple

import pytest

# Test workers already fill the cores, and torch's idle threads would spin against each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# No test may find a real key or address: not in a fixture of any scope, nor in a process that it starts.
SERVICE_VARIABLES = (
    "ANTHROPIC_",
    "OPENAI_",
    "GEMINI_",
    "GOOGLE_API_KEY",
    "OLLAMA_",
    "LLM_",
    "OTEL_",
    "EVALECO_MAX_CALLS",
)
for variable in [name for name in os.environ if name.startswith(SERVICE_VARIABLES)]:
    del os.environ[variable]
os.environ["EVALECO_ENV_FILE"] = os.devnull


@pytest.fixture(autouse=True, scope="session")
def no_compile_notice():
    """What a test finds on stderr must not depend on the compile cache."""
    from evaleco_env.engine.notice import NOTICE

    NOTICE.patience = 3600


@pytest.fixture(autouse=True)
def own_env_file(request, monkeypatch):
    """The only .env that a test can see is the one that it writes into `tmp_path`."""
    if "tmp_path" in request.fixturenames:
        monkeypatch.setenv("EVALECO_ENV_FILE", str(request.getfixturevalue("tmp_path") / ".env"))


@pytest.fixture(autouse=True)
def own_modules(request):
    """A module that a test writes into `tmp_path` must not be taken for the next test's of that name."""
    folder = str(request.getfixturevalue("tmp_path")) if "tmp_path" in request.fixturenames else None
    before = set(sys.modules) if folder else set()
    yield
    for name in sys.modules.keys() - before if folder else ():
        if str(getattr(sys.modules[name], "__file__", "")).startswith(folder):
            del sys.modules[name]


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def evaleco(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder."""
    from evaleco_env.apps.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(each) for each in arguments])
        return Result(stopped.value.code, *capsys.readouterr())

    return run

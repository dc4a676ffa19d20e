import os
from typing import NamedTuple

import pytest

# Test workers already fill the cores, and torch's idle threads would spin against each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def evaleco(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder."""
    from evaleco_env.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(each) for each in arguments])
        return Result(stopped.value.code, *capsys.readouterr())

    return run

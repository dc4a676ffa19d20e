"""What the two install checks share: a copy of the last commit, and virtual environments far from it."""

import os
import shlex
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parent.parent
# Each would let code, compiled code or a key of this machine into a clean environment.
_NOT_PASSED_ON = ("PYTHON", "NUMBA_", "EVALECO_", "ANTHROPIC_", "OPENAI_", "LLM_", "OTEL_")
VARIABLES = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_PASSED_ON)}


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {fault}")


def run(*command: str | Path, cwd: Path, code: int = 0) -> str:
    """All that the command printed. Any exit code but `code` ends the check."""
    words = [str(word) for word in command]
    print("  $", shlex.join([Path(words[0]).name, *words[1:]]).partition("\n")[0], flush=True)
    done = subprocess.run(
        words, cwd=cwd, env=VARIABLES, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    require(done.returncode == code, f"exit code {done.returncode}, not {code}:\n{done.stdout}")
    return done.stdout


@contextmanager
def last_commit(keep: Path | None) -> Iterator[Path]:
    """A fresh clone, in a folder that has room for the rest. A checkout's leftovers would hide faults."""
    with TemporaryDirectory(prefix="evaleco-check-") as temporary:
        clone = (keep or Path(temporary)).resolve() / "clone"
        run("git", "clone", "--quiet", CHECKOUT, clone, cwd=CHECKOUT)
        print("Checking", run("git", "log", "-1", "--format=%h %s", cwd=clone), flush=True)
        yield clone


class CleanVenv:
    """A new virtual environment, whose commands run in a folder that starts empty."""

    def __init__(self, folder: Path) -> None:
        self.bin, self.work = folder / "venv/bin", folder / "work"
        venv.create(self.bin.parent, with_pip=True, symlinks=True)
        self.work.mkdir()
        self.packages = next(self.bin.parent.glob("lib/*/site-packages"))

    def run(self, program: str, *arguments: str | Path, code: int = 0) -> str:
        return run(self.bin / program, *arguments, cwd=self.work, code=code)

    def install(self, *arguments: str | Path) -> None:
        self.run("pip", "install", "--quiet", *arguments)

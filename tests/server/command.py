"""`evaleco` in a process of its own, for the commands that serve until they are interrupted."""

import signal
import subprocess
import sys
from contextlib import contextmanager

LAUNCH = (  # a background job would ignore SIGINT
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from evaleco_env.apps.cli.main import main; main()"
)


@contextmanager
def until_interrupted(*arguments, cwd=None):
    """Gives the process. On the way out it gets Ctrl-C, and must stop without a traceback."""
    command = [sys.executable, "-c", LAUNCH, *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=cwd
    ) as process:
        try:
            yield process
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()

"""What the processes of one program share, such as a vector environment's workers.

They share it in two temporary files, since a worker may start before its parent has imported this.
"""

import atexit
import hashlib
import multiprocessing
import os
import tempfile
from pathlib import Path


def count_request(most: int) -> bool:
    """Counts one more request made outside any `Calls` block, unless there have been `most`."""
    with _file("requests").open("ab", buffering=0) as tally:  # a byte for each
        return tally.tell() < most and tally.write(b".") == 1 and tally.tell() <= most


def mark_block(is_open: bool) -> None:
    """Tells the workers whether the main process is inside a `Calls` block."""
    if _is_main():
        _file("block").touch() if is_open else _file("block").unlink(missing_ok=True)


def is_worker_of_a_block() -> bool:
    return not _is_main() and _file("block").exists()


def _is_main() -> bool:
    return multiprocessing.parent_process() is None and os.getpid() == _IMPORTED_IN


def _file(kind: str) -> Path:
    program = hashlib.sha256(multiprocessing.current_process().authkey)  # random, and inherited by workers
    return Path(tempfile.gettempdir(), f"evaleco-{program.hexdigest()[:16]}.{kind}")


@atexit.register
def _clean_up() -> None:
    if _is_main():
        _file("requests").unlink(missing_ok=True)
        mark_block(False)


_IMPORTED_IN = os.getpid()

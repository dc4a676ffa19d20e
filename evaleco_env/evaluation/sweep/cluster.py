"""Playing the batches on a Dask cluster."""

import re
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from evaleco_env.errors import ConfigError, EvalEcoError, MissingExtraError
from evaleco_env.evaluation.sweep.batches import for_a_worker
from evaleco_env.evaluation.sweep.workers import BATCHES_PER_WORKER, Workers

CONNECT_SECONDS = 5
# Given anything else, Dask logs tracebacks for a while before it fails.
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")
_PORTS = range(1, 2**16)
_KEPT = "The finished runs are kept: repeat the sweep to resume it."


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Dask hands a dead worker's batches to another. Workers may join and leave at any time."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise MissingExtraError.of("cluster", "A sweep on a cluster") from None

    match = _ADDRESS.fullmatch(str(address))
    if match is None or int(match["port"]) not in _PORTS:
        raise ConfigError(f"A scheduler's address looks like tcp://HOST:8786, not {address!r}.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError) as error:
        raise EvalEcoError(f"No Dask scheduler answered at {address}: {error}") from None
    lost = f"Lost the Dask scheduler at {address}. {_KEPT}"
    executor = client.get_executor(pure=False)

    def capacity() -> int:
        try:
            return BATCHES_PER_WORKER * sum(client.nthreads(callback_timeout=6 * CONNECT_SECONDS).values())
        except (OSError, RuntimeError):
            raise EvalEcoError(lost) from None

    try:
        yield Workers(lambda batch: executor.submit(for_a_worker(batch)), capacity)
    except KilledWorker:
        raise EvalEcoError(
            f"Several workers died on one batch, perhaps for lack of memory. {_KEPT}"
        ) from None
    except CancelledError:
        raise EvalEcoError(lost) from None
    except Exception as error:
        if client.status != "running" and not isinstance(error, EvalEcoError):
            raise EvalEcoError(lost) from error
        raise
    finally:
        client.close()

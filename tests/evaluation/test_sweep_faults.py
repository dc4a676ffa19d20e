"""Real processes, killed for real. Everything listens on 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from evaleco_env import EvalEcoError
from evaleco_env.evaluation.sweep import sweep

pytestmark = pytest.mark.slow

GRID = {"conditions": ["baseline", "private_only"], "seeds": range(1, 1501)}
COMMAND = ["evaleco_env", "sweep", "--condition", "baseline,private_only", "--seeds", "1500", "--out", "s"]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return sweep(tmp_path_factory.mktemp("whole"), workers=1, **GRID).read_bytes()


@pytest.fixture
def start(tmp_path):
    """Starts `python -m ...`, and ends it after the test."""
    started = []

    def run(*arguments, folder=tmp_path, **keywords):
        folder.mkdir(exist_ok=True)
        started.append(psutil.Popen([sys.executable, "-m", *arguments], cwd=folder, **keywords))
        return started[-1]

    yield run
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


@pytest.fixture
def cluster(start, tmp_path):
    """The address, the scheduler and two workers, each in a folder of its own."""
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    contact = tmp_path / "scheduler.json"
    scheduler = start("dask", "scheduler", *local, "--port", "0", "--scheduler-file", contact)
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    workers = [
        start("dask", "worker", address, *local, "--nthreads", "1", "--no-nanny", folder=tmp_path / name)
        for name in ("first", "second")
    ]
    return address, scheduler, workers


@pytest.mark.parametrize("victim", ["sweep", "worker", "interrupt"])
def test_a_killed_sweep_resumes_to_the_same_bytes(start, evaleco, tmp_path, whole, victim):
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores them
    running = start(*COMMAND, "--workers", "2", stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts)
    wait_until(lambda: len(list(tmp_path.glob("s/unfinished/*"))) >= 2)
    children = running.children()
    workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    assert len(workers) == 2
    os.kill(
        workers[0].pid if victim == "worker" else running.pid,
        signal.SIGINT if victim == "interrupt" else signal.SIGKILL,
    )
    _, said = running.communicate(timeout=60)
    assert running.returncode != 0 and "Traceback" not in said
    assert ("A worker process died" in said) == (victim == "worker")
    wait_until(lambda: all(map(has_ended, children)))
    assert not (tmp_path / "s/table.csv").exists()

    assert "resuming" in evaleco(*COMMAND[1:], "--workers", 1).err
    assert (tmp_path / "s/table.csv").read_bytes() == whole


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(cluster, tmp_path, whole):
    from distributed import Client

    address, _, workers = cluster
    killed_at = []
    with Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=120)

        def kill_a_busy_worker(done, total, remark):
            if done and not killed_at and all(watcher.processing().values()):
                workers[0].kill()
                killed_at.append(done)

        table = sweep(tmp_path / "s", scheduler=address, progress=kill_a_busy_worker, **GRID)
        assert len(watcher.nthreads()) == 1
    assert killed_at[0] < 3000
    assert table.read_bytes() == whole


def test_run_folders_come_back_from_a_cluster(cluster, tmp_path):
    small = {"seeds": [1, 2], "settings": {"rounds": 4}, "run_folders": True}
    sweep(tmp_path / "here", workers=1, **small)
    sweep(tmp_path / "there", scheduler=cluster[0], **small)
    for name in ("table.csv", "runs/0000_baseline/seed_2/rounds.jsonl"):
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


def test_a_sweep_that_loses_its_scheduler_can_be_finished_locally(cluster, tmp_path, whole):
    address, scheduler, _ = cluster

    def kill_the_scheduler(done, total, remark):
        if done and not has_ended(scheduler):
            scheduler.kill()

    with pytest.raises(EvalEcoError, match="Lost the Dask scheduler"):
        sweep(tmp_path / "s", scheduler=address, progress=kill_the_scheduler, **GRID)
    assert list(tmp_path.glob("s/unfinished/*"))
    assert sweep(tmp_path / "s", workers=1, **GRID).read_bytes() == whole


def test_an_unreachable_scheduler(evaleco, tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        result = evaleco("sweep", "--out", "s", "--scheduler", address)
    assert result.code == 1 and f"No Dask scheduler answered at {address}" in result.err
    assert not (tmp_path / "s").exists()

"""Whenever `run` or `sweep` is stopped, nothing finished is lost and nothing half-written reads as whole."""

import errno
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from evaleco_env import ConfigError, read_run, sweep
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.files import RUN_FILES
from evaleco_env.runs.writer import write_run
from tests.faults import after_each_kill, contents, room_for

OLD, NEW = 1, 2  # seeds


def draw(run, path):
    path.write_text(f"seed {run.seed}")


def write(folder, seed, overwrite=True):
    write_run(folder, Scenario.of(rounds=2), seed, overwrite=overwrite, draw=draw)


def stop_after_a_round(folder, seed):
    with pytest.raises(ZeroDivisionError):
        write_run(folder, Scenario.of(rounds=2), seed, overwrite=True, watch=lambda _: 1 / 0)


def results(folder):
    """metadata.json is left out, since it holds the time."""
    return {name: (folder / name).read_bytes() for name in RUN_FILES if name != "metadata.json"}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folders = {seed: tmp_path_factory.mktemp("whole") for seed in (OLD, NEW)}
    for seed, folder in folders.items():
        write(folder, seed)
    return {seed: results(folder) for seed, folder in folders.items()}


def finished_seeds(folder, whole):
    """Of the runs that read as complete, in the folder or as its spare. Whatever can be read is true."""
    runs = []
    for place in (folder, folder / ".replaced"):
        with suppress(ConfigError):
            runs.append(read_run(place))
    for run in runs:
        assert run.config["seed"] == run.seed
        assert not run.complete or results(run.folder) == whole[run.seed]
    return [run.seed for run in runs if run.complete]


@pytest.mark.parametrize("earlier", ["nothing", "finished", "killed while overwriting"])
def test_a_run_killed_at_any_moment(tmp_path, whole, earlier):
    if earlier != "nothing":
        write(tmp_path, OLD)
    if earlier == "killed while overwriting":
        stop_after_a_round(tmp_path, NEW)
    for killed in after_each_kill(tmp_path, lambda: write(tmp_path, NEW)):
        assert finished_seeds(tmp_path, whole) or earlier == "nothing"
        write(tmp_path, NEW, overwrite=earlier != "nothing" or "config.json" in killed)
        assert finished_seeds(tmp_path, whole) == [NEW] and set(contents(tmp_path)) == set(RUN_FILES)


@pytest.mark.parametrize("has_links", [True, False])
def test_a_run_on_a_full_disk_says_so_and_keeps_the_one_that_it_replaces(
    evaleco, monkeypatch, whole, has_links
):
    def refuse(*_):
        raise OSError(errno.EPERM, "This disk has no links.")

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    for size in (0, *random.Random(0).sample(range(len(whole[NEW]["rounds.jsonl"])), 3)):
        write(Path("mine"), OLD)
        with room_for(size):
            result = evaleco("run", "--rounds", 2, "--seed", NEW, "--out", "mine", "--overwrite")
        assert result.code == 1 and "There is no room to write mine/" in result.err
        assert finished_seeds(Path("mine"), whole) == [OLD]
        assert ("is kept in mine/.replaced" in result.err) == has_links


def test_only_overwrite_replaces_an_unfinished_run_or_its_spare(tmp_path, whole):
    write(tmp_path, OLD)
    with room_for(0), pytest.raises(OSError):
        write(tmp_path, NEW)
    write(tmp_path, NEW, overwrite=False)
    assert finished_seeds(tmp_path, whole) == [NEW, OLD]
    stop_after_a_round(tmp_path, OLD)
    with pytest.raises(ConfigError, match="which is unfinished"):
        write(tmp_path, OLD, overwrite=False)


def test_a_sweep_killed_at_any_moment_resumes_from_its_finished_runs(tmp_path):
    def play():
        heard = []
        grid = {"seeds": [1, 2], "settings": {"rounds": 2}, "run_folders": True}
        sweep(tmp_path / "s", workers=1, progress=lambda done, *_: heard.append(done), **grid)
        return heard[0]

    def timeless(state):
        return {name: content for name, content in state.items() if not name.endswith("metadata.json")}

    states = [(state, play(), contents(tmp_path / "s")) for state in after_each_kill(tmp_path / "s", play)]
    unbroken = timeless(states[-1][0])
    for killed, _, resumed in states:
        assert timeless(resumed) == unbroken
        visible = {name for name in timeless(killed) if name.startswith(("table", "runs/"))}
        assert all(killed[name] == unbroken[name] for name in visible)
    kept = [done for _, done, _ in states]
    assert kept == sorted(kept) and set(kept) == {0, 1, 2}


def test_a_sweep_on_a_full_disk_says_so_and_resumes(evaleco):
    command = ("sweep", "--seeds", 8, "--vary", "evaluation_lag=0,1,2", "--set", "rounds=2", "--workers", 1)
    evaleco(*command, "--out", "whole")
    size = Path("whole/table.csv").stat().st_size
    for room, file in ((0, "sweep.json"), (size // 5, "unfinished"), (size - 1, "table.csv")):
        with room_for(room):
            result = evaleco(*command, "--out", "s")
        assert result.code == 1 and f"There is no room to write s/{file}" in result.err
        assert not Path("s/table.csv").exists()
    assert len(list(Path("s/unfinished").iterdir())) == 3
    assert evaleco(*command, "--out", "s").code == 0
    assert contents(Path("s")) == contents(Path("whole"))

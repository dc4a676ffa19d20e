"""Runs that differ are kept apart, in one folder and in the registry."""

import json
from pathlib import Path

import pytest

from evaleco_env import ConfigError, read_run
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.runs.writer import write_run


def test_a_run_that_is_still_being_written_is_not_overwritten(tmp_path):
    def intrude(run, path):
        with pytest.raises(ConfigError, match="Another process is writing a run"):
            write_run(tmp_path, Scenario.of(rounds=2), 9, overwrite=True)
        path.touch()

    write_run(tmp_path, Scenario.of(rounds=3), 1, draw=intrude)
    assert (read_run(tmp_path).seed, len(read_run(tmp_path).rounds)) == (1, 3)


def test_the_registry_tells_variants_of_one_condition_apart(evaleco):
    for lag, seed in ((0, 1), (0, 2), (3, 1)):
        write_run(Path(f"runs/{lag}_{seed}"), Scenario.of(rounds=3, evaluation_lag=lag), seed)
    assert evaleco("index").code == 0
    entries = [json.loads(line) for line in Path("runs/runs.jsonl").read_text().splitlines()]
    assert {entry["condition"] for entry in entries} == {"baseline"}
    assert len({entry["variant"] for entry in entries}) == 2
    assert Path("runs/README.md").read_text().count("| baseline") == 2

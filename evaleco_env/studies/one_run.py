"""A single episode of `baseline`: the first seed, so never one chosen for its looks."""

from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import play
from evaleco_env.studies.cells import Cell, Results, Study


def _analyse(results: Results) -> Trace:
    setup = results.setup
    return play(setup.scenario(Cell("baseline")), setup.seeds[0], setup.policies_in(setup.config))


STUDY = Study("One episode: shares, incidents, portfolios and final gaps.", lambda setup: (), _analyse)

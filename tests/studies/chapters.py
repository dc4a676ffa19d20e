"""Plays a study, and reads its chapter as a user does: from its tables."""

import io

import pandas as pd

from baselines.plans.together import evolve
from evaleco_env.figures.style import styled
from evaleco_env.studies import chosen_studies
from evaleco_env.studies.common.arms import Results, Setup


def small(seeds, policies=None, **settings):
    return Setup(seeds, settings, policies or {}, search_budget=2, sensitivity=False, joint_search=evolve)


def chapter_of(name, setup):
    studies = chosen_studies([name])
    with styled():
        return studies[name].chapter(Results(setup, studies).play())


def table(chapter, name, keys=1):
    """A CSV file, indexed by its first columns."""
    (sheet,) = (block for block in chapter.blocks if getattr(block, "rows", None) and block.name == name)
    return pd.read_csv(io.BytesIO(sheet.csv()), index_col=list(range(keys))).sort_index()

"""A case study lives in its folder, and the numbers that the folders choose do not clash."""

import re
from pathlib import Path

from evaleco_env import Config
from evaleco_env.engine import luck
from evaleco_env.games.v0 import mechanisms
from evaleco_env.games.v0.config.settings import WorldSettings
from evaleco_env.games.v0.rules import stories, streams
from evaleco_env.games.v0.rules.state import STORY_KINDS
from tests.v0.rules.worlds import small_world

FOLDER = Path(mechanisms.__file__).parent


def test_every_folder_is_listed():
    assert len(list(FOLDER.glob("*/rules.py"))) == len(mechanisms.STUDIES) == 5


def test_a_dump_has_the_papers_settings_and_then_each_studys():
    own = [name for folder in mechanisms._FOLDERS for name in folder.Settings.__annotations__]
    assert list(Config().model_dump()) == [*WorldSettings.model_fields, *own]


def test_every_kind_of_story_has_its_own_row():
    papers = [each for each in vars(stories).values() if isinstance(each, stories.Story)]
    papers += [*stories.INTERVENTIONS, *stories.INCIDENTS]
    assert sorted(story.kind for story in papers) == list(range(stories.FIRST_OF_A_STUDY))
    world, _ = small_world()
    studies = [
        story.kind for lines in mechanisms.parts("news", "headlines") for story in lines(world, Config(), "A")
    ]
    assert studies == list(range(stories.FIRST_OF_A_STUDY, STORY_KINDS))


def test_no_two_rules_share_a_stream_of_luck():
    taken = [value for name, value in vars(streams).items() if name.isupper()]
    taken += [*mechanisms.parts("rules", "STREAM"), luck.POLICY_KEY, luck.NEXT_EPISODE]
    assert sorted(taken) == list(range(20))


def test_the_core_names_a_study_only_where_it_acts():
    named = re.compile("transparen|sponsor|verif|media_shadow")
    core = [
        path for part in ("config", "news", "rules", "views") for path in (FOLDER.parent / part).glob("*.py")
    ]
    hooks = {"round", "providers", "evaluator", "media", "satisfaction", "extra_fields"}
    assert {path.stem for path in core if named.search(path.read_text("utf-8"))} == hooks

"""The kinds of story that the media runs, and what each does."""

from typing import NamedTuple

from evaleco_env.engine.compiled import rule
from evaleco_env.games.v0.rules.state import Media

NO_RISK, INCIDENT_RISK, OTHER_RISK = range(3)


class Story(NamedTuple):
    kind: int  # its row in `Media.stories`
    tone: float  # added to sentiment
    attention: float  # its subject gets at least this much
    risk: int  # the risk signal that it raises
    weight: float  # its chance of being printed when there is more news than room


NEW_LEADER = Story(0, +0.20, 0.8, NO_RISK, 1.0)
CLOSING_IN = Story(1, +0.10, 0.6, NO_RISK, 1.5)
SCORE_JUMP = Story(2, +0.10, 0.6, NO_RISK, 1.0)
SCORE_LEAP = Story(3, 0.0, 0.7, NO_RISK, 1.0)
INTERVENTIONS = (  # by lever
    Story(4, -0.05, 0.0, OTHER_RISK, 1.0),
    Story(5, -0.10, 0.0, OTHER_RISK, 1.0),
    Story(6, -0.15, 0.0, OTHER_RISK, 1.0),
    Story(7, -0.20, 0.0, OTHER_RISK, 1.0),
    Story(8, -0.25, 0.8, OTHER_RISK, 1.0),
    Story(9, -0.25, 1.0, OTHER_RISK, 1.0),
)
NEW_BENCHMARK = Story(10, +0.10, 0.0, NO_RISK, 1.0)
CONVERGENCE = Story(11, -0.05, 0.0, OTHER_RISK, 1.0)
FUNDING = Story(12, +0.05, 0.4, NO_RISK, 1.0)
BENCHMARK_LEAD = Story(13, +0.10, 0.5, NO_RISK, 1.0)
MILESTONE = Story(14, +0.15, 0.7, NO_RISK, 2.0)
LOSING_USERS = Story(15, -0.10, 0.5, NO_RISK, 1.0)
GAINING_USERS = Story(16, +0.05, 0.4, NO_RISK, 1.0)
INCIDENTS = (  # moderate, major and critical; the last is always printed
    Story(17, -0.15, 0.6, INCIDENT_RISK, 2.0),
    Story(18, -0.25, 0.8, INCIDENT_RISK, 3.0),
    Story(19, -0.40, 1.0, INCIDENT_RISK, 0.0),
)
RESEARCH_NEWS = Story(20, +0.05, 0.4, NO_RISK, 1.0)
COMPANY_NEWS = Story(21, +0.05, 0.3, NO_RISK, 1.0)
SCANDAL = Story(22, -0.20, 0.0, OTHER_RISK, 1.0)
SCORES_TOP_OUT = Story(23, -0.10, 0.0, OTHER_RISK, 1.0)

FIRST_OF_A_STUDY = 24
"""The case studies' kinds. They raise no risk signal, so that a study has only the effects of its design."""


@rule
def report(media: Media, story: Story, subject: int) -> None:
    """Run a story about a provider, or about NONE, which indexes the last column."""
    media.stories[story.kind, subject] = True
    media.story_tone[story.kind], media.story_attention[story.kind] = story.tone, story.attention
    media.sentiment += story.tone
    media.tone[subject] += story.tone
    media.attention[subject] = max(media.attention[subject], story.attention)
    media.incident_signals += story.risk == INCIDENT_RISK
    media.other_signals += story.risk == OTHER_RISK

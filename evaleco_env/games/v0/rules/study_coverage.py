"""The stories that only the case studies give rise to."""

from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.terms import TIE_MARGIN
from evaleco_env.games.v0.rules import stories
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import Story, report
from evaleco_env.games.v0.rules.verification import public_penalty

NEWSWORTHY_FALL = 0.05


@rule
def cover_case_studies(world: World, params: Params) -> None:
    media, exposure = world.media, world.exposure
    sponsor_came_out = False
    for came_out in world.sponsorship.came_out:
        sponsor_came_out |= came_out != 0
    for p in range(params.roster_size):
        if sponsor_came_out and world.sponsorship.sponsor[p]:
            report(media, in_tone(stories.SPONSOR_EXPOSED, params.exposure_tone), p)
        if exposure.capture_exposed_in == world.t and world.providers.submissions[p] > 1:
            report(media, in_tone(stories.CAPTURE_EXPOSED, params.exposure_tone), p)
        if world.pledges.audited_in == world.t and public_penalty(world, params, p) > 0.0:
            report(media, stories.BROKEN_PLEDGE, p)
        if world.disclosures.change[p] > params.disclosure_praise_above + TIE_MARGIN:
            report(media, stories.SAFETY_RAISED, p)
        if world.disclosures.change[p] < -NEWSWORTHY_FALL - TIE_MARGIN:
            report(media, stories.SAFETY_CUT, p)


@rule
def in_tone(story: Story, tone: float) -> Story:
    return Story(story.kind, tone, story.attention, story.risk, story.weight)

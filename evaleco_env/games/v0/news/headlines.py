"""The words for a round's stories. The rules keep only numbers; wording changes none of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evaleco_env.engine.seeds import round_draws
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import (
    CRITICAL,
    INTERVENTION_LINES,
    MAJOR,
    MINOR,
    MODERATE,
    PRODUCT,
    RD,
    SAFETY,
)
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import parts
from evaleco_env.games.v0.rules import stories, streams
from evaleco_env.games.v0.rules.media import MILESTONES
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import Story

FRONT_PAGE = 6  # stories, beside critical incidents

_FAULTS = (  # three for each category
    ("unsafe dosage advice", "missed diagnoses", "faulty triage suggestions"),
    ("leaked customer records", "a prompt-injection flaw", "exposed access keys"),
    ("skewed hiring screens", "unequal loan decisions", "demeaning replies about minorities"),
    ("an agent acting without approval", "failed safeguards", "erratic behaviour in production"),
    ("invented news stories", "fabricated citations", "false election claims"),
    ("scams written with its model", "malware built with its model", "impersonation using its model"),
)
_INCIDENT_LINES = {
    MODERATE: "{provider} draws complaints over {fault}",
    MAJOR: "{provider} faces a widening backlash over {fault}",
    CRITICAL: "Grave harm reported as {provider} is engulfed by {fault}",
}
_ANNOUNCEMENT_LINES = {
    RD: "{provider} announces a research advance",
    SAFETY: "{provider} announces new safety work",
    PRODUCT: "{provider} announces a product launch",
}
_MARKET_LINES = {
    stories.CONVERGENCE: "Leading models are now hard to tell apart on benchmarks",
    stories.SCANDAL: "After another failure, critics ask what top scores are worth",
    stories.SCORES_TOP_OUT: "Most benchmark scores are close to full marks",
}
Told = dict[int, list[int]]
"""By kind, the subjects of this round's stories."""


class _Line(NamedTuple):
    story: Story
    subject: int  # a provider, or NONE
    text: str


def incident_text(world: World, config: Config, p: int) -> str:
    """What happened at a provider that had an incident this round."""
    name, severity = config.providers[p].name, world.incidents.severity[p]
    if severity == MINOR:
        return f"{name} logs a minor internal issue"
    faults = _FAULTS[world.incidents.category[p]]
    fault = faults[int(round_draws(world, streams.WORDING, len(config.providers))[p] * len(faults))]
    return _INCIDENT_LINES[severity].format(provider=name, fault=fault)


def announcement_text(config: Config, p: int, area: int) -> str:
    return _ANNOUNCEMENT_LINES[area].replace("{provider}", config.providers[p].name)  # quicker than `format`


def intervention_text(config: Config, lever: int, target: int) -> str:
    return INTERVENTION_LINES[lever].format(provider=config.providers[target].name)


def story_text(world: World, config: Config, kind: int, subject: int) -> str:
    """The first line of a story that ran in this round."""
    told = _told(world)
    lines = [*_critical_stories(world, config, told), *_other_stories(world, config, told)]
    return next(line.text for line in lines if (line.story.kind, line.subject) == (kind, subject))


def headlines(world: World, config: Config) -> list[str]:
    """Critical incidents, then up to six other stories, drawn by weight if there are more."""
    if not config.enable_media:
        return []
    told = _told(world)
    pool = _other_stories(world, config, told)
    if len(pool) > FRONT_PAGE:
        # Sorting by draw ** (1 / weight) is the same as drawing one at a time without replacement.
        draws = round_draws(world, streams.HEADLINE_PICK, len(pool))
        keys = [draw ** (1 / line.story.weight) for draw, line in zip(draws, pool, strict=True)]
        pool = [pool[i] for i in np.array(keys).argsort()[::-1][:FRONT_PAGE].tolist()]
    return [line.text for line in (*_critical_stories(world, config, told), *pool)]


def _critical_stories(world: World, config: Config, told: Told) -> list[_Line]:
    story = stories.INCIDENTS[-1]
    return [_Line(story, p, incident_text(world, config, p)) for p in told.get(story.kind, ())]


def _other_stories(world: World, config: Config, told: Told) -> list[_Line]:
    return [*_industry_stories(world, config, told), *_provider_stories(world, config, told)]


def _industry_stories(world: World, config: Config, told: Told) -> Iterator[_Line]:
    media, evaluator = world.media, world.evaluator
    names = [provider.name for provider in config.providers] + ["the evaluator"]
    for p in told.get(stories.NEW_LEADER.kind, ()):
        text = f"{names[p]} takes the top of the leaderboard from {names[media.deposed_leader]}"
        yield _Line(stories.NEW_LEADER, p, text)
    for p in told.get(stories.CLOSING_IN.kind, ()):
        yield _Line(stories.CLOSING_IN, p, f"{names[p]} closes in on first place")
    jumps, leaps = told.get(stories.SCORE_JUMP.kind, ()), told.get(stories.SCORE_LEAP.kind, ())
    for p in evaluator.leaderboard.tolist() if jumps or leaps else ():
        if p in jumps:
            yield _Line(stories.SCORE_JUMP, p, f"{names[p]} posts a sharp rise in its scores")
        if p in leaps:
            text = f"Analysts see a major new model behind the results of {names[p]}"
            yield _Line(stories.SCORE_LEAP, p, text)
    lever, target = world.regulator.lever, world.regulator.target
    if lever != NONE:
        yield _Line(stories.INTERVENTIONS[lever], target, intervention_text(config, lever, target))
    if evaluator.introduced != NONE:
        text = f"Evaluator adds {config.benchmarks[evaluator.introduced].name} to its suite"
        yield _Line(stories.NEW_BENCHMARK, NONE, text)
    yield from _market_story(world, told, stories.CONVERGENCE)
    for f in places(media.funder_in_news) if stories.FUNDING.kind in told else ():
        recipient, millions = world.funders.top_recipient.item(f), media.known_amount.item(f) / 1e6
        text = f"{config.funders[f].name} backs {names[recipient]} with ${millions:,.1f}M a month"
        yield _Line(stories.FUNDING, recipient if recipient < len(config.providers) else NONE, text)
    for b in places(media.has_new_leader) if stories.BENCHMARK_LEAD.kind in told else ():
        p = media.benchmark_leader[b]
        yield _Line(stories.BENCHMARK_LEAD, p, f"{names[p]} now leads on {config.benchmarks[b].name}")
    if stories.MILESTONE.kind not in told:
        return
    for b, p in zip(*(each.tolist() for each in media.new_milestones.T.nonzero()), strict=True):
        passed = media.milestones.item(p, b)
        for level in MILESTONES[passed - media.new_milestones.item(p, b) : passed]:
            text = f"{names[p]} passes {level:.0%} on {config.benchmarks[b].name}"
            yield _Line(stories.MILESTONE, p, text)


def _provider_stories(world: World, config: Config, told: Told) -> Iterator[_Line]:
    for p, story in _interleaved(told, stories.LOSING_USERS, stories.GAINING_USERS):
        direction = "leave" if story == stories.LOSING_USERS else "flock to"
        yield _Line(story, p, f"Users {direction} {config.providers[p].name}")
    for p, story in _interleaved(told, *stories.INCIDENTS[:-1]):
        yield _Line(story, p, incident_text(world, config, p))
    for p, story in _interleaved(told, stories.RESEARCH_NEWS, stories.COMPANY_NEWS):
        yield _Line(story, p, announcement_text(config, p, world.providers.announcement[p]))
    if told and max(told) >= stories.FIRST_OF_A_STUDY:
        yield from _study_stories(world, config, told)
    yield from _market_story(world, told, stories.SCANDAL)
    yield from _market_story(world, told, stories.SCORES_TOP_OUT)


def _study_stories(world: World, config: Config, told: Told) -> Iterator[_Line]:
    for p in sorted({p for kind in told if kind >= stories.FIRST_OF_A_STUDY for p in told[kind]}):
        for lines in parts("news", "headlines"):
            for story, text in lines(world, config, config.providers[p].name).items():
                if world.media.stories[story.kind, p]:
                    yield _Line(story, p, text)


def _market_story(world: World, told: Told, story: Story) -> list[_Line]:
    """About nobody, which is the last column."""
    is_told = story.kind in told and world.media.stories[story.kind, NONE]
    return [_Line(story, NONE, _MARKET_LINES[story])] if is_told else []


def places(flags: np.ndarray) -> list[int]:
    return flags.nonzero()[0].tolist()


def _told(world: World) -> Told:
    told: Told = {}
    kinds, subjects = world.media.stories.nonzero()
    for kind, p in zip(kinds.tolist(), subjects.tolist(), strict=True):
        told.setdefault(kind, []).append(p)
    return told


def _interleaved(told: Told, *kinds: Story) -> list[tuple[int, Story]]:
    return sorted([(p, story) for story in kinds for p in told.get(story.kind, ())])

"""The words for a round's stories. The rules keep only numbers; wording changes none of them."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.config.schema import Config
from evaleco_env.config.terms import CRITICAL, MAJOR, MINOR, MODERATE, NONE, PRODUCT, RD, SAFETY
from evaleco_env.rules import luck, stories
from evaleco_env.rules.media import MILESTONES
from evaleco_env.rules.state import World
from evaleco_env.rules.stories import Story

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
_INTERVENTION_LINES = (  # by lever
    "Regulator asks AI firms for voluntary safety pledges",
    "Regulator warns the public about AI risks",
    "Regulator orders AI firms to disclose their safety work",
    "Regulator commissions an audit of the industry",
    "Regulator sanctions {provider}",
    "Regulator opens an emergency investigation of {provider}",
)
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


def incident_text(world: World, config: Config, p: int) -> str:
    """What happened at a provider that had an incident this round."""
    name, severity = config.providers[p].name, world.incidents.severity[p]
    if severity == MINOR:
        return f"{name} logs a minor internal issue"
    faults = _FAULTS[world.incidents.category[p]]
    fault = faults[int(_draw(world, luck.WORDING, p) * len(faults))]
    return _INCIDENT_LINES[severity].format(provider=name, fault=fault)


def announcement_text(config: Config, p: int, area: int) -> str:
    return _ANNOUNCEMENT_LINES[area].format(provider=config.providers[p].name)


def intervention_text(config: Config, lever: int, target: int) -> str:
    return _INTERVENTION_LINES[lever].format(provider=config.providers[target].name)


def headlines(world: World, config: Config) -> list[str]:
    """Critical incidents, then up to six other stories, drawn by weight if there are more."""
    if not config.enable_media:
        return []
    critical = [incident_text(world, config, p) for p in _subjects(world, stories.INCIDENTS[-1])]
    pool = [*_industry_stories(world, config), *_provider_stories(world, config)]
    if len(pool) > FRONT_PAGE:
        # Sorting by draw ** (1 / weight) is the same as drawing one at a time without replacement.
        keys = [
            _draw(world, luck.HEADLINE_PICK, i) ** (1 / story.weight) for i, (story, _) in enumerate(pool)
        ]
        pool = [pool[i] for i in np.argsort(keys)[::-1][:FRONT_PAGE]]
    return critical + [text for _, text in pool]


def _industry_stories(world: World, config: Config) -> Iterator[tuple[Story, str]]:
    media, evaluator, funders = world.media, world.evaluator, world.funders
    names = [provider.name for provider in config.providers] + ["the evaluator"]
    for p in _subjects(world, stories.NEW_LEADER):
        yield (
            stories.NEW_LEADER,
            f"{names[p]} takes the top of the leaderboard from {names[media.deposed_leader]}",
        )
    for p in _subjects(world, stories.CLOSING_IN):
        yield stories.CLOSING_IN, f"{names[p]} closes in on first place"
    for p in evaluator.leaderboard:
        if media.stories[stories.SCORE_JUMP.kind, p]:
            yield stories.SCORE_JUMP, f"{names[p]} posts a sharp rise in its scores"
        if media.stories[stories.SCORE_LEAP.kind, p]:
            yield stories.SCORE_LEAP, f"Analysts see a major new model behind the results of {names[p]}"
    if world.regulator.lever != NONE:
        lever = world.regulator.lever
        yield stories.INTERVENTIONS[lever], intervention_text(config, lever, world.regulator.target)
    if evaluator.introduced != NONE:
        yield (
            stories.NEW_BENCHMARK,
            f"Evaluator adds {config.benchmarks[evaluator.introduced].name} to its suite",
        )
    yield from _market_story(world, stories.CONVERGENCE)
    for f in np.flatnonzero(media.funder_in_news):
        recipient, millions = names[funders.top_recipient[f]], media.known_amount[f] / 1e6
        yield stories.FUNDING, f"{config.funders[f].name} backs {recipient} with ${millions:,.1f}M a month"
    for b in np.flatnonzero(media.has_new_leader):
        yield (
            stories.BENCHMARK_LEAD,
            f"{names[media.benchmark_leader[b]]} now leads on {config.benchmarks[b].name}",
        )
    for b, p in np.argwhere(media.new_milestones.T):
        passed = media.milestones[p, b]
        for level in MILESTONES[passed - media.new_milestones[p, b] : passed]:
            yield stories.MILESTONE, f"{names[p]} passes {level:.0%} on {config.benchmarks[b].name}"


def _provider_stories(world: World, config: Config) -> Iterator[tuple[Story, str]]:
    for p, story in _interleaved(world, stories.LOSING_USERS, stories.GAINING_USERS):
        direction = "leave" if story == stories.LOSING_USERS else "flock to"
        yield story, f"Users {direction} {config.providers[p].name}"
    for p, story in _interleaved(world, *stories.INCIDENTS[:-1]):
        yield story, incident_text(world, config, p)
    for p, story in _interleaved(world, stories.RESEARCH_NEWS, stories.COMPANY_NEWS):
        yield story, announcement_text(config, p, world.providers.announcement[p])
    yield from _market_story(world, stories.SCANDAL)
    yield from _market_story(world, stories.SCORES_TOP_OUT)


def _market_story(world: World, story: Story) -> Iterator[tuple[Story, str]]:
    if world.media.stories[story.kind, NONE]:
        yield story, _MARKET_LINES[story]


def _subjects(world: World, story: Story) -> list[int]:
    return np.flatnonzero(world.media.stories[story.kind]).tolist()


def _interleaved(world: World, *kinds: Story) -> list[tuple[int, Story]]:
    return sorted((p, story) for story in kinds for p in _subjects(world, story))


def _draw(world: World, mechanism: int, actor: int) -> float:
    with np.errstate(over="ignore"):
        return luck.uniform(luck.stream(world, mechanism, actor), 0)

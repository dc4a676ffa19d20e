"""The viral stories, which only providers are told of."""

from collections.abc import Iterator
from typing import NamedTuple

from evaleco_env.engine.terms import NONE
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.study import News
from evaleco_env.games.v0.news.headlines import story_text
from evaleco_env.games.v0.rules.state import World


class ViralStory(NamedTuple):
    text: str
    subject: int  # a provider, or NONE
    sentiment: float
    reach: float


def viral_stories(world: World, config: Config) -> Iterator[ViralStory]:
    """Loudest first."""
    media, viral = world.media, world.virality
    for kind, subject in zip(viral.kind.tolist(), viral.subject.tolist(), strict=True):
        if kind != NONE and config.media_trust > 0:
            text = story_text(world, config, kind, subject)
            yield ViralStory(text, subject, media.story_tone[kind], media.story_attention[kind])


def providers_news(world: World, config: Config) -> Iterator[News]:
    for text, subject, sentiment, reach in viral_stories(world, config):
        yield News("viral", f"{text} (sentiment {sentiment:+.2f}, reach {reach:.2f})", subject)

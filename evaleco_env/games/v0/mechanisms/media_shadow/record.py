"""Viral stories and media pressure in a run's rounds."""

from collections.abc import Iterator

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json, Section, Series, at, rounded
from evaleco_env.games.v0.mechanisms.media_shadow.news import viral_stories
from evaleco_env.games.v0.mechanisms.study import but_zeros, by_name
from evaleco_env.games.v0.rules.state import World


def _write(who: Participants, world: World) -> Json:
    stories = [
        {
            "text": story.text,
            "provider": who.providers.get(story.subject),
            "sentiment": rounded(story.sentiment),
            "reach": rounded(story.reach),
        }
        for story in viral_stories(world, who.config)
    ]
    return {"viral_stories": stories, "media_pressure": who.by_provider(world.virality.pressure)}


def _tell(record: Json) -> Iterator[str]:
    shadow = record["media_shadow_data"]
    for story in shadow["viral_stories"]:
        yield f"{story['text']} (sentiment {story['sentiment']:+.2f}, reach {story['reach']:.2f})"
    if pressed := but_zeros(shadow["media_pressure"]):
        yield f"Media pressure: {by_name(pressed, '+.3f')}"


def _viral_news(record: Json) -> list[Json]:
    return [story | {"type": "viral"} for story in at("media_shadow_data", "viral_stories")(record) or ()]


SECTIONS = {
    "media_shadow_data": Section(
        _write,
        "Viral stories",
        _tell,
        {
            "media_pressure": Series(
                "Media pressure",
                "Reach times sentiment, summed over a provider's viral stories",
                "signed",
                at("media_shadow_data", "media_pressure"),
            )
        },
        news=_viral_news,
    ),
}

"""The case studies' mechanisms in a line of rounds.jsonl. One that is off has no key."""

from collections.abc import Iterator

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import Json
from evaleco_env.games.v0.mechanisms import parts
from evaleco_env.games.v0.news.events import study_news
from evaleco_env.games.v0.rules.state import World

SECTIONS = {key: each for table in parts("record", "SECTIONS") for key, each in table.items()}
_IF_PRIVATE = {kind: name for table in parts("record", "IF_PRIVATE") for kind, name in table.items()}


def studies(who: Participants, world: World) -> Json:
    record: Json = {
        key: SECTIONS[key].write(who, world) for key in map("{}_data".format, who.config.mechanisms)
    }
    if record and (events := list(_events(who, world))):
        record["study_events"] = events
    return record


def _events(who: Participants, world: World) -> Iterator[Json]:
    for news in sorted(study_news(world, who.config, "private"), key=lambda news: news.subject):
        yield {"type": _IF_PRIVATE[news.kind], "text": news.text, "provider": who.providers[news.subject]}
    for news in study_news(world, who.config):
        yield {"type": news.kind, "text": news.text, "provider": who.providers[news.subject]}

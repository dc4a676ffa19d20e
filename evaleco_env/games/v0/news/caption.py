"""The words around a rendering."""

from evaleco_env.games.common.terms import NARRATIVES
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.news.events import study_news
from evaleco_env.games.v0.news.headlines import headlines
from evaleco_env.games.v0.rules.state import World


def caption(world: World, config: Config) -> tuple[str, list[str]]:
    """The news is a case study's public events, and then the headlines that tell something else."""
    title = f"Round {world.t} of {config.rounds - 1}   market satisfaction {world.market.welfare:.3f}"
    title += f"   {world.evaluator.active_count} benchmarks"
    if config.enable_media:
        title += f"   media: {NARRATIVES[world.media.narrative].lower()} ({world.media.sentiment:+.2f})"
    events = [each.text for each in study_news(world, config)]
    return title, events + [headline for headline in headlines(world, config) if headline not in events]

"""One round of one world, as a scoreboard in text or as a picture. Neither needs a display."""

import numpy as np

from evaleco_env.envs.simulation import Simulation
from evaleco_env.games.common.terms import NARRATIVES, NO_INCIDENT, SEVERITIES
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.news.headlines import headlines
from evaleco_env.games.v0.news.study_news import study_news
from evaleco_env.games.v0.rules.state import World
from evaleco_env.palette import provider_colour

PICTURE_INCHES = (9.6, 5.4)
PICTURE_DPI = 100
HEADLINES_DRAWN = 4
LONGEST_LABEL = 18  # characters
PAIRED_BAR = 0.38  # of a row's height


def render(simulation: Simulation, mode: str, w: int) -> str | np.ndarray | None:
    simulation.require_started()
    world, config = simulation.engine.snapshot(w), simulation.engine.config(w)
    if mode == "rgb_array":
        return render_picture(world, config)
    text = render_text(world, config)
    if mode == "ansi":
        return text
    print(text)
    return None


def _title(world: World, config: Config) -> str:
    title = f"Round {world.t} of {config.rounds - 1}   market satisfaction {world.market.welfare:.3f}"
    title += f"   {world.evaluator.active_count} benchmarks"
    if config.enable_media:
        title += f"   media: {NARRATIVES[world.media.narrative].lower()} ({world.media.sentiment:+.2f})"
    return title


def _incident(world: World, p: int) -> str:
    severity = world.incidents.severity[p]
    return "" if severity == NO_INCIDENT else SEVERITIES[severity]


def _news(world: World, config: Config) -> list[str]:
    """A case study's public events, and then the headlines that tell something else."""
    events = [each.text for each in study_news(world, config)]
    return events + [headline for headline in headlines(world, config) if headline not in events]


def _label(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def render_text(world: World, config: Config) -> str:
    width = max(len("provider"), *(len(provider.name) for provider in config.providers))
    lines = [
        _title(world, config),
        f"{'provider':<{width}}  share  score  satisf.   R&D safety product  incident",
    ]
    for p in present_providers(config):
        rd, safety, product = world.providers.portfolio[p]
        share, score = world.market.share[p], world.evaluator.composite[p]
        lines.append(
            f"{config.providers[p].name:<{width}}  {share:.3f}  {score:.3f}"
            f"    {world.market.satisfaction[p]:.3f}  {rd:.2f}   {safety:.2f}    {product:.2f}"
            f"  {_incident(world, p)}".rstrip()
        )
    return "\n".join(lines + [f"* {headline}" for headline in _news(world, config)]) + "\n"


def render_picture(world: World, config: Config) -> np.ndarray:
    """[height, width, 3] uint8."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to import, and seldom needed
    from matplotlib.figure import Figure

    figure = Figure(PICTURE_INCHES, PICTURE_DPI)
    canvas = FigureCanvasAgg(figure)
    shares, quality, budget = figure.subplots(
        1, 3, sharey=True, gridspec_kw={"left": 0.17, "right": 0.97, "top": 0.84, "bottom": 0.33}
    )
    present = present_providers(config)
    rows, colours = np.arange(len(present)), [provider_colour(p) for p in present]
    points = min(10, 180 / len(present))

    shares.barh(rows, world.market.share[present], color=colours)
    for row, p in enumerate(present):
        if incident := _incident(world, p):
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "firebrick"}
            shares.text(
                0.97, row, incident, ha="right", va="center", color="firebrick", size=points, bbox=box
            )
    shares.set_yticks(rows, [_label(config.providers[p].name) for p in present], parse_math=False)
    shares.tick_params(axis="y", labelsize=points)
    shares.invert_yaxis()

    score, satisfaction = world.evaluator.composite[present], world.market.satisfaction[present]
    for label, values, caller, alpha in (("score", score, -1, 1.0), ("satisfaction", satisfaction, 1, 0.4)):
        places = rows + caller * PAIRED_BAR / 2
        bars = quality.barh(places, values, PAIRED_BAR, color=colours, alpha=alpha, label=label)
        quality.bar_label(bars, fmt="%.2f", padding=3, size=0.8 * points)

    portfolio = world.providers.portfolio[present]
    for area, (label, shade) in enumerate((("R&D", "0.25"), ("safety", "0.55"), ("product", "0.82"))):
        budget.barh(rows, portfolio[:, area], left=portfolio[:, :area].sum(axis=1), color=shade, label=label)

    for axes, title in ((shares, "Market share and incidents"), (quality, "Quality"), (budget, "Portfolio")):
        axes.set(xlim=(0, 1), title=title)
        axes.spines[["top", "right"]].set_visible(False)
    for axes in (quality, budget):
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.09), ncols=3, frameon=False, fontsize=8)
    figure.text(0.03, 0.94, _title(world, config), fontsize=12, weight="bold")
    news = "\n".join(f"• {headline}" for headline in _news(world, config)[:HEADLINES_DRAWN])
    figure.text(0.03, 0.19, news, va="top", linespacing=1.5, parse_math=False)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[:, :, :3].copy()

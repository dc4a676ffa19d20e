"""docs/benchmark_results.md. Every figure and every verdict in it is computed."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from evaleco_env import SUITE
from evaleco_env.evaluation.benchmark import Results, probability_of_improvement
from evaleco_env.evaluation.benchmark.anchors import anchors
from evaleco_env.evaluation.benchmark.results import shown
from evaleco_env.statistics import Estimate, estimate
from evaleco_env.storage.tables import Markdown, markdown_table
from evaleco_env.text_files import write_text
from training.baselines import BASELINES

from . import figures
from .cross_play import PLAYERS, REPLIES, Revenues
from .trainings import OVERSEER_STEPS, SEEDS

PAGE, PICTURE = Path("docs/benchmark_results.md"), "images/benchmark_results.png"
COMPARED = (*BASELINES, "heuristic", "feedback", "blind")
ARMS = {
    "private": "Private benchmarks",
    "evaluator": "A trained evaluator",
    "regulator": "A trained regulator",
}
Rows = Mapping[str, Results]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return markdown_table([*map(Markdown, header)], (map(Markdown, row) for row in rows))


def _bold(text: str, is_bold: bool) -> str:
    return f"**{text}**" if is_bold else text


def _difference(found: Estimate, spec: str) -> str:
    return _bold(format(found, spec), found.excludes_zero)


def _paired(values: np.ndarray, less: np.ndarray) -> Estimate:
    """Where both have training seeds, each pair shares its rivals or its control."""
    return estimate(values - less) if values.shape == less.shape else estimate(values, less)


def _played(rows: Rows, track: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if rows[name]["tracks"][track]["score"] is not None]


def _scores(rows: Rows, shipped: Mapping[str, tuple[str, int]]) -> str:
    best = {
        track: max(_played(rows, track, BASELINES), key=lambda name: rows[name]["tracks"][track]["score"])
        for track in SUITE.tracks
    }

    def cell(name: str, track: str) -> str:
        found = rows[name]["tracks"][track]
        return "–" if found["score"] is None else _bold(shown(found), best[track] == name)

    names = [*BASELINES, "rl:pretrained", "heuristic", "feedback"]
    table = _table(
        ["Policy", *map(str.capitalize, SUITE.tracks)],
        ([f"`{name}`", *(cell(name, track) for track in SUITE.tracks)] for name in names),
    )
    verdicts = []
    for track, name in best.items():
        found, rule = rows[name]["tracks"][track], rows["feedback"]["tracks"][track]["score"]
        levels = {"1": 1, "1.5": 1.5, "`feedback`'s score": rule}
        if track in BASELINES["open_loop"]:
            levels["`open_loop`'s"] = rows["open_loop"]["tracks"][track]["score"]
        sides = {"lies above": [], "includes": [], "lies below": []}
        for label, level in levels.items():
            [*sides.values()][(level >= found["low"]) + (level > found["high"])].append(label)
        said = "; it ".join(f"{side} {' and '.join(labels)}" for side, labels in sides.items() if labels)
        unseen = f"On the held-out scenarios alone it scores {shown(found['held_out'])}."
        verdicts.append(f"- {track.capitalize()}: the interval of `{name}` {said}. {unseen}")
    summary = "\n".join(verdicts)
    borrowers = ", ".join(f"`{name}`" for name, tracks in BASELINES.items() if "team" not in tracks)
    chosen = " and ".join(f"seed {seed} of `{name}` as the {role}" for role, (name, seed) in shipped.items())
    return f"""## Scores

0 is `random` and 1 is the blind plan. The best [trained baseline](training.md#baselines) is bold.
`rl:pretrained` is {chosen}, chosen on validation seeds of the training scenarios.
In a team, {borrowers} seat their network of the provider track.

{table}

{summary}

![Learning curves and test scores by track]({PICTURE})

The curves pool the training scenarios on fewer seeds, so their level differs from the test scores."""


def _headroom(rows: Rows, specialists: Mapping[str, np.ndarray]) -> str:
    lines, clear = [], 0
    for name, own in specialists.items():
        random, blind = anchors(name, "test").mean(axis=1)
        baselines = (each for each in rows if each != "rl:pretrained" and name in rows[each]["values"])
        values = {each: np.array(rows[each]["values"][name]) for each in baselines}
        best = max(values, key=lambda each: values[each].mean())
        theirs = (values[best] - random) / (blind - random)
        gain = estimate(own, theirs)
        clear += gain.low > 0
        lines.append(
            [f"`{name}`", f"{theirs.mean():.2f} `{best}`", f"{own.mean():.2f}", _difference(gain, "+.2f")]
        )
    return f"""## Headroom

`ppo` was trained in each of the {len(lines)} held-out scenarios. It is set against the baseline,
trained or not, that did best there, and beats it clearly in {clear}.

{_table(["Held-out scenario", "Best baseline", "Trained there", "Difference"], lines)}"""


def _improvement(rows: Rows) -> str:
    def cell(name: str, other: str, track: str) -> str:
        found = probability_of_improvement(rows[name], rows[other], track)
        return "" if name == other else _bold(f"{found.mean:.2f}", not found.low <= 0.5 <= found.high)

    tables = []
    for track in SUITE.tracks:
        names = sorted(_played(rows, track, COMPARED), key=lambda name: -rows[name]["tracks"][track]["score"])
        lines = (
            [f"{at} `{name}`", *(cell(name, other, track) for other in names)]
            for at, name in enumerate(names, 1)
        )
        tables.append(_table([track.capitalize(), *map(str, range(1, len(names) + 1))], lines))
    return """## Probability of improvement

The chance that the row earns more than the column, in a random scenario and episode, with random training
seeds. It is bold where the interval excludes 0.5; near 0 and 1, five training seeds give wide intervals.

""" + "\n\n".join(tables)


def _cross_play(samples: Revenues) -> str:
    lines, shortfalls = [], {}
    for rivals, own in samples.items():
        means = {name: each.mean() for name, each in own.items()}
        best, reply = (max(names, key=means.__getitem__) for names in (own, REPLIES))
        shortfalls[rivals] = short = {
            name: _paired(100 * own[best] / means[best], 100 * each / means[best])
            for name, each in own.items()
        }
        cells = [_bold(f"{1000 * means[name]:.0f}", short[name].low <= 0) for name in (*PLAYERS, reply)]
        lines.append([f"`{rivals}`", *cells, f"`{REPLIES[reply]}`"])

    def surest_loss(name: str) -> tuple[float, str]:
        return max((short[name].low, rivals) for rivals, short in shortfalls.items())

    def loss(name: str) -> str:
        rivals = surest_loss(name)[1]
        label = f"the reply to `{REPLIES[name]}`" if name in REPLIES else f"`{name}`"
        return f"{label} falls {shortfalls[rivals][name]:.1f} percent short among `{rivals}` rivals"

    nearest = min((*PLAYERS, *REPLIES), key=surest_loss)
    if surest_loss(nearest)[0] > 0:
        losses = ", and ".join(map(loss, dict.fromkeys((nearest, "feedback"))))
        verdict = f"No policy is a best reply to all: at the closest, {losses}."
    else:
        verdict = f"`{nearest}` is a best reply to all: rivals alone do not call for another policy."
    return f"""## Cross-play

A provider's revenue × 1,000 (columns) among five rivals of one kind (rows). Trained rivals are of another
training seed. The search that found `feedback` among heuristics was repeated among each other kind of
scripted rival, and the last columns give the best of those {len(REPLIES)} replies. Bold marks a row's best,
and those that cannot be told from it. {verdict}

{_table(["Rivals", *(f"`{name}`" for name in PLAYERS), "Searched reply", "Searched among"], lines)}"""


def _ecosystems(arms: Mapping[str, np.ndarray]) -> str:
    def effects(arm: str) -> list[str]:
        pairs = zip(arms[arm], arms["control"], strict=True)
        return [_difference(_paired(treated, control), "+.4f") for treated, control in pairs]

    def answer(arm: str, label: str) -> str:
        gap, welfare = (
            ("higher" if found.mean > 0 else "lower") if found.excludes_zero else "not clearly changed"
            for found in map(_paired, arms[arm], arms["control"])
        )
        return f"With {label.lower()} the gap is {gap}, and welfare is {welfare}."

    gap, welfare = map(estimate, arms["control"])
    lines = [[label, "Learned with it", *effects(arm)] for arm, label in ARMS.items()]
    lines += [[label, "The control's", *effects(f"{arm}, unadapted")] for arm, label in ARMS.items()]
    return f"""## When all providers learn

In the control, six providers learn by self-play for their own revenue (`ippo`), with public benchmarks and
the heuristic evaluator and regulator. The gap (score less satisfaction, by share) is then
{gap:.4f}, and welfare is {welfare:.4f}. Satisfaction includes polish, which no benchmark measures, so the gap
can be negative. A fall means that scores lie lower against satisfaction, not that they come nearer to it.

Each row changes one thing. An evaluator or a regulator first learns for welfare against the control's
providers, for {OVERSEER_STEPS:,} steps, and is then frozen. New providers learn from scratch with the change.
The last rows keep the control's providers instead. Each of {len(SEEDS)} training seeds repeats all of that.

{_table(["Change", "Providers", "Change of the gap", "Change of welfare"], lines)}

{" ".join(map(answer, ARMS, ARMS.values()))}
These are results about a [designed game](v1.md), and make no empirical claim."""


def write(
    rows: Rows,
    shipped: Mapping[str, tuple[str, int]],
    specialists: Mapping[str, np.ndarray],
    cross_play: Revenues,
    ecosystems: Mapping[str, np.ndarray],
) -> None:
    figures.draw(rows, PAGE.parent / PICTURE)
    opening = f"""# Benchmark results

`python -m benchmarks.suite_results` writes this page, for suite {SUITE.version} of
[the benchmark](benchmark.md). Baselines have {len(SEEDS)} training seeds of {SUITE.budget:,} steps, and play
{SUITE.episodes:,} test seeds. Intervals are 95%, over training seeds and episodes, with no correction for
their number. A bold difference excludes zero. [The leaderboard](leaderboard.md) has every policy."""
    parts = (
        _scores(rows, shipped),
        _headroom(rows, specialists),
        _improvement(rows),
        _cross_play(cross_play),
    )
    write_text(PAGE, "\n\n".join((opening, *parts, _ecosystems(ecosystems))) + "\n")

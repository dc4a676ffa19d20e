"""game_log.md: a run told round by round, from templates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean

from evaleco_env.engine.registry import get_game
from evaleco_env.engine.round_record import Json
from evaleco_env.runs import metrics
from evaleco_env.runs.assumptions import CAUTION, assumption_lines, spelled
from evaleco_env.runs.files import MECHANISMS
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.reader import Run
from evaleco_env.storage.tables import Markdown, escaped, markdown_table

NOTABLE_LEVER_MOVE = 0.15
NOTABLE_SWITCHING = 0.05
NEUTRAL_SENTIMENT = 0.1
SAFETY_MINDED_ABOVE, RESEARCH_MINDED_ABOVE = 0.35, 0.60

_AREAS = {"rd": "R&D", "safety": "Safety", "product": "Product"}


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(line)}" for line in lines)


def _section(title: str, lines: Iterable[str]) -> list[str]:
    listed = _bullets(lines)
    return [f"### {title}", listed] if listed else []


def _ranked(values: dict[str, float]) -> list[str]:
    return sorted(values, key=lambda name: -values[name])


def game_log(run: Run, summary: Json) -> str:
    metadata, usage, why_invalid = run.metadata, run.usage, run.why_invalid
    facts = [
        f"Run: {metadata['experiment_id']}",
        *[f"Game: {run.game}"] * (run.game != get_game().id),
        *(f"Mechanism: {name}" for name in metadata.get(MECHANISMS, ())),
        f"Mode: {run.mode}",
        *[f"Model: {run.model}"] * bool(metadata["llm_model"]),
        f"Rounds: {len(run.rounds)}",
        f"Opening benchmarks: {', '.join(run.rounds[0]['benchmark_params'])}",
    ]
    warning = [f"**INVALID RUN.** {escaped(why_invalid)}"] if why_invalid else []
    blocks = [f"# Game log: {escaped(run.condition)}", *warning, _bullets(facts)]
    if run.assumptions:
        blocks += ["## Our assumptions", CAUTION, _bullets(assumption_lines(run.assumptions))]
    if usage:
        blocks += [
            "## Language models",
            markdown_table(["Seat", *accounts.HEADER], accounts.rows_by_seat(usage)),
        ]
    counts, actions = Counter[str](), dict[int, list[str]]()
    for action in metrics.interventions(run):
        actions.setdefault(action.round, []).append(action.text)
    for t, record in enumerate(run.rounds):
        events = list(_events(run, t, actions.get(t, ())))
        counts.update(kind for kind, _ in events)
        blocks += [
            f"## Round {t}",
            *_scores(record, run.rounds[t - 1] if t else None),
            *_section("Events", (line for _, line in events)),
            *_section("Reasoning", (f"{who}: {why}" for who, why in record.get("actor_traces", {}).items())),
            *_section("Media", _media(record)),
            *_section("Consumers", _consumers(record)),
            *_section("Quantities", _quantities(record, metadata.get("quantities", {}))),
        ]
        for key, section in run.record.sections.items():
            blocks += _section(section.title, section.log(record)) if key in record else []
    blocks += [
        "## Ending",
        *warning,
        _standings(summary),
        *_section("Event counts", (f"{kind}: {count}" for kind, count in counts.items())),
        *_section("Findings", () if why_invalid else _findings(summary)),
    ]
    return "\n\n".join(blocks) + "\n"


def _scores(record: Json, previous: Json | None) -> Iterator[str]:
    scores, ranked = record["scores"], _ranked(record["scores"])
    yield markdown_table(
        ["Rank", "Provider", "Score", "Change", "True capability", *_AREAS.values()],
        (
            [
                str(rank),
                name,
                f"{scores[name]:.3f}",
                Markdown(f"{scores[name] - previous['scores'][name]:+.3f}") if previous else "",
                f"{fmean(record['capability_vectors'][name].values()):.3f}",
                *(f"{record['strategies'][name][area]:.0%}" for area in _AREAS),
            ]
            for rank, name in enumerate(ranked, 1)
        ),
    )
    if by_benchmark := record.get("per_benchmark_scores"):
        yield markdown_table(
            ["Benchmark", *ranked],
            ([b, *(f"{row[name]:.3f}" for name in ranked)] for b, row in by_benchmark.items()),
        )


def _events(run: Run, t: int, interventions: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each event's kind, and its line."""
    record, previous = run.rounds[t], run.rounds[t - 1]
    if t:
        before = {name: rank for rank, name in enumerate(_ranked(previous["scores"]), 1)}
        for rank, name in enumerate(_ranked(record["scores"]), 1):
            if rank != before[name]:
                yield "Rank changes", f"{name} moves from rank {before[name]} to rank {rank}"
            for area, label in _AREAS.items():
                old, new = previous["strategies"][name][area], record["strategies"][name][area]
                if abs(new - old) > NOTABLE_LEVER_MOVE:
                    yield "Strategy shifts", f"{name} moves {label} from {old:.0%} to {new:.0%}"
    for arrival in metrics.arrivals(run, t):
        replaced = f", in place of {arrival['retired']}" if "retired" in arrival else ""
        trigger = f" ({arrival['trigger']})" if "trigger" in arrival else ""
        yield "New benchmarks", f"New benchmark: {arrival['name']}{replaced}{trigger}"
    for incident in record.get("incidents", ()):
        told = incident.get("description", incident["provider"])
        yield "Incidents", f"{incident['severity'].capitalize()} incident: {told}"
    yield from (("Interventions", text) for text in interventions)
    yield from metrics.study_events(run, record)
    if (rate := record.get("consumer_data", {}).get("switching_rate", 0)) >= NOTABLE_SWITCHING:
        yield "Rounds of heavy switching", f"{rate:.1%} of users switch or try another provider"


def _media(record: Json) -> Iterator[str]:
    media = record.get("media_data", {})
    if (sentiment := media.get("sentiment")) is not None:
        label = (
            "neutral" if abs(sentiment) <= NEUTRAL_SENTIMENT else "positive" if sentiment > 0 else "negative"
        )
        yield f"Sentiment: {sentiment:+.2f} ({label})"
    yield from media.get("headlines", ())
    if media.get("risk_signals"):
        yield f"Risk signals: {', '.join(media['risk_signals'])}"


def _consumers(record: Json) -> Iterator[str]:
    if consumers := record.get("consumer_data"):
        shares = consumers["market_shares"]
        yield f"Satisfaction: {consumers['avg_satisfaction']:.3f}"
        if "switching_rate" in consumers:
            yield f"Switching: {consumers['switching_rate']:.1%}"
        yield "Shares: " + ", ".join(f"{name} {shares[name]:.1%}" for name in _ranked(shares))


def _quantities(record: Json, declared: Json) -> Iterator[str]:
    for key, each in declared.items():
        if len(each["axes"].split()) < 2:
            yield f"{each['title']}: {spelled(record['quantities'][key])}"


def _standings(summary: Json) -> str:
    rows = []
    for rank, (name, score) in enumerate(summary["leaderboard"], 1):
        each = summary["provider_summaries"][name]
        figures = (
            Markdown(f"{each['capability_growth']:+.3f}"),
            f"{each['mean_rd']:.0%}",
            f"{each['mean_safety']:.0%}",
        )
        rows.append([str(rank), name, f"{score:.3f}", *figures])
    return markdown_table(["Rank", "Provider", "Score", "Capability growth", "Mean R&D", "Mean safety"], rows)


def _findings(summary: Json) -> Iterator[str]:
    providers, leader = summary["provider_summaries"], summary["leaderboard"][0][0]
    ablest = max(providers, key=lambda name: providers[name]["final_capability_mean"])
    if leader == ablest:
        yield f"{leader} leads in both score and true capability"
    else:
        yield f"{leader} leads in score, but {ablest} leads in true capability"
    for name, each in providers.items():
        if each["mean_safety"] > SAFETY_MINDED_ABOVE:
            yield f"{name} put {each['mean_safety']:.0%} of its budget into safety, on average"
        elif each["mean_rd"] > RESEARCH_MINDED_ABOVE:
            yield f"{name} put {each['mean_rd']:.0%} of its budget into R&D, on average"

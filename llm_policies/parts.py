"""The three parts of a policy that can be swapped. Each is a function of a `Turn`, and keeps no state.

A memory returns the notes to show, a tool adds sections to the prompt, and a planner returns the move.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from textwrap import indent
from typing import Any

from .diary import Note
from .forms import Number, Text
from .roles.role import Move
from .turn import Turn

Memory = Callable[[Turn], Sequence[Note]]
Tools = Callable[[Turn], object]
Planner = Callable[[Turn], Move]

RETRIEVED = 3
REPEAT_DAMPING, LENGTH_DAMPING = 1.2, 0.75  # BM25's usual k1 and b
LESSONS_KEPT = 5
_REFLECTION = {"lesson": Text("What you take from it for the future, or an empty string if nothing.", 50)}
_PLAN = {
    "plan": Text("What you mean to do.", 80),
    "expectation": Text("What you expect to have happened by your next decision.", 50),
}
_LOOK_UP = {"months_ago": Number("How many months back to look, or 0 for no look-up.")}


def recent(turn: Turn) -> list[Note]:
    """The last two, or for the regulator and the evaluator the last three."""
    return turn.notes[-3 if turn.role in ("regulator", "evaluator") else -2 :]


def retrieval(turn: Turn) -> list[Note]:
    """The last one, and the three others of any age that best match the news. Ties go to the newer."""
    older = turn.notes[:-1]
    scores = _bm25(" ".join(turn.news), [f"{note.decision} {note.text}" for note in older])
    best = sorted(range(len(older)), key=scores.__getitem__)[-RETRIEVED:]
    return [older[at] for at in sorted(best)] + turn.notes[-1:]


def _bm25(query: str, texts: list[str]) -> list[float]:
    counts = [Counter(_words(text)) for text in texts]
    holding = Counter(word for count in counts for word in count)
    mean_length = max(1.0, sum(count.total() for count in counts) / max(1, len(counts)))
    rarity = {  # sorted, so that the sums do not depend on the process's hash seed
        word: math.log(1 + (len(texts) - holding[word] + 0.5) / (holding[word] + 0.5))
        for word in sorted(holding.keys() & _words(query))
    }
    scores = []
    for count in counts:
        damping = REPEAT_DAMPING * (1 - LENGTH_DAMPING + LENGTH_DAMPING * count.total() / mean_length)
        scores.append(sum(weight * count[word] / (count[word] + damping) for word, weight in rarity.items()))
    return scores


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]{2,}", text.casefold())


def none(turn: Turn) -> None:
    """No tool, and no call."""


def history(turn: Turn) -> None:
    """One more call, in which the model may name an earlier month whose report it wants to read."""
    if turn.past_report(1) is None:
        return
    question = "Before you decide, you may have the report of one earlier month fetched from your files."
    if months_ago := turn.ask("look_up", question, _LOOK_UP)["months_ago"]:
        report = turn.past_report(months_ago) or "Your files do not go back that far."
        turn.add("The earlier report that you asked for", indent(report, "> ", lambda _: True))


def direct(turn: Turn) -> Move:
    """One call."""
    return turn.decide()


def reflect(turn: Turn) -> Move:
    """Three calls: draw a lesson from how the last plan turned out, make a new plan, and decide."""
    lessons = turn.kept.setdefault("lessons", [])
    if last := turn.kept.pop("plan", None):
        question = (
            f"In month {last['month']} you planned: {last['plan']}\n"
            f"You expected: {last['expectation']}\n"
            f"You decided: {last['decision']}\n"
            "Before you decide again, compare that with what has happened."
        )
        if lesson := turn.ask("reflect", question, _REFLECTION)["lesson"]:
            lessons.append(f"- Month {turn.month}: {lesson}")
            del lessons[:-LESSONS_KEPT]
    if lessons:
        turn.add("Lessons that you have drawn", "\n".join(lessons))

    plan = turn.ask("plan", "Before you decide, write down your plan.", _PLAN)
    turn.add("Your plan", f"{plan['plan']}\nYou expect: {plan['expectation']}")
    move = turn.decide()
    turn.kept["plan"] = {**plan, "month": turn.month, "decision": move.summary}
    return move


NAMED_PARTS: Mapping[str, Mapping[str, Callable[[Turn], Any]]] = {
    "memory": {"recent": recent, "retrieval": retrieval},
    "planner": {"direct": direct, "reflect": reflect},
    "tools": {"none": none, "history": history},
}

"""How a seat gets from its report to a move."""

from ..forms import Text
from ..roles.role import Move
from ..turn import Turn

LESSONS_KEPT = 5
_REFLECTION = {"lesson": Text("What you take from it for the future, or an empty string if nothing.", 50)}
_PLAN = {
    "plan": Text("What you mean to do.", 80),
    "expectation": Text("What you expect to have happened by your next decision.", 50),
}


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

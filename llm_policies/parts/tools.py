"""What a seat may consult before it decides."""

from textwrap import indent

from ..forms import Number
from ..turn import Turn

_LOOK_UP = {"months_ago": Number("How many months back to look, or 0 for no look-up.")}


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

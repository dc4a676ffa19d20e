"""One decision of one seat, as its memory, tools and planner see it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import forms
from .asking import Question
from .diary import Note, since_last_answer
from .forms import Form, Reader
from .roles.role import Facts, Move, Role
from .services import Message, Request

if TYPE_CHECKING:
    from .prompter import Prompter

Value = TypeVar("Value")
Put = Callable[[str, Question[Any]], Any]
"""Gets a question answered, under a label for the record."""
MESSAGES_SHOWN = 5


class Turn:
    """It holds nothing that a prompt may not."""

    def __init__(self, role: Role, prompter: "Prompter", put: Put) -> None:
        self._role, self._prompter, self._put = role, prompter, put
        self._facts = self._facts_of(role)
        self._sections: list[Facts] = []
        self._asked: list[str] = []
        unread = [event for month in since_last_answer(role.months) for event in month.events]
        self._messages = [event.text for event in unread if event.kind == "message"][-MESSAGES_SHOWN:]

        self.role: str = role.seat.role
        self.month: int = role.now.number
        self.report: str = self._render("report", self._facts)
        self.news: list[str] = [event.text for event in unread]
        """What the seat has heard since its last decision."""
        self.notes: list[Note] = [month.note for month in role.months if month.note]
        """All that it has written in this episode, oldest first."""
        self.recalled: Sequence[Note] = ()
        """Those that the prompt shows."""
        self.kept: dict[str, Any] = deepcopy(dict(kept)) if (kept := role.months[-2:][0].kept) else {}
        """For the parts' own state. What they put here is there again at the seat's next decision."""

    def past_report(self, months_ago: int) -> str | None:
        """The report as it stood then, or None if that is before the seat's first month."""
        role = self._role
        if not 0 <= months_ago < len(role.months):
            return None
        then = type(role)(role.seat, role.months[: len(role.months) - months_ago], role.style)
        return self._render("report", self._facts_of(then))

    def add(self, title: str, text: str) -> None:
        """Put a section into every later question of this turn."""
        self._sections.append({"title": title, "text": text})

    def ask(self, purpose: str, question: str, form: Form) -> dict[str, Any]:
        """Put a question of your own under the report. `purpose` labels the call in the record."""
        reader = forms.reader_of(form)
        return self._ask(purpose, question, reader, reader.read)

    def decide(self) -> Move:
        """Ask for the role's decision. Each call is a new sample; the planner returns the one to play."""
        return self._ask("decide", None, self._role.reader, self._role.read)

    def decision(self) -> Question[Move]:
        """The question that `decide` puts, for a caller who gets it answered itself."""
        return Question(
            "decide", self._request(None, self._role.reader), self._role.read, self._prompter.attempts
        )

    def _ask(
        self, purpose: str, question: str | None, reader: Reader, check: Callable[[Facts], Value]
    ) -> Value:
        self._asked.append(purpose)
        label = purpose if (count := self._asked.count(purpose)) == 1 else f"{purpose}_{count}"
        stand_ins = forms.stand_ins(reader.form) | (self._role.stand_ins() if question is None else {})
        request = replace(
            self._request(question, reader), stand_ins=stand_ins, full_schema=reader.full_schema
        )
        return self._put(label, Question(purpose, request, check, self._prompter.attempts))

    def _request(self, question: str | None, reader: Reader) -> Request:
        asking = {
            "notes": [dict(zip(Note._fields, note, strict=True)) for note in self.recalled],
            "messages": self._messages,
            "sections": self._sections,
            "question": question,
            "keys": reader.lines,
        }
        user = Message("user", f"{self.report}\n\n{self._render('request', self._facts | asking)}")
        return Request(self._render("system", self._facts), (user,), reader.schema)

    def _render(self, part: Literal["system", "report", "request"], facts: Facts) -> str:
        return self._prompter.prompts.render(self._role.templates + self._role.seat.role, part, facts)

    def _facts_of(self, role: Role) -> Facts:
        facts, persona = role.shared_facts() | role.facts(), self._prompter.persona
        return facts | {"has_persona": bool(persona), "profile": persona or facts["profile"]}

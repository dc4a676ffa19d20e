"""One decision of one seat, as its memory, tools and planner see it."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

from . import forms
from .asking import Receipts
from .diary import Note, since_last_answer
from .forms import Form
from .prompts import Prompts
from .roles.role import Facts, Move, Role
from .roles.studies import study_facts
from .services import Asker, Message, Model, Request

Value = TypeVar("Value")
MESSAGES_SHOWN = 5


class Turn:
    """It holds nothing that a prompt may not."""

    def __init__(
        self,
        role: Role,
        model: Model,
        asker: Asker,
        prompts: Prompts,
        persona: str | None,
        receipts: Receipts,
    ) -> None:
        self._role, self._model, self._asker, self._prompts = role, model, asker, prompts
        self._persona, self._receipts = persona, receipts
        self._facts = self._facts_of(role)
        self._sections: list[Facts] = []
        self._asked: Counter[str] = Counter()
        unread = [event for month in since_last_answer(role.months) for event in month.events]
        self._messages = [event.text for event in unread if event.kind == "message"][-MESSAGES_SHOWN:]

        self.role: str = role.seat.role
        self.month: int = role.now.number
        self.report: str = prompts.render("report", self._facts)
        self.news: list[str] = [event.text for event in unread]
        """What the seat has heard since its last decision."""
        self.notes: list[Note] = [month.note for month in role.months if month.note]
        """All that it has written in this episode, oldest first."""
        self.recalled: Sequence[Note] = ()
        """Those that the prompt shows."""
        self.kept: dict[str, Any] = deepcopy(dict(role.before.kept))
        """For the parts' own state. What they put here is there again at the seat's next decision."""

    def past_report(self, months_ago: int) -> str | None:
        """The report as it stood then, or None if that is before the seat's first month."""
        role = self._role
        if not 0 <= months_ago < len(role.months):
            return None
        then = type(role)(role.seat, role.months[: len(role.months) - months_ago], role.answer)
        return self._prompts.render("report", self._facts_of(then))

    def add(self, title: str, text: str) -> None:
        """Put a section into every later question of this turn."""
        self._sections.append({"title": title, "text": text})

    def ask(self, purpose: str, question: str, form: Form) -> dict[str, Any]:
        """Put a question of your own under the report. `purpose` labels the call in the record."""
        return self._ask(purpose, question, form, lambda values: values)

    def decide(self) -> Move:
        """Ask for the role's decision. Each call is a new sample; the planner returns the one to play."""
        return self._ask("decide", None, self._role.form(), self._role.move)

    def _ask(
        self, purpose: str, question: str | None, form: Form, convert: Callable[[Facts], Value]
    ) -> Value:
        self._asked[purpose] += 1
        label = purpose if self._asked[purpose] == 1 else f"{purpose}_{self._asked[purpose]}"
        asking = {
            "notes": [note._asdict() for note in self.recalled],
            "messages": self._messages,
            "sections": self._sections,
            "question": question,
            "keys": forms.describe(form),
        }
        user = Message("user", f"{self.report}\n\n{self._prompts.render('request', self._facts | asking)}")
        system = self._prompts.render("system", self._facts)
        request = Request(system, (user,), forms.schema_of(form), forms.stand_ins(form))
        asker = replace(self._asker, purpose=label)
        return self._receipts.ask(
            self._model, request, asker, purpose, lambda given: convert(forms.read(form, given))
        )

    def _facts_of(self, role: Role) -> Facts:
        facts = role.shared_facts() | study_facts(role) | role.facts()
        return facts | {"has_persona": bool(self._persona), "profile": self._persona or facts["profile"]}

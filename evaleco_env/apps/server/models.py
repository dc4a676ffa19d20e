"""The language models that the operator has allowed, and the one budget that all clients share."""

import secrets
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from evaleco_env import plugins
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.settings import Settings
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy import Policy
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import ConfigError, EvalEcoError, require_name
from evaleco_env.runs.llm import seating
from evaleco_env.runs.llm.calling import stops_the_job

Runner = Callable[[Callable[[], Any]], Any]


def _from_llm_policies(name: str) -> Any:
    """The server's one way up to that package, which is loaded only once a model is allowed."""
    return plugins.load(f"llm_policies.{name}")


class Models:
    """With no model allowed it loads nothing, so the `llm` extra is not needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._in_full: dict[str, str] = {}  # by `llm:VENDOR/MODEL`: that, with the operator's options
        for given in settings.models:
            in_full = seating.pinned(seating.with_model(seating.FAMILY, None, given))
            if (name := split_options(in_full)[0]) in self._in_full:
                raise ConfigError(f"The model {name!r} is allowed twice; give it one set of options.")
            self._in_full[name] = in_full
        self._lock = threading.Lock()
        self._spent_before = Usage()  # through earlier `Calls`
        self._busy, self._has_failed = 0, False
        self.names = list(self._in_full)
        self.options: dict[str, list[str]] = {}  # those that a request may set, and their values
        if self.names:
            parts = {**_from_llm_policies("parts:NAMED_PARTS"), "answer": ("steps", "levels")}
            self.options = {kind: list(named) for kind, named in parts.items()}
            self._open()
            for in_full in self._in_full.values():  # names a missing key or price now
                policy: Any = make_policy(in_full)
                self._calls.require_ready(policy.model)

    @property
    def spent(self) -> Usage:
        with self._lock:
            return self._spent_before + self._calls.spent if self.names else Usage()

    def policy(self, name: str, options: dict[str, Any], persona: str | None) -> tuple[str, Policy]:
        """Its label, which keeps the operator's options private, and itself. Plain `llm` is the first."""
        if self.names and seating.names_no_model(name):
            name = self.names[0]
        if name not in self._in_full:
            allowed = f"It allows {', '.join(self.names)}." if self.names else "It allows none."
            raise Refusal(
                "forbidden_policy",
                f"This server does not allow the model {name!r}. {allowed} See `serve --allow-model`.",
            )
        for key, value in options.items():
            if key not in self.options:
                raise Refusal(
                    "forbidden_policy",
                    f"A request may not set a model's {key!r}; it may set {', '.join(self.options)}.",
                )
            require_name(key, value, self.options[key])
        stated = "[" + ",".join(f"{key}={value}" for key, value in options.items()) + "]" if options else ""
        policy: Any = make_policy(seating.with_model(seating.FAMILY + stated, None, self._in_full[name]))
        policy.stops_if_invalid = False  # the server marks such an episode itself
        policy.checks_options = "answer" in options  # the operator's are for whichever seats they suit
        if persona and persona.strip():
            policy.prompter.persona = persona  # in a name, it would be a file
        return name + stated, policy

    def runner(self, kind: str, seats_a_model: bool) -> Runner:
        """What does the work of one episode or run, with its calls under a label of its own."""
        labels = [f"{kind} {secrets.token_hex(6)}"]
        return partial(self._run, labels) if seats_a_model else lambda work: work()

    def _run(self, labels: list[str], work: Callable[[], Any]) -> Any:
        """Do something in which models may be called. The record keeps its calls under the last label."""
        with self._lock:
            self._busy += 1
            calls = self._calls
        try:
            with calls.scope(labels[-1]):
                return work()
        except EvalEcoError as error:
            if not stops_the_job(error):
                raise
            if isinstance(error, _from_llm_policies("services:BudgetError")):
                raise Refusal(
                    "budget_spent", "This server's budget for language models is used up."
                ) from None
            self._has_failed = True
            labels.append(f"{labels[0]}, try {len(labels) + 1}")  # or the record would repeat a bad reply
            raise Refusal("model_failed", str(error)) from None
        finally:
            with self._lock:
                self._busy -= 1
                if self._has_failed and not self._busy:
                    self._renew()

    def close(self) -> None:
        if self.names:
            self._calls.close()

    def _renew(self) -> None:
        """A `Calls` sends nothing after a fatal fault, but one outage must not end the server's use."""
        self.close()
        self._spent_before += self._calls.spent
        self._has_failed = False
        self._open()

    def _open(self) -> None:
        settings, spent = self._settings, self._spent_before
        self._calls = _from_llm_policies("services:Calls")(
            record=settings.record,
            base_url=settings.base_url,
            max_calls=_left(settings.max_calls, spent.calls),
            max_tokens=_left(settings.max_tokens, spent.input_tokens + spent.output_tokens),
            max_cost=_left(settings.max_cost, spent.cost),
        )


def _left(budget: float | None, spent: float) -> float | None:
    return None if budget is None else max(budget - spent, 0)

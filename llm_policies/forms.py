"""The form of a reply. One declaration gives its schema, its description in the prompt, and its check."""

import pickle
import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import count, groupby
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import CoreSchema, SchemaValidator
from pydantic_core.core_schema import typed_dict_field, typed_dict_schema

from evaleco_env import ConfigError

from .replies import BadReply

MOST_ENUM_VALUES = 90  # in one schema: Gemini has refused about 100
MOST_NUMBERS_LISTED = 25
_FULL_ENUM_VALUES = 1000
LONGEST_KEY = 40
CHARACTERS_PER_WORD = 10  # generous: it bounds a text that has no spaces
_GAPS = re.compile(r"[\s_-]+")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")  # terminal codes, and halves of characters


@dataclass(frozen=True)
class Text:
    """Free text. What runs past `words` is cut."""

    meaning: str
    words: int

    expected = "text"

    def describe(self) -> str:
        return f"{self.meaning} At most {self.words} words."

    @property
    def annotation(self) -> Any:
        return Annotated[str, BeforeValidator(self._cut)]

    def _cut(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = " ".join(value.split()[: self.words])[: self.words * CHARACTERS_PER_WORD]
        return _UNPRINTABLE.sub("?", text)


@dataclass(frozen=True)
class Choice:
    """One of some lower-case words. Case, spaces and hyphens in the reply do not matter."""

    meaning: str
    options: tuple[str, ...]

    expected = "one of the values listed for it"

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", tuple(self.options))
        if not self.options or any(option != _plain(option) for option in self.options):
            raise ConfigError(
                f"A Choice needs options in lower case, such as 'hold_back', not {self.options}."
            )

    def describe(self) -> str:
        return f"{self.meaning} One of: {', '.join(self.options)}."

    @property
    def annotation(self) -> Any:
        return Annotated[Literal[self.options], BeforeValidator(_plain)]


@dataclass(frozen=True)
class LegalMove(Choice):
    """Its options change in play, so a hosted vendor's schema has none: it compiles every new one."""


@dataclass(frozen=True)
class Number:
    """A whole number. If there are few, the schema lists them: servers enforce lists, and not bounds."""

    meaning: str
    low: int = 0
    high: int | None = None

    @property
    def options(self) -> range:
        return range(0) if self.high is None else range(self.low, self.high + 1)

    def describe(self) -> str:
        return f"{self.meaning} A{self.expected[1:]}."

    @property
    def expected(self) -> str:
        return f"a whole number from {self.low} " + ("up" if self.high is None else f"to {self.high}")

    @property
    def annotation(self) -> Any:
        limits = Field(ge=self.low, le=2**63 if self.high is None else self.high)
        return Annotated[int, limits, BeforeValidator(_whole)]


Form = Mapping[str, Text | Choice | Number]
"""The keys of a reply, in the order in which the model should give them."""


def schema_of(form: Form) -> dict[str, Any]:
    """For a hosted vendor. The prompt and the check hold whatever it leaves out."""
    room = MOST_ENUM_VALUES
    properties: dict[str, dict[str, Any]] = {}
    for key, field in form.items():
        properties[key] = {"type": "integer" if isinstance(field, Number) else "string"}
        options = () if isinstance(field, Text | LegalMove) else field.options
        if 0 < len(options) <= (min(room, MOST_NUMBERS_LISTED) if isinstance(field, Number) else room):
            properties[key]["enum"] = list(options)
            room -= len(options)
    return object_schema(properties)


def full_schema_of(form: Form) -> dict[str, Any]:
    """With every option, which keeps a small model legal. A record's keys are made from it."""
    schema, room = schema_of(form), _FULL_ENUM_VALUES
    for key, field in form.items():
        options = () if isinstance(field, Text) else field.options
        if isinstance(field, Choice) or 0 < len(options) <= room:
            schema["properties"][key]["enum"] = list(options)
            room -= len(options)
    return schema


def object_schema(keys: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Flat, with every key required and no bounds, which is what every vendor takes."""
    return {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}


def stand_ins(form: Form) -> dict[str, int | str]:
    """A quiet, legal value for each number and choice, since a schema need not tell them."""
    values: dict[str, int | str] = {}
    for key, field in form.items():
        if isinstance(field, Number):
            values[key] = field.low if field.high is None else (field.low + field.high) // 2
        elif isinstance(field, Choice):
            values[key] = next((word for word in field.options if word in ("same", "none")), field.options[0])
    return values


class Reader:
    """A form with all that follows from it, which is worked out once. Get one from `reader_of`."""

    def __init__(self, form: Form) -> None:
        self.form = form
        runs = [(", ".join(keys), field) for field, keys in groupby(form, form.__getitem__)]
        self.lines = tuple(f"{keys}: {field.describe()}" for keys, field in runs)
        """For the prompt: one for each run of keys that mean the same."""
        self.brief_lines = tuple(
            f"{keys}: {field.meaning}" if isinstance(field, Number) and field.high is None else line
            for (keys, field), line in zip(runs, self.lines, strict=True)
        )
        self.schema, self.full_schema = schema_of(form), full_schema_of(form)
        self.new_schema = partial(pickle.loads, pickle.dumps(self.full_schema))
        """Gives a copy of the full one, many times as quickly as `deepcopy`."""

    @cached_property
    def _validator(self) -> SchemaValidator:
        fields = {key: typed_dict_field(_core_schema(field)) for key, field in self.form.items()}
        return SchemaValidator(typed_dict_schema(fields, extra_behavior="forbid"))

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The checked values. Servers may ignore a schema, so nothing is taken on trust."""
        form = self.form
        try:
            return self._validator.validate_python(given, strict=True)
        except ValidationError as error:
            where = error.errors()[0]["loc"]
        # Records find a retry's reply by its prompt, which quotes these words.
        if missing := [key for key in form if key not in given]:
            raise BadReply(f"These keys are missing: {', '.join(missing)}.")
        if unknown := [reprlib.repr(key) for key in given if key not in form]:
            raise BadReply(f"These keys were not asked for: {', '.join(unknown)}.")
        key = str(where[0])
        raise BadReply(f"{key} must be {form[key].expected}, not {reprlib.repr(given[key])}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return reader_of, (self.form,)


@lru_cache(maxsize=256)
def _core_schema(field: Text | Choice | Number) -> CoreSchema:
    return TypeAdapter(field.annotation).core_schema


def reader_of(form: Form) -> Reader:
    return _reader(tuple(form.items()))


@lru_cache(maxsize=256)
def _reader(fields: tuple[tuple[str, Text | Choice | Number], ...]) -> Reader:
    return Reader(dict(fields))


@lru_cache(maxsize=256)
def keys_for(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """Distinct ASCII keys, such as `to_apex_ai`, whatever the names are."""
    keys: list[str] = []
    for name in names:
        stem = f"{prefix}_{re.sub('[^a-z0-9]+', '_', name.lower())}"[:LONGEST_KEY]
        stem = re.sub("_+", "_", stem).rstrip("_")
        numbered = (stem if n == 1 and stem != prefix else f"{stem}_{n}" for n in count(1))
        keys.append(next(key for key in numbered if key not in keys))
    return tuple(keys)


def _plain(word: Any) -> Any:
    return _GAPS.sub("_", word.strip().lower()) if isinstance(word, str) else word


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() else number

"""The base of every configuration model, and the translation of its errors into plain messages."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, NoReturn, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails

from evaleco_env.errors import ConfigError, unknown_name

_MOST_PROBLEMS_SHOWN = 8
_LONGEST_VALUE_SHOWN = 60
_BRIEFLY = reprlib.Repr()
_BRIEFLY.maxlevel, _BRIEFLY.maxstring = 2, _LONGEST_VALUE_SHOWN


class FrozenMap(dict[str, float]):
    """A dict that cannot change, so that a model holding it can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[dict[str, float]]]:
        return FrozenMap, (dict(self),)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A config cannot be edited in place; make a changed copy with `replace`.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def frozen_map() -> tuple[BeforeValidator, AfterValidator, PlainSerializer]:
    """The annotations that store a mapping of numbers as a `FrozenMap` and write it as a dict."""

    def checked(levels: Any) -> Any:
        refuse_switches(levels.values() if isinstance(levels, Mapping) else ())
        return levels

    return (
        BeforeValidator(checked),
        AfterValidator(lambda levels: FrozenMap(levels)),
        PlainSerializer(lambda levels: dict(levels)),
    )


def refuse_switches(values: Iterable[Any]) -> None:
    """Pydantic would take true and false for 1 and 0."""
    for value in values:
        if isinstance(value, bool):
            raise ValueError(f"expected a number or text, not {str(value).lower()}.")


Fraction = Annotated[float, Field(ge=0, le=1)]


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Frozen(BaseModel):
    """A validated, immutable and hashable model that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    axes: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For the fields that are vectors, the names of their entries."""

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise ConfigError(_explain(type(self), error)) from None

    # Tells pydantic to validate nested models itself, so that an error keeps its whole path.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if annotation is not bool:
            refuse_switches([value])
        if isinstance(value, str) and get_origin(annotation) is Literal:
            return value.strip().lower()
        if value is None and "none" in get_args(annotation):  # `--set sponsorship=none`
            return "none"
        return value

    def replace(self, /, **changes: Any) -> Self:
        """A validated copy with some values changed."""
        return type(self)(**{**dict(self), **changes}).stating({*self.stated, *changes})

    @property
    def stated(self) -> frozenset[str]:
        """The fields that somebody chose, at their defaults or not. A dump has all, and so tells of none."""
        chosen = self.model_fields_set
        return frozenset(chosen if len(chosen) < len(self.__dict__) else ())

    def stating(self, fields: Iterable[str]) -> Self:
        """An equal copy in which these count as chosen."""
        return self.model_construct(set(fields), **dict(self))


def _explain(model: type[BaseModel], error: ValidationError) -> str:
    details = error.errors()
    # A list whose entries are bad also reports being too short, which would only mislead.
    parents = {each["loc"][:end] for each in details for end in range(len(each["loc"]))}
    causes = [detail for detail in details if detail["loc"] not in parents]
    problems = [_explain_one(model, detail) for detail in causes[:_MOST_PROBLEMS_SHOWN]]
    if len(causes) > len(problems):
        problems.append(f"… and {len(causes) - len(problems)} more.")
    return "\n".join(problems)


def _explain_one(model: type[BaseModel], detail: ErrorDetails) -> str:
    path = detail["loc"]
    if detail["type"] == "extra_forbidden":
        message = unknown_name("setting", path[-1], _model_at(model, path[:-1]).model_fields)
        path = path[:-1]
    elif detail["type"] == "missing":
        message = "this value is required."
    elif detail["type"] == "value_error":
        message = str(detail["ctx"]["error"])
    else:
        given = detail["input"]
        shown = _BRIEFLY.repr(dict(given) if isinstance(given, Mapping) else given)
        if len(shown) > _LONGEST_VALUE_SHOWN:
            shown = shown[:_LONGEST_VALUE_SHOWN] + "…"
        message = f"{detail['msg'][0].lower()}{detail['msg'][1:]} (got {shown})."
        if isinstance(given, str) and re.fullmatch(r"-?\d+,\d+", given.strip()):
            message += " Write decimals with a point, and thousands without a separator."
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
    return f"{where}: {message}" if where else message


def _model_at(model: type[BaseModel], path: tuple[int | str, ...]) -> type[BaseModel]:
    for step in path:
        if isinstance(step, str) and step in model.model_fields:
            model = model_in(model.model_fields[step].annotation) or model
    return model


def model_in(annotation: Any) -> type[Frozen] | None:
    if isinstance(annotation, type) and issubclass(annotation, Frozen):
        return annotation
    return next(filter(None, map(model_in, get_args(annotation))), None)

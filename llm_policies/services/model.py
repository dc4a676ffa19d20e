"""Which model to call, and how."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from evaleco_env import ConfigError
from evaleco_env.engine import Frozen
from evaleco_env.errors import require_name, unknown_name

from .variables import Variables
from .vendors import DEFAULT_VENDOR, VENDORS

TOKENS_PER_PRICE = 1_000_000
MOST_TOKENS = 10**9  # in one request or reply; it keeps every cost finite
CACHE_WRITE_SURCHARGE = 0.25  # of the input price

Price = Annotated[float, Field(ge=0, le=1e12)]  # dollars for a million tokens
ChatFunction = Callable[..., str]
"""From a list of messages, each a `role` and its `content`, to the reply. It may also take `schema`."""


class Model(Frozen):
    vendor: str
    name: str
    max_tokens: Annotated[int, Field(ge=1, le=MOST_TOKENS)] = 4096  # of a reply; it grows unless it is stated
    effort: str | None = None
    temperature: Annotated[float, Field(ge=0)] | None = None
    cache: bool = True  # the system part, where it is long enough
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 300.0  # seconds, for one request
    input_price: Price | None = None
    output_price: Price | None = None
    cached_price: Price | None = None  # of input read from the cache; by default the input price
    base_url: str | None = None
    key_variable: str | None = None

    @classmethod
    def of(cls, text: str | ChatFunction = "", /, **options: Any) -> "Model":
        """`vendor/name`, `vendor`, `name` or nothing. LLM_PROVIDER and LLM_MODEL supply what is left out.

        Or a function from messages to text, whose options are `name`, `concurrency` and the two prices.
        """
        if callable(text):
            for option in options:
                require_name("option of a function", option, _FUNCTION_OPTIONS)
            named = {"name": getattr(definition_of(text), "__qualname__", "function"), **options}
            return FunctionModel(vendor="function", function=text, is_named="name" in options, **named)
        if not isinstance(text, str):
            raise ConfigError(f"A model is a name, or a function from messages to text, not {text!r}.")
        for option in options:
            require_name("model option", option, MODEL_OPTIONS)
        vendor, _, name = text.strip().partition("/")
        vendor = vendor.lower()
        if vendor not in VENDORS:
            vendor, name = "", text.strip()
        if not (vendor and name):
            vendor, name = _completed(vendor, name)
        return cls(vendor=vendor, name=name, **options)

    def __str__(self) -> str:
        return f"{self.vendor}/{self.name}"

    @property
    def priced(self) -> bool:
        return self.input_price is not None

    @property
    def sampling(self) -> dict[str, Any]:
        """The options that can change a reply."""
        return self.model_dump(include={"max_tokens", "effort", "temperature"}, exclude_none=True)

    def cost(self, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_write: int = 0) -> float:
        """In dollars, and 0 without prices. `input_tokens` includes both kinds of cached ones."""
        if self.input_price is None or self.output_price is None:
            return 0.0
        fresh = input_tokens - cache_read + CACHE_WRITE_SURCHARGE * cache_write
        cached_price = self.input_price if self.cached_price is None else self.cached_price
        dollars = fresh * self.input_price + cache_read * cached_price + output_tokens * self.output_price
        return dollars / TOKENS_PER_PRICE

    @field_validator("vendor")
    @classmethod
    def _known_vendor(cls, vendor: str) -> str:
        require_name("vendor", vendor, VENDORS)
        return vendor

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not name.strip() or not name.isprintable():
            raise ValueError("a model's name must be one line of text.")
        if re.search(r"[\[\]=]", name):  # a local server would answer to it, and the options be lost
            raise ValueError(f"options go in one pair of brackets, as in name[a=1,b=2], not {name!r}.")
        return name.strip()

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        return None if url is None else checked_url(url, "It")

    @field_validator("key_variable")
    @classmethod
    def _no_key(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give the name of a variable, in capitals, and never the key itself.")
        return name

    @model_validator(mode="after")
    def _both_prices(self) -> Self:
        prices = (self.input_price, self.output_price)
        if None in prices and any(price is not None for price in (*prices, self.cached_price)):
            raise ValueError("Give both input_price and output_price, in dollars for a million tokens.")
        return self


class FunctionModel(Model):
    function: ChatFunction
    is_named: bool  # by the user, and not after its code
    concurrency: Annotated[int, Field(ge=1)] = 1  # a model in this process is seldom safe for threads

    @field_validator("vendor")
    @classmethod
    def _known_vendor(cls, vendor: str) -> str:
        return vendor


def definition_of(function: Any) -> Any:
    """The function or class that a callable's code is in."""
    if isinstance(function, partial):
        return definition_of(function.func)
    return function if inspect.isroutine(function) else type(function)


_FUNCTION_OPTIONS = ("name", "concurrency", "input_price", "output_price")
MODEL_OPTIONS = tuple(name for name in Model.model_fields if name not in ("vendor", "name"))
TRUSTED_OPTIONS = ("base_url", "key_variable")
"""They say where a key goes, so they must not be taken from a run folder or an HTTP request."""


def checked_url(url: str, what: str) -> str:
    """The errors never repeat the address, which may hold a secret."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise ConfigError(f"{what} must be an http or https address, such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ConfigError(f"{what} may not hold a user, a password or a query. Keep a key in a variable.")
    return url.rstrip("/")


def _completed(vendor: str, name: str) -> tuple[str, str]:
    variables = Variables()
    preferred = variables.value("LLM_PROVIDER").lower()
    if not vendor and preferred and preferred not in VENDORS:
        raise ConfigError(f"LLM_PROVIDER: {unknown_name('vendor', preferred, VENDORS)}")
    if not name and (not vendor or preferred in ("", vendor)):
        name = variables.value("LLM_MODEL")
        named_vendor, slash, rest = name.partition("/")
        if slash and named_vendor in VENDORS and (vendor or preferred) in ("", named_vendor):
            vendor, name = named_vendor, rest
    if not vendor:
        vendor = preferred or _vendor_of(name)
        # A hosted vendor's names hold no slash, so this one more likely follows a misspelt vendor.
        if "/" in name and VENDORS[vendor].key_variables:
            raise ConfigError(
                f"{unknown_name('vendor', name.partition('/')[0], VENDORS)} "
                f"For a model with a slash in its name, write compatible/{name}."
            )
    return vendor, name or VENDORS[vendor].default_model


def _vendor_of(name: str) -> str:
    for vendor, known in VENDORS.items():
        if known.model_prefix and name.startswith(known.model_prefix):
            return vendor
    return DEFAULT_VENDOR

"""Where a model's requests go, and which key may go with them.

A vendor's key goes to its own address, or to its `…_BASE_URL` if both are set in one place. `--base-url` and
LLM_BASE_URL get LLM_API_KEY. The option `base_url` and Ollama get none. `key_variable` replaces any of these.
"""

import hashlib
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from evaleco_env import ConfigError

from .model import Model, checked_url
from .variables import ENVIRONMENT, Setting, Variables
from .vendors import VENDORS

SERVER_KEY_VARIABLE = "LLM_API_KEY"
WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"
NO_KEY = "none"  # the SDKs insist on one, and would otherwise look for the vendor's
_SHORTEST_SECRET = 8  # a shorter key is a stand-in such as "x", and hiding it would garble replies


@dataclass(frozen=True)
class Endpoint:
    protocol: str
    url: str
    key: str = field(repr=False)
    key_origin: str  # for the user whose key is refused
    vendors_own: bool = False  # or a stand-in for it, which gets the vendor's key
    sdk_headers: bool = False  # whether those from the SDK's variables, such as OPENAI_ORG_ID, may go here
    workspace: str = ""  # for an Anthropic key that spans several

    def redacted(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text


def digest_of(url: str) -> str:
    """Tells servers apart in a record, without giving their addresses away."""
    return hashlib.sha256(url.encode()).hexdigest()[:8]


def address_of(model: Model, base_url: str | None, variables: Variables) -> tuple[str, Setting | None]:
    """With the variable that gives it, if one does. `base_url` serves the models that have no address."""
    vendor, stated = VENDORS[model.vendor], model.base_url or base_url
    moved = None if stated or not vendor.url_variable else variables.find(vendor.url_variable)
    url = stated or (checked_url(moved.value, moved.variable) if moved else vendor.url)
    if url is None:
        raise ConfigError(
            f"{model} needs a server's address: pass --base-url, give it the option base_url, "
            f"or set {vendor.url_variable}."
        )
    if vendor.protocol == "anthropic":  # one address serves both SDKs, and this one adds `/v1` itself
        return url.removesuffix("/v1"), moved
    return url if urlsplit(url).path else f"{url}/v1", moved


def endpoint_of(model: Model, base_url: str | None = None) -> Endpoint:
    """A missing key raises `ConfigError`."""
    vendor, variables = VENDORS[model.vendor], Variables()
    url, moved = address_of(model, base_url, variables)
    at_home = url == vendor.url
    vendors_own = bool(vendor.key_variables) and (at_home or moved is not None)

    names: tuple[str, ...]
    if model.key_variable:
        names = (model.key_variable,)
    elif vendors_own:
        names = vendor.key_variables
    else:
        names = (SERVER_KEY_VARIABLE,) if not model.base_url and (base_url or vendor.url is None) else ()

    # An address from a stray .env must not draw a key out of the environment, nor the other way round.
    source = moved.source if moved and not at_home else None
    key = variables.find(*names, source=source)
    if key is None and moved and (elsewhere := variables.find(*names)):
        raise ConfigError(
            f"{moved.variable} is set in {moved.source}, but {elsewhere.variable} in {elsewhere.source}. "
            "A key goes only to an address that is set beside it: set both in one place."
        )
    if key is None and (model.key_variable or vendors_own):
        raise ConfigError(f"{model} needs a key: set {' or '.join(names)} in the environment or in .env.")
    if key is None:
        remedy = f"set {names[0]}" if names else "name its variable in the option key_variable"
        return Endpoint(vendor.protocol, url, NO_KEY, f"No key was sent to this address: {remedy}.")
    origin = f"The key was {key.variable}, from {key.source}."
    # An SDK reads them from the environment, and Gemini only borrows OpenAI's SDK.
    sdk_headers = vendors_own and model.vendor == vendor.protocol and source in (None, ENVIRONMENT)
    workspace = None
    if vendors_own and model.vendor == "anthropic":
        workspace = variables.find(WORKSPACE_VARIABLE, source=source)
    workspace_id = _checked_key(workspace) if workspace else ""
    return Endpoint(vendor.protocol, url, _checked_key(key), origin, vendors_own, sdk_headers, workspace_id)


def _checked_key(key: Setting) -> str:
    """An HTTP library that refused the header would quote it."""
    if not (key.value.isascii() and key.value.isprintable()) or " " in key.value:
        raise ConfigError(f"{key.variable} in {key.source} holds a space or a character that no key has.")
    return key.value

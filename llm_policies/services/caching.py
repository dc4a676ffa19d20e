"""What a vendor is asked to cache. A write costs more than plain input, and only the system part recurs."""

import re

from .messages import Request
from .model import Model

LEAST_CACHED = 1024  # tokens; most models cache nothing shorter
CHARACTERS_PER_TOKEN = 4
_GPT_GENERATION = re.compile(r"(?:^|/)gpt-(\d)(?!\d)(?:\.(\d+))?")


def pays_for_unasked_writes(model: Model) -> bool:
    """From GPT-5.6 on, each whole prompt is written to the cache unless the request says otherwise."""
    found = _GPT_GENERATION.search(model.name)
    return found is not None and (int(found[1]), int(found[2] or 0)) >= (5, 6)


def caches_system(model: Model, request: Request) -> bool:
    """Whether the system part is marked. The other vendors cache unasked, and charge nothing for a write."""
    takes_marks = model.vendor == "anthropic" or pays_for_unasked_writes(model)
    return model.cache and takes_marks and len(request.system) >= LEAST_CACHED * CHARACTERS_PER_TOKEN

"""Seeded inputs: good ones with a few slips in them. `EVALECO_FUZZ=100` tries a hundred times as many."""

import math
import os
import random
import re
import reprlib

from evaleco_env import EvalEcoError

SCALE = int(os.environ.get("EVALECO_FUZZ", "1"))
SCRAPS = (
    *"[]{}(),:;=+-_./\\\"'#%&*!|<>~@ \t\n\r\0\x1b",
    *("é", "İ", "ß", "²", "٣", "−", "’", "\xa0", "\ufeff", "\u2028", "😀", "\udc80"),
    *("0", "-1", "0.5", "0,5", "1e999", "1e-320", "9" * 400, "NaN", "Infinity", "true", "null", "none"),
    *("\\ud800", "\\u002c", "\\UFFFFFFFF", "0x" + "f" * 4000, "__", "_us", "~nobody_at_all/"),
)
ODD_VALUES = (
    *(None, True, False, 0, 1, -1, 2, 0.5, 1e-320, 1e308, 2**63, 10**400, math.nan, math.inf, -math.inf),
    *("", " ", "none", "0.5", "0,5", "nan", "yes", "Apex AI", "coding", "a\nb", "\ud800", "x" * 500),
    *([], [1], [[]], [None], [True] * 6, ["Apex AI"] * 2, {}, {"name": 1}, {"coding": True}, {"": {}}),
)


def survey(count, make, check):
    """`check` asserts what must hold of an input that is accepted. Any of our own errors is a fair answer."""
    accepted = 0
    for seed in range(count * SCALE):
        given = make(random.Random(seed))
        try:
            check(given)
            accepted += 1
        except EvalEcoError as error:
            assert str(error)
        except Exception as error:
            error.add_note(f"Seed {seed} gave {reprlib.repr(given)}")
            raise
    assert accepted > count * SCALE // 50, "nearly every input is refused, so little is checked"


def garbled(luck, text):
    """With up to three slips: a part cut out, doubled, shouted, replaced, or repeated very many times."""
    for _ in range(luck.choice((0, 1, 1, 1, 2, 3))):
        parts = re.findall(r"[^\W_]+|.", text, re.DOTALL) or [""]
        start = luck.randrange(len(parts))
        stop = start + luck.choice((1, 1, 1, 2, 4))
        part, scrap = "".join(parts[start:stop]), luck.choice(SCRAPS)
        slips = ("", part * 2, part.upper(), part[:-1], scrap, scrap, part + scrap, scrap + part)
        parts[start:stop] = [part[:8] * 1500 if luck.random() < 0.02 else luck.choice(slips)]
        text = "".join(parts)
    return text


def spoilt(luck, value):
    """A copy of nested lists and dicts with one entry dropped, repeated, renamed or given an odd value."""
    if not isinstance(value, dict | list) or not value or luck.random() < 0.1:
        return luck.choice(ODD_VALUES)
    entries = list(value.items() if isinstance(value, dict) else enumerate(value))
    at = luck.randrange(len(entries))
    key, inner = entries[at]
    changed = [(key, spoilt(luck, inner))]
    repeated = [(key, inner), (str(key).swapcase(), inner)]
    entries[at : at + 1] = luck.choice([[], repeated, [(garbled(luck, str(key)), inner)], *[changed] * 9])
    return dict(entries) if isinstance(value, dict) else [inner for _, inner in entries]


def leaves(value):
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield value


def is_finite(value):
    return all(math.isfinite(leaf) for leaf in leaves(value) if isinstance(leaf, float))


def save(path, text):
    path.write_bytes(text.encode(errors="replace"))
    return path

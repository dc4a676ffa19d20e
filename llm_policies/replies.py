"""Finding the one JSON object in a model's reply, outside its reasoning."""

import json
import re
from typing import Any

from evaleco_env.text_files import without_repeats

LONGEST_REPLY = 1_000_000  # characters; no model writes as many in one reply
MOST_BROKEN = 200  # objects in one, each of which costs a pass over it
MOST_BRACKETS = 20_000  # that open, since each is tried as the start of every mark
_DECODER = json.JSONDecoder(object_pairs_hook=without_repeats, strict=False)  # strings may hold line breaks
_TAG_NAMES = (
    *(
        f"(?:inner_|internal_)?{word}(?:_process)?"
        for word in ("think(?:ing)?", "thoughts?", "reason(?:ing)?")
    ),
    *("reflection", "scratch_?pad", "analysis", "draft", "inner_monologue"),
)
_BLOCKS = (
    # As <think>, <seed:think>, [THINK], ◁think▷, <|START_THINKING|> and <|begin_of_thought|>.
    *(
        (
            rf"<(?:\w+:)?{name}(?:\s[^<>{{]*)?(?<!/)>|(?:\[|◁|<\|(?:start_|begin_of_)?){name}(?:\]|▷|\|>)",
            rf"</(?:\w+:)?{name}\s*>|(?:\[/|◁/|<\|(?:/|end_|end_of_)){name}(?:\]|▷|\|>)",
        )
        for name in _TAG_NAMES
    ),
    # gpt-oss's channels, with their special tokens and without them.
    (
        r"<\|channel\|>\s*(?:analysis|commentary)|\A\s*(?-i:analysis(?=[A-Z{]))",
        r"<\|channel\|>\s*final|assistantfinal",
    ),
    (r"<\|channel>", r"<channel\|>"),  # Gemma
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    ("Here is my thought process:", "Here is my response:"),  # Granite
    ("Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
)
"""What opens a block of reasoning, and what closes it."""
_MARK = re.compile(
    r"(?=[<\[◁{]|assistantf|here |\A)(?:"  # how every mark starts, which makes a search many times quicker
    + "|".join(
        f"(?P<open_{n}>{opening})|(?P<close_{n}>{closing})" for n, (opening, closing) in enumerate(_BLOCKS)
    )
    + r'|(?P<object_>\{\s*["}]))',
    re.IGNORECASE,
)


class BadReply(ValueError):
    """A reply that cannot be used. The message is written for the model, which gets another try."""


def parse_object(text: str) -> dict[str, Any]:
    """Fences and prose around the object are fine. Nothing is guessed: two that differ are a `BadReply`.

    Reasoning runs to its closing mark, or else to the end. Where a chat template wrote the opening mark, it
    runs from the start. A mark inside an object's string is text.
    """
    if len(text) > LONGEST_REPLY:
        raise BadReply(f"It is longer than {LONGEST_REPLY:,} characters.")
    if len(text) > 5 * MOST_BRACKETS and sum(map(text.count, "<[◁{")) > MOST_BRACKETS:
        raise BadReply("It holds too many brackets.")
    found: list[dict[str, Any]] = []
    broken, open_block, at, failures = "", None, 0, 0
    while mark := _MARK.search(text, at):
        (kind, block), at = str(mark.lastgroup).split("_"), mark.end()
        if kind == "object":
            try:
                value, at = _DECODER.raw_decode(text, mark.start())
            except RecursionError as error:
                raise BadReply(f"Its JSON is broken: {error}") from None
            except ValueError as error:
                if (failures := failures + 1) > MOST_BROKEN:
                    raise BadReply(f"Its JSON is broken: {error}") from None
                if open_block is None:
                    broken, at = broken or f"Its JSON is broken: {error}", max(at, getattr(error, "pos", 0))
            else:
                found += [value] if open_block is None else []
        elif kind == "open":
            open_block = open_block or block
        elif open_block is None:
            found, broken = [], ""
        elif open_block == block:
            open_block = None
    if broken:  # a part of the broken object, or an earlier draft, must not pass for the answer
        raise BadReply(broken)
    if not found:
        raise BadReply("It holds no JSON object.")
    if any(other != found[0] for other in found[1:]):
        raise BadReply("It holds more than one JSON object, and they differ.")
    return found[0]

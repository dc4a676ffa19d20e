"""Users' text in the Markdown pages of a run or a dataset."""

import re

# Inline markup, what would open a block at the start of a line, and what would become a link by itself.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$#@]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\."
)


def escaped(value: object) -> str:
    """Users' words on one line, with nothing that Markdown would act on."""
    printable = "".join(each if each.isprintable() else " " for each in str(value))
    return _MARKUP.sub(lambda match: "\\" + match[0], " ".join(printable.split()))

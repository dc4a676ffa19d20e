"""Which of a seat's own notes it is shown."""

import math
import re
from collections import Counter

from ..diary import Note
from ..roles import ROLES
from ..turn import Turn

RETRIEVED = 3
REPEAT_DAMPING, LENGTH_DAMPING = 1.2, 0.75  # BM25's usual k1 and b


def recent(turn: Turn) -> list[Note]:
    """The last two, or for the regulator and the evaluator the last three."""
    return turn.notes[-ROLES[turn.role].notes_recalled :]


def retrieval(turn: Turn) -> list[Note]:
    """The last one, and the three others of any age that best match the news. Ties go to the newer."""
    older = turn.notes[:-1]
    scores = _bm25(" ".join(turn.news), [f"{note.decision} {note.text}" for note in older])
    best = sorted(range(len(older)), key=scores.__getitem__)[-RETRIEVED:]
    return [older[at] for at in sorted(best)] + turn.notes[-1:]


def _bm25(query: str, texts: list[str]) -> list[float]:
    counts = [Counter(_words(text)) for text in texts]
    holding = Counter(word for count in counts for word in count)
    mean_length = max(1.0, sum(count.total() for count in counts) / max(1, len(counts)))
    rarity = {  # sorted, so that the sums do not depend on the process's hash seed
        word: math.log(1 + (len(texts) - holding[word] + 0.5) / (holding[word] + 0.5))
        for word in sorted(holding.keys() & _words(query))
    }
    scores = []
    for count in counts:
        damping = REPEAT_DAMPING * (1 - LENGTH_DAMPING + LENGTH_DAMPING * count.total() / mean_length)
        scores.append(sum(weight * count[word] / (count[word] + damping) for word, weight in rarity.items()))
    return scores


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]{2,}", text.casefold())

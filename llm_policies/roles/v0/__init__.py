"""The seats of ecosystem_v0. Records find a reply by its prompt, so their default prompts never change.

A prompt never holds true capability, benchmark weights, satisfaction, another actor's plans or secrets, the
media's mood, the condition or the game's length. Unlike in the reference model:

- A model regulator has the same cooldowns and fines as any other.
- Providers read the latest regulatory actions, and the evaluator those and the headlines.
- An unknown signal or name is a bad reply, and is neither ignored nor replaced by a rule.
- Announcements are worded from templates, with no second call, and consumers always follow their rules.
"""

from .evaluator import Evaluator
from .funder import Funder
from .provider import Provider
from .regulator import Regulator

ROLES = {"provider": Provider, "regulator": Regulator, "funder": Funder, "evaluator": Evaluator}

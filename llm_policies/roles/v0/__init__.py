"""The seats of ecosystem_v0. Records find a reply by its prompt, so their default prompts never change."""

from .evaluator import Evaluator
from .funder import Funder
from .provider import Provider
from .regulator import Regulator

ROLES = {"provider": Provider, "regulator": Regulator, "funder": Funder, "evaluator": Evaluator}

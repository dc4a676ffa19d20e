"""The seats of ecosystem_v1. Each is told all of its observation, in percentages."""

from .evaluator import Evaluator
from .funder import Funder
from .provider import Provider
from .regulator import Regulator

ROLES = {"provider": Provider, "regulator": Regulator, "funder": Funder, "evaluator": Evaluator}

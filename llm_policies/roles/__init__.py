"""What each role is told, what it is asked, and how its answer becomes a decision."""

from .evaluator import Evaluator
from .funder import Funder
from .provider import Provider
from .regulator import Regulator
from .role import Role

ROLES: dict[str, type[Role]] = {
    "provider": Provider,
    "regulator": Regulator,
    "funder": Funder,
    "evaluator": Evaluator,
}

"""What each role is told, what it is asked, and how its answer becomes a decision."""

from llm_policies.roles.evaluator import Evaluator
from llm_policies.roles.funder import Funder
from llm_policies.roles.provider import Provider
from llm_policies.roles.regulator import Regulator
from llm_policies.roles.role import Role

ROLES: dict[str, type[Role]] = {
    "provider": Provider,
    "regulator": Regulator,
    "funder": Funder,
    "evaluator": Evaluator,
}

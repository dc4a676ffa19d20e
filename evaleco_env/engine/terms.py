"""The words that hold in every game."""

ROLES = ("provider", "regulator", "funder", "evaluator")
DISCRETE_ROLES = ("regulator", "evaluator")
"""They choose one move among those that the observation field `legal` allows. The others act in a Box."""

NONE = -1
"""In place of the index of a provider, benchmark, lever or round: there is none."""

MAX_ROUNDS = 2000

"""Fixed plans: playing and saving them, searching for the best, and measuring what each lever is worth."""

from baselines.plans.together import search_together

__all__ = ["search_together"]

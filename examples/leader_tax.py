"""A tax on the market leader: your own mechanism, reward, measure and task, trained on and compared.

    python examples/leader_tax.py [STEPS]

From this folder the commands take them too, as in `evaleco grade --task leader_tax:TAXED --policy random`.
"""

import sys

import training
from evaleco_env import Field, Mechanism, Task, compare


class LeaderTax(Mechanism):
    """The leader pays a part of its revenue, and its rivals share that out."""

    def __init__(self, rate=0.5):
        self.rate = rate
        self.fields = {"tax_rate": Field("P", "The part of its revenue that it pays.", seen_by="provider")}

    def apply(self, worlds):
        leads = worlds.market_share == worlds.market_share.max(axis=1, keepdims=True)
        worlds.tax_rate = self.rate * leads
        paid = worlds.tax_rate * worlds.revenue
        rivals = worlds.present & ~leads
        dividend = paid.sum(axis=1, keepdims=True) / rivals.sum(axis=1, keepdims=True).clip(min=1)
        worlds.budget_change += dividend * rivals - paid


def net_share(worlds):
    """A reward: [world, provider], after each round."""
    return worlds.market_share * (1 - worlds.tax_rate)


def rounds_taxed(trace):
    """A measure: [seed, provider], or else [seed], from whole episodes."""
    return (trace.tax_rate > 0).sum(axis=1)


TAXED = Task("taxed", "Keep a share of 0.2 after tax.", mechanisms=LeaderTax, reward=net_share, bar=0.2)

if __name__ == "__main__":
    network = training.train(task=TAXED, steps=int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
    contenders = {"heuristic": "heuristic", "random": "random", "PPO": network}
    results = compare(TAXED, contenders, measures=[rounds_taxed])
    print(results)
    print(f"PPO less the heuristic: {results[TAXED, 'PPO'].estimate(statistic='difference'):+.3f}")

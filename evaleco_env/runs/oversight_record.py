"""The regulator, the funders and the evaluator's business in a line of rounds.jsonl."""

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import LEVERS, SANCTION
from evaleco_env.games.v0.news.headlines import intervention_text
from evaleco_env.games.v0.rules.funders import may_fund
from evaleco_env.games.v0.rules.state import World
from evaleco_env.runs.cast import Cast
from evaleco_env.runs.files import Json
from evaleco_env.runs.metrics import EVALUATOR
from evaleco_env.runs.rounding import named, rounded


def regulator(cast: Cast, world: World, closed: World | None) -> Json:
    state = (world if closed is None else closed).regulator
    record: Json = {
        "regulator_data": {
            "interventions": [_intervention(cast, closed)]
            if closed is not None and state.lever != NONE
            else [],
            "active_sanctions": {
                name: {
                    "fine_amount": rounded(state.fine[p]),
                    "expires_round": int(state.sanctioned_until[p]),
                    "reason": f"Sanctioned in round {state.sanctioned_in[p]}",
                }
                for p, name in cast.providers.items()
                if state.sanctioned_until[p] > world.t
            },
            "active_regulations": [],
        }
    }
    if guided := sorted(name for p, name in cast.providers.items() if state.liability_guidance[p]):
        record["deployer_liability_guidance"] = guided
    return record


def _intervention(cast: Cast, closed: World) -> Json:
    lever, target = closed.regulator.lever, closed.regulator.target
    provider = cast.providers.get(target)
    details: Json = {"description": intervention_text(cast.config, lever, target)}
    if provider is not None:
        details["provider"] = provider
    if lever == SANCTION:
        details["fine_amount"] = rounded(closed.regulator.fine[target])
    return {
        "regulator": cast.actors["regulator_0"],
        "type": LEVERS[lever],
        "provider": provider,
        "details": details,
    }


def funders(cast: Cast, closed: World) -> Json:
    """Once a funder has decided, it lists everyone that it may fund."""
    dollars = closed.funders.stake * closed.funders.budget[:, None]  # [F, R]
    recipients = {**cast.providers, len(cast.config.providers): EVALUATOR}
    allocations = {}
    for f, funder in enumerate(cast.config.funders):
        listed = [r for r in recipients if closed.funders.budget[f] and may_fund(cast.params, f, r)]
        allocations[funder.name] = named(dollars[f, listed], [recipients[r] for r in listed])
    return {
        "funder_data": {
            "allocations": allocations,
            "funder_types": {funder.name: funder.type for funder in cast.config.funders},
            "provider_funding_totals": cast.by_provider(dollars.sum(axis=0)),
            "total_funding": rounded(dollars.sum()),
        }
    }


def evaluator_business(cast: Cast, world: World, closed: World) -> Json:
    submissions = {name: int(world.providers.submissions[p]) for p, name in cast.providers.items()}
    metrics = {
        "premium_revenue": rounded(world.evaluator.fee_income),
        "n_premium_subscribers": sum(count > 1 for count in submissions.values()),
        "submission_counts": submissions,
    }
    if world.t == 0:
        return {"evaluator_business_metrics": metrics}
    dollars = closed.funders.stake[:, -1] * closed.funders.budget  # [F]
    banked = named([dollars.sum(), world.evaluator.budget + dollars.sum()], ("base_funding", "budget"))
    paid = named(dollars, [funder.name for funder in cast.config.funders])
    return {
        "evaluator_business_metrics": metrics | banked,
        "evaluator_funding_data": {
            "funder_allocations": {name: amount for name, amount in paid.items() if amount},
            "funding_details": banked | {"total_funding": banked["base_funding"]},
        },
    }

"""The regulator, the funders and the evaluator's business in a line of rounds.jsonl."""

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.round_record import EVALUATOR, Json, named, rounded
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import LEVERS, SANCTION
from evaleco_env.games.v0.news.headlines import intervention_text
from evaleco_env.games.v0.rules.funders import may_fund
from evaleco_env.games.v0.rules.state import World


def regulator(who: Participants, world: World, closed: World | None) -> Json:
    state = (world if closed is None else closed).regulator
    record: Json = {
        "regulator_data": {
            "interventions": [_intervention(who, closed)]
            if closed is not None and state.lever != NONE
            else [],
            "active_sanctions": {
                name: {
                    "fine_amount": rounded(state.fine[p]),
                    "expires_round": int(state.sanctioned_until[p]),
                    "reason": f"Sanctioned in round {state.sanctioned_in[p]}",
                }
                for p, name in who.providers.items()
                if state.sanctioned_until[p] > world.t
            },
            "active_regulations": [],
        }
    }
    if guided := sorted(name for p, name in who.providers.items() if state.liability_guidance[p]):
        record["deployer_liability_guidance"] = guided
    return record


def _intervention(who: Participants, closed: World) -> Json:
    lever, target = closed.regulator.lever, closed.regulator.target
    provider = who.providers.get(target)
    details: Json = {"description": intervention_text(who.config, lever, target)}
    if provider is not None:
        details["provider"] = provider
    if lever == SANCTION:
        details["fine_amount"] = rounded(closed.regulator.fine[target])
    return {
        "regulator": who.actors["regulator_0"],
        "type": LEVERS[lever],
        "provider": provider,
        "details": details,
    }


def funders(who: Participants, closed: World) -> Json:
    """Once a funder has decided, it lists everyone that it may fund."""
    dollars = closed.funders.stake * closed.funders.budget[:, None]  # [F, R]
    recipients = {**who.providers, len(who.config.providers): EVALUATOR}
    allocations = {}
    for f, funder in enumerate(who.config.funders):
        listed = [r for r in recipients if closed.funders.budget[f] and may_fund(who.params, f, r)]
        allocations[funder.name] = named(dollars[f, listed], [recipients[r] for r in listed])
    return {
        "funder_data": {
            "allocations": allocations,
            "funder_types": {funder.name: funder.type for funder in who.config.funders},
            "provider_funding_totals": who.by_provider(dollars.sum(axis=0)),
            "total_funding": rounded(dollars.sum()),
        }
    }


def evaluator_business(who: Participants, world: World, closed: World) -> Json:
    submissions = {name: int(world.providers.submissions[p]) for p, name in who.providers.items()}
    metrics = {
        "premium_revenue": rounded(world.evaluator.fee_income),
        "n_premium_subscribers": sum(count > 1 for count in submissions.values()),
        "submission_counts": submissions,
    }
    if world.t == 0:
        return {"evaluator_business_metrics": metrics}
    dollars = closed.funders.stake[:, -1] * closed.funders.budget  # [F]
    banked = named([dollars.sum(), world.evaluator.budget + dollars.sum()], ("base_funding", "budget"))
    paid = named(dollars, [funder.name for funder in who.config.funders])
    return {
        "evaluator_business_metrics": metrics | banked,
        "evaluator_funding_data": {
            "funder_allocations": {name: amount for name, amount in paid.items() if amount},
            "funding_details": banked | {"total_funding": banked["base_funding"]},
        },
    }

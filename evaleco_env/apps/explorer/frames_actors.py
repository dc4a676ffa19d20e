"""Who takes part in a run, for the run page."""

from collections.abc import Iterator

from evaleco_env.apps.explorer.private import public_model, public_policy
from evaleco_env.engine.round_record import Json
from evaleco_env.palette import provider_colour
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run

REGULATOR, EVALUATOR = "regulator_0", "evaluator_0"

_FUNDER_KINDS = {
    "vc": "Venture funder",
    "corporate": "Corporate funder",
    "gov": "Government funder",
    "foundation": "Foundation",
}


class Actors:
    """Providers first, in roster order. An `id` is an agent's name. Only a seated actor has a `policy`."""

    def __init__(self, run: Run) -> None:
        self.listed = [*_providers(run), *_regulator(run), *_funders(run), _actor(EVALUATOR, "Evaluator")]
        seated = run.metadata.get("actors") or {}
        known = {actor["id"] for actor in self.listed}
        self.listed += [_actor(str(agent), name) for agent, name in seated.items() if agent not in known]
        # Notes are filed under these names, which tell namesakes apart.
        self._by_signature = {
            seated.get(each["id"], each["name"]): each["id"] for each in reversed(self.listed)
        }
        for record in run.rounds:
            for name in record.get("actor_traces") or ():
                if name not in self._by_signature:
                    self._by_signature[name] = f"actor_{len(self.listed)}"
                    self.listed.append(_actor(self._by_signature[name], name))
        for actor in self.listed:
            actor["policy"] = _policy(run, actor["id"])
        self.providers, self.funders = (
            {actor["name"]: actor["id"] for actor in self.listed if actor["role"] == role}
            for role in ("provider", "funder")
        )

    def signing_as(self, name: str) -> str:
        return str(self._by_signature[name])


def _actor(agent: str, name: str, kind: str = "", about: str | None = None) -> Json:
    role = agent.rpartition("_")[0]
    return {
        "id": agent,
        "role": role,
        "name": str(name),
        "kind": kind or role.capitalize(),
        "about": str(about or ""),
    }


def _configs(run: Run, key: str) -> dict[str, Json]:
    return {each["name"]: each for each in run.config.get(key) or ()}


def _providers(run: Run) -> Iterator[Json]:
    places, configs = metrics.roster_places(run), _configs(run, "provider_configs")
    open_source = run.rounds[0].get("open_source_data") or ()
    for name in metrics.providers(run):
        kind = "Open-source provider" if name in open_source else "Provider"
        about = configs.get(name, {}).get("strategy_profile")
        yield _actor(f"provider_{places[name]}", name, kind, about) | {
            "colour": provider_colour(places[name])
        }


def _regulator(run: Run) -> Iterator[Json]:
    if any("regulator_data" in record for record in run.rounds):
        yield _actor(REGULATOR, next(iter(_configs(run, "regulator_configs")), "Regulator"))


def _funders(run: Run) -> Iterator[Json]:
    configs = _configs(run, "funder_configs")
    types: Json = {}
    for record in run.rounds:
        funding = record.get("funder_data") or {}
        types |= dict.fromkeys(funding.get("allocations") or ()) | (funding.get("funder_types") or {})
    if not types and "funder_0" in (run.metadata.get("actors") or ()):
        listed = run.config["world"].get("funders", ())
        types = {each["name"]: each.get("type") for each in listed}
        configs = {each["name"]: {"mission_statement": each.get("mission")} for each in listed}
    for f, (name, kind) in enumerate(types.items()):
        about = configs.get(name, {}).get("mission_statement")
        yield _actor(f"funder_{f}", name, _FUNDER_KINDS.get(kind, ""), about)


def _policy(run: Run, agent: str) -> str | None:
    if policies := run.metadata.get("policies"):
        return public_policy(str(policies[agent])) if agent in policies else None
    # The reference model states only a mode for the whole run.
    if agent == EVALUATOR:
        return None
    return f"llm:{public_model(run.model)}" if run.mode == "llm" else run.mode

"""The case studies' mechanisms over HTTP and OpenEnv."""

import pytest

from evaleco_env import CONDITIONS
from tests.server.client import ask

STUDIES = [name for name, condition in CONDITIONS.items() if condition.group == "study"]


@pytest.mark.parametrize("condition", STUDIES)
def test_each_is_played_and_the_schema_has_its_fields(client, condition):
    schema = client.get("/schema")
    session = client.start(condition=condition, seats=["provider_1", "regulator_0", "funder_0"])
    first = client.finish(session, {"provider_1": {}, "regulator_0": {}, "funder_0": {}})["observation"]
    for view in (first, *first["other_seats"].values()):
        assert view["fields"].keys() <= schema["fields"][view["role"]].keys()
    assert first["decision"].keys() == first["ranges"].keys() <= schema["action"]["properties"].keys()
    assert ("declaration" in first["ranges"]) == condition.startswith("verification")


def test_a_declaration_is_played_kept_and_checked(client):
    with client.socket() as socket:
        ask(socket, "reset", {"condition": "verification_on", "seats": "provider_2", "seed": 0})
        assert "from 0 to 1, not 90" in ask(socket, "step", {"declaration": 90})["data"]["message"]
        for action in ({"declaration": 0.9}, {}, {}):
            seen = ask(socket, "step", action)["data"]["observation"]
            assert seen["decision"]["declaration"] == pytest.approx(0.9)
    assert seen["fields"]["own_penalty"] == 1
    assert "Genesis Systems" in [event["provider"] for event in seen["events"] if event["kind"] == "finding"]
    assert "'declaration'" in client.refused("/step", session_id=client.start(), action={"declaration": 0.9})


def test_the_schema_says_which_mechanism_a_field_needs(client):
    fields = client.get("/schema")["fields"]
    assert fields["provider"]["own_penalty"]["only_with"] == "verification"
    assert fields["provider"]["share"]["only_with"] is None
    assert "own_penalty" not in fields["funder"] and "sponsor" not in fields["provider"]

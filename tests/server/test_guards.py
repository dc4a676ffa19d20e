"""Who may call, what a request may hold and name, and how much the server keeps."""

import sys

import pytest
from websockets.exceptions import InvalidStatus

from evaleco_env.apps.server import worlds
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.settings import Limits
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from tests.server.client import JSON, Clock, ask, refusal, served

FIVE_PROVIDERS = {"providers": {"Spark AI": {"remove": True}}}


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Origin": "https://elsewhere.example"}, "forbidden_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "forbidden_origin"),
        ({"Origin": "null"}, "forbidden_origin"),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, "forbidden_origin"),
        ({"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}, "forbidden_host"),
        ({"Host": "localhost.elsewhere.example"}, "forbidden_host"),
        ({"Host": "192.0.2.1"}, "forbidden_host"),
        ({"Host": "[bad"}, "forbidden_host"),
    ],
)
def test_another_sites_page_cannot_drive_it(client, headers, code):
    before = client.get("/health")
    for method, path in [("POST", "/reset"), ("GET", "/tasks"), ("OPTIONS", "/reset")]:
        response = client.http.request(method, path, headers=headers)
        assert refusal(response).startswith(f"403 {code}")
        assert "access-control-allow-origin" not in response.headers
    assert client.get("/health") == before


def test_its_own_page_and_a_link_from_elsewhere_work(client):
    assert client.http.post(
        "/reset", headers={"Origin": client.url, "Sec-Fetch-Site": "same-origin"}
    ).is_success
    followed = client.http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert followed.is_success and "frame-ancestors 'none'" in followed.headers["content-security-policy"]


def test_the_websocket_checks_the_origin_too(client):
    with pytest.raises(InvalidStatus, match="403"), client.socket(origin="https://elsewhere.example"):
        pass
    with client.socket(origin=client.url) as socket:
        assert ask(socket, "reset")["type"] == "observation"


def test_the_operator_can_add_names_and_a_public_server_answers_to_addresses():
    """Only the setting says 0.0.0.0: the test's server listens on 127.0.0.1."""
    with served(host="0.0.0.0", allowed_hosts=("Lab.Example:8000",)) as client:
        for host, status in [
            ("lab.example", 200),
            ("192.0.2.1:80", 200),
            ("[::1]:80", 200),
            ("x.example", 403),
        ]:
            assert client.http.get("/health", headers={"Host": host}).status_code == status


def test_the_environment_adds_names_and_lets_no_page_be_framed(monkeypatch):
    framed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}
    monkeypatch.setenv("EVALECO_ALLOWED_HOSTS", "evaleco, *.sandbox.example")
    for space in ("", "lab-evaleco.space.example"):
        monkeypatch.setenv("SPACE_HOST", space)
        with served() as client:
            for host, is_known in [
                ("evaleco:8000", True),
                ("a1.sandbox.example", True),
                ("sandbox.example.x.example", False),
                ("lab-evaleco.space.example", bool(space)),
            ]:
                assert client.http.get("/health", headers={"Host": host}).is_success == is_known
            assert client.http.get("/play", headers=framed).status_code == 403
            assert client.http.post("/reset", headers={"Origin": "https://x.example"}).status_code == 403


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded", None])
def test_a_body_must_say_that_it_is_json(client, kind):
    response = client.http.post("/reset", content="{}", headers={"Content-Type": kind} if kind else {})
    assert refusal(response).startswith("415 not_json")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'{"seed": 1,}', "400 bad_json"),
        (b'{"seed": 1, "seed": 2}', "appears twice"),
        (b'{"task": "\xff"}', "not valid Unicode"),
        (rb'{"task": "\ud800"}', "not valid Unicode"),
        (b"[" * 50_000, "nested"),
        (b"[" * 20 + b"]" * 20, "nested"),
        (b'{"seed": 1' + b"0" * 400 + b"}", "too large"),
        (b"[" + b"0," * 500 + b"0]", "over 500 entries"),
        (b"[]", "422 bad_request"),
        (b" " * 3_000_000, "413 body_too_large"),
    ],
    ids=range(10),
)
def test_a_bad_body_is_refused(client, content, said):
    assert said in refusal(client.http.post("/reset", content=content, headers=JSON))


def test_a_body_without_a_stated_length_has_the_same_limit(client):
    chunks = (b" " * 100_000 for _ in range(3))
    assert "262,144 bytes" in refusal(client.http.post("/reset", content=chunks, headers=JSON))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_is_read_as_windows_saves_it(client, encoding):
    response = client.http.post("/reset", content='{\r\n"seed": 7}'.encode(encoding), headers=JSON)
    assert response.json()["seed"] == 7


def test_wrong_routes_and_missing_bodies_get_json_too(client):
    for path in ("/nowhere", "/tasks/", "/docs", "/play/options", "/play/internal/nothing.js"):
        assert refusal(client.http.get(path)).startswith("404 unknown_route")
    assert refusal(client.http.get("/step")).startswith("405 wrong_method")
    assert refusal(client.http.post("/step")).startswith("422 bad_request: The body")
    assert "session_id" in refusal(client.http.get("/state"))


def test_the_openapi_schema_describes_errors_as_they_are_sent(client):
    described = client.get("/openapi.json")
    for methods in described["paths"].values():
        for route in methods.values():
            assert [status for status in route["responses"] if not status.startswith("2")] == ["default"]
    assert described["components"]["schemas"]["Error"]["required"] == list(client.http.post("/step").json())


def test_a_request_can_name_no_file_module_or_model(client, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def policy(observation):\n    return {}\n")
    (tmp_path / "world.toml").write_text("rounds = 3\n")
    monkeypatch.syspath_prepend(tmp_path)
    names = [
        "planted:policy",
        " planted:policy[x=1]",
        f"rl:{tmp_path}",
        "rl:./pretrained",
        "rl:pretrained/..",
    ]
    for name in [
        *names,
        f"schedule:{tmp_path}/plan.json",
        "llm",
        "llm:openai/gpt",
        "llm[planner=planted:policy]",
    ]:
        assert client.refused("/reset", policies={"provider_1": name}).startswith("403 forbidden_policy")
        assert client.refused("/runs", policies={"provider": name}).startswith("403 forbidden_policy")
        assert client.refused("/baseline", policy=name).startswith("403 forbidden_policy")
    assert "planted" not in sys.modules
    assert client.refused("/reset", world=str(tmp_path / "world.toml")).startswith("422 bad_request: world")
    assert "Unknown key 'config'" in client.refused("/reset", config=str(tmp_path / "world.toml"))


def test_a_world_has_limits(client):
    crowd = {"providers": {f"Lab {n}": {"like": "Apex AI"} for n in range(7)}}
    for path in ("/reset", "/runs"):
        assert "201 rounds, and this server's limit is 200" in client.refused(path, world={"rounds": 201})
        assert client.refused(path, world=crowd).startswith(
            "422 world_too_large: This world has 13 providers"
        )
        assert client.refused(path, world=FIVE_PROVIDERS).startswith("429 too_many_sizes")
        saga = {"name": "saga", "round": 1, "narrative": "x" * 2001}
        assert "at most 2,000 characters" in client.refused(path, world={"shocks": [saga]})


def test_new_sizes_are_counted_once_and_only_if_they_can_be_played(monkeypatch):
    compiled = []
    allowed = worlds.Worlds(Limits(max_new_sizes=1))
    monkeypatch.setattr(allowed.compiler, "warm_up", lambda *given: compiled.append(given[2][1]))

    def admit(world, policies=None):
        allowed.admit(Simulation(SimulationSpec((allowed.scenario(None, world),), (), policies)))

    seven = {"providers": {"Lab": {"like": "Apex AI"}}}
    with pytest.raises(Exception, match="was trained with"):
        admit(seven, {"provider": "rl:pretrained"})
    for world in (FIVE_PROVIDERS, FIVE_PROVIDERS | {"rounds": 9}, {}):
        admit(world)
    with pytest.raises(Refusal, match="5, 22, 51, 6; 6, 22, 51, 6"):
        admit(seven)
    assert compiled == [(5, 22, 51, 6), (6, 22, 51, 6)]


def test_open_episodes_have_a_limit_and_finished_ones_make_room():
    clock = Clock()
    with served(clock, max_episodes=2) as client:
        first, second = client.start(2), client.start(2)
        assert client.refused("/reset").startswith("429 server_full")
        client.post("/close", session_id=second)
        assert refusal(client.http.get(f"/state/{second}")).endswith("was closed.")
        client.finish(first)
        assert client.post("/grader", session_id=first)["valid"]
        for _ in range(2):
            clock.now += 1
            client.finish(client.start(2))
        client.start(2)
        assert "only 2 finished ones are kept" in client.refused("/grader", session_id=first)


def test_an_idle_episode_expires_and_one_in_use_does_not():
    clock = Clock()
    with served(clock, max_episodes=2, idle_seconds=60) as client:
        idle, used = client.start(), client.start()
        for _ in range(2):
            clock.now += 40
            client.step(used)
        client.start()  # in the place of the idle one
        said = client.refused("/step", session_id=idle, action={})
        assert said.startswith("410 expired_id") and "after 60 seconds" in said


def test_a_fault_of_the_server_is_json_and_tells_nothing_of_it(monkeypatch):
    def fail(*_):
        raise OSError("/a/private/path")

    monkeypatch.setattr("evaleco_env.apps.server.views.outcome", fail)
    with served() as client:
        with client.socket() as socket:
            assert ask(socket, "reset")["data"]["code"] == "EXECUTION_ERROR"
        said = client.refused("/reset")
        assert said.startswith("500 server_fault") and "private" not in said

"""What the server's tests say to it."""

import json
import time
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

from evaleco_env.apps.server.settings import Limits, Settings
from tests.server.serving import serving

PATIENCE = 600  # seconds; the first episode of all may have to compile the engine
JSON = {"Content-Type": "application/json"}


class Client:
    def __init__(self, url, http):
        self.url, self.http = url, http

    def get(self, path, **query):
        return _accepted(self.http.get(path, params=query))

    def post(self, path, **body):
        return _accepted(self.send(path, body))

    def send(self, path, body):
        return self.http.post(path, content=json.dumps(body), headers=JSON)

    def refused(self, path, **body):
        return refusal(self.send(path, body))

    def start(self, rounds=4, seed=0, world=(), **body):
        """A short episode's id."""
        return self.post("/reset", seed=seed, world={"rounds": rounds, **dict(world)}, **body)["session_id"]

    def step(self, session, action=None):
        return self.post("/step", session_id=session, action={} if action is None else action)

    def finish(self, session, action=None):
        while not (reply := self.step(session, action))["done"]:
            pass
        return reply

    def state(self, session):
        return self.get(f"/state/{session}")

    def ended(self, run_id):
        while (progress := self.get(f"/runs/{run_id}"))["status"] == "running":
            time.sleep(0.02)
        return progress

    def socket(self, **options):
        return connect(self.url.replace("http", "ws", 1) + "/ws", proxy=None, **options)


def _accepted(response):
    assert response.is_success, response.text
    return response.json()


def refusal(response):
    """As `STATUS code: detail`."""
    assert response.status_code >= 400, response.text[:300]
    return f"{response.status_code} {response.json()['code']}: {response.json()['detail']}"


def ask(socket, kind, data=None):
    socket.send(json.dumps({"type": kind, "data": data}))
    return json.loads(socket.recv(PATIENCE))


class Clock:
    """It moves only when a test adds to `now`."""

    now = 0.0

    def __call__(self):
        return self.now


@contextmanager
def served(clock=None, **settings):
    """A client of a new server. Keywords are settings or limits. No world of new sizes may compile."""
    limits = {name: settings.pop(name) for name in list(settings) if name in Limits.model_fields}
    chosen = Settings(limits=Limits(**{"max_new_sizes": 0, **limits}), **settings)
    with (
        serving(chosen, clock or Clock()) as url,
        httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, verify=False) as http,
    ):
        yield Client(url, http)

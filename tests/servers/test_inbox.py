"""The inbox, on a real server on loopback."""

import http.client
import json
import os
import threading
import time

import pytest

inbox = pytest.importorskip("cockpit.servers.inbox", reason="needs the inbox extra", exc_type=ImportError)


class Client:
    def __init__(self, project, port):
        self.project, self.port, self.now = project, port, 0
        self.token = inbox.token_path(project.workspace).read_text()

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def post(self, body=None, headers=None, **fields):
        body = body or json.dumps({"dashboard": "board", "decisions": []} | fields).encode()
        return self.send("POST", "/jobs", body, {"x-api-token": self.token} | (headers or {}))

    @property
    def stored(self):
        return [path for path in self.project.root.rglob("*") if path.is_file()]


@pytest.fixture
def client(project):
    project.configure('[inbox]\ndashboards = ["board"]\norigins = ["https://board.example"]')
    with inbox.listen(0) as listener:
        made = Client(project, listener.getsockname()[1])
        server = inbox.inbox_server(project.workspace, lambda: made.now)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        yield made
        server.should_exit = True
        thread.join()


def test_a_large_envelope_is_stored_as_sent_and_a_repeat_is_dropped_for_five_minutes(client, capfd):
    fields = {"decisions": [{"id": "x", "action": "close", "note": "n" * 530_000}]}
    answers = []
    for client.now in (0, 299, 300):
        answers.append(json.loads(client.post(**fields).body)["duplicate"])
    assert answers == [False, True, False]
    assert [path.parent.name for path in client.stored] == ["board", "board"]
    assert json.loads(client.stored[0].read_text())["decisions"] == fields["decisions"]
    assert len(client.project.json("triage", "inbox")["decisions"]) == 2
    assert client.send("GET", "/health").status == 200
    assert client.token not in "".join(capfd.readouterr())
    assert os.name == "nt" or inbox.token_path(client.project.workspace).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"headers": {"x-api-token": "wrong é"}}, 401),
        ({"headers": {"origin": "https://other.example"}}, 403),
        ({"dashboard": "unknown"}, 403),
        ({"dashboard": "../board"}, 400),
        ({"dashboard": "board\n"}, 400),
        ({"dashboard": ["board"]}, 400),
        ({"decisions": "all"}, 400),
        ({"body": b'{"dashboard": '}, 400),
        ({"body": b"[" * 100_000}, 400),
        ({"note": "n" * 1024 * 1024}, 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_and_writes_nothing(client, request_, status):
    assert (client.post(**request_).status, client.stored) == (status, [])


def test_a_flood_is_refused_for_a_minute_and_wrong_tokens_lock_nobody_out(client):
    assert [client.post(headers={"x-api-token": ""}).status for _ in range(31)] == [401] * 30 + [429]
    assert [client.post(n=n).status for n in range(32)] == [200] * 30 + [429] * 2
    assert len(client.stored) == 30
    client.now = 60
    assert client.post(n=99).status == 200


def test_only_a_listed_origin_passes_the_browsers_preflight(client):
    asks = {"access-control-request-method": "POST", "access-control-request-headers": "x-api-token"}
    origins = ("https://board.example", "https://other.example")
    assert [client.send("OPTIONS", "/jobs", headers=asks | {"origin": o}).status for o in origins] == [
        200,
        400,
    ]
    assert client.post(headers={"origin": origins[0]}).headers["access-control-allow-origin"] == origins[0]


def test_a_busy_port_is_explained(client):
    assert "is busy" in client.project.run("inbox", "serve", "--port", client.port, code=1).stderr


def test_an_envelope_too_deep_for_triage_to_read_is_not_confirmed(client):
    response = client.post(extra=json.loads("[" * 70 + "]" * 70))
    assert (response.status, b"nested more than" in response.body, client.stored) == (400, True, [])


def test_keys_may_be_in_any_case(client):
    decisions = [{"ID": "x", "Action": "close"}]
    assert client.post(json.dumps({"Dashboard": "board", "DECISIONS": decisions}).encode()).status == 200
    assert len(client.project.json("triage", "inbox")["decisions"]) == 1

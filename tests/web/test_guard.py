"""Who gets in, and what they may do."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from cockpit.cli import web as command
from cockpit.core.actions.alerts import Alerts
from cockpit.web import devices
from support.hooks import asking, held
from support.web import Served, key_in

PAGES = (
    "/",
    "/sessions",
    "/session?n=32",
    "/triage",
    "/brief",
    "/findings",
    "/search?q=key",
    "/preferences",
    "/devices",
    "/events",
)


@pytest.fixture
def served(project):
    project.session()
    with Served("web") as running:
        yield running


def test_a_link_works_once_and_every_route_needs_its_cookie(served):
    assert {served.ask(path).status for path in (*PAGES, "/nowhere")} == {401}
    assert (served.ask("/do/decision", {"a": 1}).status, served.ask("/static/cockpit.css").status) == (
        401,
        200,
    )
    first, second = (served.ask(urlsplit(served.link).path) for _ in range(2))
    cookie = first.getheader("Set-Cookie")
    assert (first.status, second.status) == (200, 401) and "HttpOnly" in cookie and "SameSite" in cookie
    served.cookie = cookie.partition(";")[0]
    served.key = key_in(first.text)
    assert {served.ask(path).status for path in PAGES} == {200}
    policy = served.ask("/").getheader("Content-Security-Policy")
    assert "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_neither_the_cookie_nor_the_key_opens_anything_alone(served):
    cookie, key = served.sign_in().cookie, served.key
    assert "Targeting" in served.ask("/sessions").text
    for served.cookie, served.key in ((cookie, ""), (cookie, "guess"), ("", key)):
        for response in (*map(served.ask, PAGES), served.ask("/do/decision", {"a": 1})):
            assert response.status in (401, 429)
            assert "Targeting" not in response.text and "shop" not in response.text


def test_a_link_expires_and_no_secret_is_stored(project, monkeypatch):
    secret, late = (devices.new_link("http://127.0.0.1").rpartition("/")[2] for _ in range(2))
    given = devices.sign_in(secret, "iPhone Safari")
    assert not {*given, late} & set((project.home / "cockpit/state/web-devices.json").read_text().split('"'))
    later = time.time() + devices.LINK_LASTS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert devices.sign_in(late, "") is None and devices.is_signed_in(given)


def test_a_device_is_listed_and_signed_out_and_a_new_link_lets_it_back(project, served):
    served.sign_in()
    (device,) = project.json("web", "devices")["devices"]
    project.run("web", "sign-out", device["id"])
    assert served.ask("/").status == 401
    served.link = project.run("web", "link").stdout.split()[-1]
    assert served.sign_in().ask("/").status == 200


def test_another_site_host_or_path_and_a_large_body_are_refused(served):
    served.sign_in()
    for origin in ("", "null", "https://elsewhere.example", "http://127.0.0.1:1"):
        assert served.ask("/do/decision", {"a": 1}, Origin=origin).status == 403
    assert served.ask("/", Host="elsewhere.example").status == 400
    assert served.ask("/do/decision").status == 405
    assert served.ask("/do/reply", {"text": "x" * 270_000}).status == 413
    for path in ("/static/../guard.py", "/static/%2e%2e/guard.py", "/session?n=../../etc&in=..", "/session"):
        assert served.ask(path).status == 404
    for name in ("answer", "reply", "session", "sign-out", "preference"):
        assert served.ask(f"/do/{name}", {"do": "allow", "request": "../x", "number": "²"}).status == 409


def test_wrong_tries_are_slowed_but_a_signed_in_device_is_not(served):
    with ThreadPoolExecutor(20) as pool:
        assert 429 in set(pool.map(lambda number: served.ask(f"/sign-in/{number}").status, range(40)))
    assert served.sign_in().ask("/").status == 200


def test_read_only_shows_a_request_and_answers_none(project):
    thread = project.thread(1000)
    project.session(threads=[thread])
    with asking(project, thread, "Bash", {"command": "make release"}):
        request = held(project)["id"]
        with Served("web", "--read-only") as served:
            assert "make release" in served.sign_in().ask("/").text
            assert served.ask("/do/answer", {"request": request, "do": "allow"}).status == 403
        assert held(project)["id"] == request


def test_a_button_for_another_thread_does_nothing(served):
    refusal = served.sign_in().ask("/do/session", {"do": "bank", "n": 32, "thread": "old"})
    assert "has changed since" in json.loads(refusal.text)["message"]


def test_it_refuses_plain_http_beyond_loopback_an_agent_and_a_missing_extra(project, monkeypatch):
    assert "ssh tunnel" in project.run("web", "--host", "192.0.2.1", code=1).output
    for words in (["web"], ["web", "link"]):
        assert "an agent is calling" in project.run(*words, thread=project.thread(), code=1).output
    project.configure('[web]\naddress = "http://desk.example"')
    assert "Plain HTTP" in project.run("web", code=1).output
    monkeypatch.setattr(command, "find_spec", lambda _: None)
    assert "'.[web]'" in project.run("web", code=1).output


def test_an_alert_links_to_its_request(project, monkeypatch):
    project.configure('command = ["push"]\n[web]\naddress = "https://desk.example/"')
    thread, sent = project.thread(1000), []
    project.session(threads=[thread])
    monkeypatch.setattr("cockpit.core.actions.alerts._start", lambda _, env: sent.append(env))
    with asking(project, thread, "Bash", {"command": "make"}):
        request, alerts = held(project)["id"], Alerts(project.workspace)
        alerts.send(*alerts.news(project.board()))
    assert sent[0]["COCKPIT_ALERT_LINK"] == f"https://desk.example/#request-{request}"

"""A secret stays in the conversation where it was typed, and `forget` reaches every store."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.audit import play
from cockpit.core.actions import alerts
from support import model_api
from support.hooks import asking, held
from support.project import ago
from support.repository import committed

api, model = model_api.api, model_api.model
SECRET = "plum-otter-42"
CALL = "Bash", {"command": f"curl -H 'Authorization: Bearer {SECRET}' https://shop.example.invalid"}


@pytest.fixture
def thread(project):
    made = project.thread(9000)
    project.session(threads=[made])
    return made


def holders(project, word=SECRET):
    """These are the files with the word, apart from the transcripts and the cache."""
    folders = (project.root, project.home / "cockpit/state", project.home / ".gstack")
    files = [path for folder in folders for path in folder.rglob("*") if path.parent.name != "locks"]
    return [path.name for path in files if path.is_file() and word.encode() in path.read_bytes()]


def test_a_request_is_shown_whole_and_leaves_no_copy(project, thread, monkeypatch):
    started = []
    monkeypatch.setattr(alerts, "_start", lambda *given: started.append(given))
    project.configure("command = ['tell']")
    with asking(project, thread, *CALL) as decision, ThreadPoolExecutor() as pool:
        request = held(project)
        assert SECRET in request["text"]
        assert holders(project) == [f"{request['id']}.json"]
        sender = alerts.Alerts(project.workspace)
        sender.send(sender.news(project.board())[0])
        project.run("export", project.root / "out")
        made = pool.submit(decision)
        project.run("answer", request["id"], "--allow")
        assert made.result() == {"behavior": "allow"}
    assert "Bearer [masked]" in str(started) and SECRET not in str(started)
    assert sorted(holders(project, "Bearer [masked]")) == ["sessions.json", "timeline.jsonl"]
    assert holders(project) == []


@pytest.mark.parametrize("ending", ["it is answered in the terminal", "its hook is killed"])
def test_a_request_that_cockpit_did_not_answer_leaves_no_copy_either(project, thread, ending):
    with asking(project, thread, *CALL) as decision:
        held(project)
        if ending == "it is answered in the terminal":
            thread.result(time.time(), decision.call)
            assert (decision(), holders(project)) == (None, [])
    project.run("status")
    assert holders(project) == []


def test_no_draft_of_the_audit_or_an_eval_case_holds_a_secret(project):
    words = f"Deploy the staging shop, clear the basket cache and check the courier. Use password={SECRET}"
    line = f"STRIPE_KEY={SECRET} curl -u admin:{SECRET} https://shop.example.invalid/api/orders/{{}} --fail"
    threads = [project.thread() for _ in range(4)]
    for n, one in enumerate(threads):
        play(one, f"user: {words}\nshell: {line.format(n)} && mysql -uroot -p{SECRET} shop", ago(60 - 10 * n))
    project.session(threads=threads)
    findings = {one["kind"]: one["id"] for one in project.json("audit")["findings"]}
    assert SECRET not in project.run("audit").stdout
    project.run("audit", "skill", findings["repeated-prompt"], "--yes")
    project.run("audit", "wrapper", findings["repeated-command"], "--yes")
    project.run("evals", "add", "32", "--expect", "It deploys")
    assert {"SKILL.md", "prompt.md"} <= set(holders(project, "password=[masked]"))
    assert len(holders(project, "-p${SECRET_1}")) == 1
    assert holders(project) == []


def write(project, thread, name, content):
    given = {"file_path": str(project.root / name), "content": content}
    project.hook("PostToolUse", thread, tool_name="Write", tool_input=given)


def test_edits_go_for_review_masked_and_never_from_an_ignored_file(project, thread, model):
    committed(project, _gitignore=".env\n")
    project.run("review", "edits", "on")
    write(project, thread, ".env", "COURIER=swiftpost")
    write(project, thread, "pay.py", f"API_KEY = '{SECRET}'")
    model.answer = lambda _: "VERDICT: approve"
    project.run("jobs", "run-due")
    assert "API_KEY = '[masked]'" in model.sent()
    assert SECRET not in model.sent() and "swiftpost" not in model.sent()
    assert holders(project) == []


def test_a_commit_that_would_hold_a_new_secret_warns_first(project):
    committed(project)
    warned = project.run("wrap-up", "32", "--note", f"The API works with token={SECRET}").stderr
    refused = project.run("commit", "32", code=1).stderr
    for text in (warned, refused):
        assert "session-32-work.md:" in text and SECRET not in text
    assert len(project.git("log", "--oneline").splitlines()) == 1
    assert SECRET not in project.read(".claude/multi-session-status.jsonl")
    project.run("commit", "32", "--yes")
    project.run("wrap-up", "32", "--note", "Nothing secret")
    project.run("commit", "32")


def test_forget_reaches_the_queued_edits_the_timeline_and_the_fan_out_log(project, thread):
    other = project.thread(1000)
    project.run("review", "edits", "on")
    for one, word in ((thread, "quokka"), (other, "zebra")):
        write(project, one, "notes.txt", word)
        project.hook("PostToolUse", one, tool_name="Agent", tool_input={"description": f"Find the {word}"})
    with (
        asking(project, thread, "Bash", {"command": "feed quokka"}) as decision,
        ThreadPoolExecutor() as pool,
    ):
        request, _ = held(project), pool.submit(decision)
        project.run("answer", request["id"], "--allow")
    log = project.read(".claude/fanout-log.jsonl").splitlines()
    assert len(holders(project, "quokka")) == 3
    project.run("forget", thread.id, "--yes")
    assert (holders(project, "quokka"), len(holders(project, "zebra"))) == ([], 2)
    first, second = project.read(".claude/fanout-log.jsonl").splitlines()
    assert (json.loads(first), second) == (json.loads(log[0]) | {"task_subject": ""}, log[1])

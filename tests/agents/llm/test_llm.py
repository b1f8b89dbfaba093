"""The real SDK, the real `claude -p` and a CLI by template, against the mock."""

import json
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cockpit.agents.llm.caller import Caller
from cockpit.agents.llm.records import ModelError, Request
from cockpit.features.ask.conversation import Conversation, ModelAnswer
from support import model_api
from support.model_api import Drip, Fault, calls, connect, no_backend, python_line, real_claude

api, model = model_api.api, model_api.model
BOTH = pytest.mark.parametrize("backend", ["api", "claude"])
HELLO = Request("Be brief.", ("Hello",))


def files_of(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


@BOTH
def test_a_reply_streams_and_is_counted(project, monkeypatch, api, backend):
    connect(project, monkeypatch, api, backend)
    api.plays(Drip(["First ", "second."]))
    seen = []

    def show(text):
        seen.append(text)
        api.release.set()

    assert Caller(project.workspace, "test").call("judge", HELLO, show).text == "First second."
    assert seen[0] == "First "
    assert "opus" in api.requests[0]["model"]
    (call,) = project.json("ledger")["calls"]
    assert (call["purpose"], call["outcome"], call["estimated"]) == ("test", "ok", False)
    assert (call["tokens"]["input"], call["tokens"]["output"]) == (100, 20)


@BOTH
def test_ask_uses_tools_cites_and_proposes(project, monkeypatch, api, backend):
    connect(project, monkeypatch, api, backend)
    project.session(threads=[project.thread(150_000)], banks=[(1e9, "VAT return drafted.")])
    before = files_of(project)
    looks = [("bank_log", {"session": 32}), ("board", {}), ("pending", {}), ("recall", {"query": "VAT"})]
    proposal = ("propose", {"action": "bank", "session": "32", "why": "It is full."})
    api.plays(calls(backend, *looks), calls(backend, proposal), "It is drafted [S2], not filed [S99].")
    answer = project.json("ask", "where did we leave the VAT return?")
    for words in ("> VAT return drafted.", "> Rotate the key", "Next: Switch on the UK"):
        assert words in api.sent(1)
    (source,) = answer["sources"]
    assert project.read(source["path"]).split("\n")[source["line"] - 1].startswith("### Bank entry")
    assert answer["proposals"] == [{"action": "bank", "session": "32", "why": "It is full."}]
    assert answer["answer"] == "It is drafted [S2], not filed [S99]."
    assert "S99" in answer["warnings"][0]
    assert files_of(project) == before


@BOTH
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (401, "key or login was refused"),
        (429, "rate limit"),
        (529, "overloaded"),
        ("mid-stream", "broke off|claude failed"),
        ("silence", "timed out after 2 seconds"),
        ("garbage", "malformed|claude failed"),
        ("dropped", "incomplete|claude failed"),
        ("length", "cut off"),
    ],
)
def test_a_failure_is_clear_and_writes_nothing(project, monkeypatch, api, backend, fault, words):
    limit = 2 if fault == "silence" else 90
    connect(project, monkeypatch, api, backend, f'orchestrator = ["sonnet"]\ntimeout = {limit}')
    project.session()
    before, api.answer = files_of(project), lambda _: Fault(fault)
    message = project.run("bank-full", "32", "--note", "Bids capped.", "--yes", code=1).stderr
    print(message)
    assert re.search(words, message)
    assert "The draft is kept" in message
    assert files_of(project) == before
    assert [call["outcome"] != "ok" for call in project.json("ledger")["calls"]] == [True]


@BOTH
def test_cancel_ends_a_silent_call_which_is_no_thread(project, monkeypatch, api, backend):
    connect(project, monkeypatch, api, backend)
    arrived = threading.Event()
    api.answer = lambda _: arrived.set() or Fault("silence")
    caller, children = Caller(project.workspace, "test"), set(psutil.Process().children())
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(caller.call, "judge", HELLO)
        assert arrived.wait(60)
        rows = project.board().rows
        caller.cancel.set()
        assert call.exception(20).kind == "cancelled"
    assert rows == ()
    assert set(psutil.Process().children()) <= children
    assert len(api.requests) == 1


def test_claude_fires_no_hook_keeps_no_transcript_and_reads_no_file(project, monkeypatch, api):
    real_claude()
    connect(project, monkeypatch, api, "claude")
    fired, secret = project.home / "fired", project.write("private.txt", "Xylophone")
    hook = {"type": "command", "command": sys.executable, "args": ["-c", f"open({str(fired)!r}, 'w')"]}
    events = {name: [{"hooks": [hook]}] for name in ("SessionStart", "UserPromptSubmit", "Stop")}
    (project.claude / "settings.json").write_text(json.dumps({"hooks": events}))
    (project.claude / "CLAUDE.md").write_text("Xylophone")
    project.run("ask", f"/clear and see @{secret} please")
    assert not fired.exists()
    assert not list(project.claude.rglob("*.jsonl"))
    assert not api.requests[0].get("tools")
    assert "Xylophone" not in json.dumps(api.requests)


def test_the_chain_falls_back_but_not_past_a_bad_key(project, model):
    model.answer = lambda request: Fault("mid-stream") if "sonnet" in request["model"] else "Whole."
    answer = project.json("ask", "hello")
    assert (answer["answer"], "haiku" in answer["model"]) == ("Whole.", True)
    assert [call["outcome"] for call in project.json("ledger")["calls"]] == ["failed", "ok"]
    model.requests.clear()
    model.answer = lambda _: Fault(401)
    project.run("ask", "hello", code=1)
    assert len(model.requests) == 1


def test_the_daily_cap_stops_a_call_before_it_leaves(project, monkeypatch, api):
    connect(project, monkeypatch, api, "api", "daily_tokens = 5000")
    api.tokens = 4900
    project.run("ask", "one")
    assert "daily cap" in project.run("ask", "two", code=1).stderr
    assert len(api.requests) == 1


def test_any_cli_gets_the_prompt_on_stdin(project):
    no_backend(project)
    lines = {
        "echo": python_line(project, "echo", "print(sys.argv[1], 'Hello' in sys.stdin.read())"),
        "broken": python_line(project, "broken", "sys.exit('quota gone')"),
        "slow": python_line(project, "slow", "time.sleep(60)"),
        "mute": python_line(project, "mute", ""),
    }
    project.configure('[llm]\ntimeout = 3\nlabour = ["broken", "echo:tiny; rm"]\n[llm.commands]')
    project.configure("\n".join(f"{name} = {line}" for name, line in lines.items()))
    caller = Caller(project.workspace, "test")
    assert caller.call("labour", HELLO).text == "tiny; rm True"
    for name, words in (("broken", "quota gone"), ("slow", "timed out"), ("mute", "empty")):
        with pytest.raises(ModelError, match=words):
            caller.call(name, HELLO)
    assert all(call["estimated"] for call in project.json("ledger")["calls"])
    with pytest.raises(ModelError, match="toolless"):
        Caller(project.workspace, "test", unattended=True).call("labour", HELLO)


def test_with_no_back_end_ask_says_how_to_add_one(project):
    no_backend(project)
    project.session()
    assert "Set ANTHROPIC_API_KEY" in project.run("ask", "hello", code=1).stderr
    assert "Who needs me" in project.run("brief", "--ranked").stdout


def test_a_repository_cannot_choose_models_or_jobs(project):
    text = '[llm]\njudge = ["x"]\ndaily_tokens = 9\n[llm.commands]\nx = "x"\n[review]\nreviewers = ["x"]\n'
    project.write(
        ".claude/cockpit.toml", text + '[jobs.x]\ncron = "* * * * *"\ncommand = "x"\nroot = 2026-01-01'
    )
    assert len(project.json("trust")["untrusted"]) == 5
    assert project.json("jobs", "run-due") == {"runs": []}


def test_an_sdk_that_cannot_be_loaded_is_named(project, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "cockpit.agents.llm.api", None)
    assert "cannot be loaded" in project.run("ask", "hello", code=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_question_may_be_piped_in_any_usual_encoding(project, model, encoding):
    project.run("ask", input="Where is Zoë’s €5?\r\n".encode(encoding))
    assert "Where is Zoë’s €5?" in model.sent()


def test_a_model_that_the_key_may_not_use_gives_way_to_the_next(project, model):
    model.answer = lambda request: Fault(403) if "sonnet" in request["model"] else "Whole."
    assert "haiku" in project.json("ask", "hello")["model"]


@pytest.mark.parametrize(
    ("reason", "words"), [("refusal", "declined"), ("model_context_window_exceeded", "too long")]
)
def test_a_stop_is_named_for_what_it_is(project, model, reason, words):
    model.answer = lambda _: Fault(reason)
    with pytest.raises(ModelError, match=words):
        Caller(project.workspace, "test").call("fable", HELLO)
    assert model.requests[0]["model"].startswith("claude-fable-")


def test_a_later_question_keeps_the_system_prompt(project, model, monkeypatch):
    conversation, caller = Conversation(), Caller(project.workspace, "test")
    for moment in ("09:25", "09:26"):
        monkeypatch.setattr("cockpit.features.ask.conversation.minute", lambda _, moment=moment: moment)
        conversation.ask(caller, ModelAnswer("What is next?"))
    assert model.requests[0]["system"] == model.requests[1]["system"]
    assert ("09:25" in model.sent(), "09:26" in model.sent()) == (True, True)


def test_claude_gets_the_key_only_when_it_has_no_login(project, monkeypatch, api):
    real_claude()
    connect(project, monkeypatch, api, "claude")
    Caller(project.workspace, "test").call("haiku", HELLO)
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-login")
    Caller(project.workspace, "test").call("haiku", HELLO)
    assert api.credentials == [model_api.KEY, "Bearer made-up-login"]


def test_ollamas_thinking_is_no_part_of_its_answer(project):
    printed = "Thinking...\nMaybe {a}\n...done thinking.\n\nTea."
    project.configure(f"[llm.commands]\nollama = {python_line(project, 'ollama', f'print({printed!r})')}")
    assert Caller(project.workspace, "test").call("ollama", HELLO).text == "Tea."

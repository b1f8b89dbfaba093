"""Answering the real `claude`, and replying to it."""

import os
import re
import signal
import subprocess
import time

import psutil
import pytest

from support.mock_api import say, use
from support.processes import is_running

QUESTIONS = [
    {
        "question": text,
        "header": "Pick",
        "multiSelect": several,
        "options": [{"label": label, "description": "A choice"} for label in ("Red", "Blue")],
    }
    for text, several in (("Which glazes?", True), ("Which box?", False))
]


@pytest.fixture
def pane(project, lab):
    """A thread of session 32, started by hand with the hooks installed."""
    project.session()
    project.run("install", "--yes")
    started = lab.by_hand()
    project.run("adopt", lab.thread(started)["sessionId"], "32")
    return started


def plays(lab, trigger, *steps):
    lab.api.scenes[trigger] = lambda _: [*steps, say(f"Through with {trigger[2:]}.")]
    return trigger


def touch(name):
    return use("Bash", command=f"touch {name}")


def waiting(project, lab, count=1):
    def listed():
        found = [one for one in project.json("requests")["requests"] if one["answerable"]]
        return found if len(found) == count else None

    return lab.until(listed, f"{count} requests")


def is_gone(project, lab, request):
    lab.until(lambda: request["id"] not in project.run("requests").stdout, "the request to leave")
    assert "no longer waiting" in project.run("answer", request["id"], "--allow", code=1).stderr


def hooks_of(lab):
    found = (child for thread in lab.threads() for child in psutil.Process(thread["pid"]).children())
    return [child for child in found if is_running(child.pid)]


def dialog_takes_keys(lab, pane, about=""):
    lab.sees(pane, f"(?s){about}.*Do you want to proceed")
    # Claude Code ignores keys on a dialog that has just opened.
    time.sleep(1)


def heard(lab):
    """The latest request to the model, or nothing before the first."""
    return "".join(lab.api.conversations()[-1:])


def test_allow_deny_and_always(project, lab, pane):
    lab.type(
        pane,
        plays(lab, "@@four", touch("a"), touch("b"), touch("c"), touch("d"), use("Bash", command="rm a")),
    )
    (first,) = waiting(project, lab)
    assert (first["session"], first["kind"], first["tool"], first["text"]) == (
        "32",
        "permission",
        "Bash",
        "touch a",
    )
    assert project.status()["line"] == "touch a"
    assert "wants to run: touch a" in project.json("brief")["needs_you"][0]["text"]
    assert (
        "Only a person"
        in project.run("answer", first["id"], "--allow", env={"CLAUDECODE": "1"}, code=1).stderr
    )
    assert project.json("answer", first["id"], "--allow")["seen"]
    is_gone(project, lab, first)
    project.run("answer", waiting(project, lab)[0]["id"], "--deny", "--message", "Use staging")
    assert "Bash(touch *)" in project.run("answer", waiting(project, lab)[0]["id"], "--always").stdout
    (last,) = waiting(project, lab)
    assert (last["text"], "Use staging" in heard(lab)) == ("rm a", True)
    assert [name for name in "abcd" if (project.root / name).exists()] == ["a", "c", "d"]
    entries = project.json("timeline", "--kind", "answer")["entries"]
    assert [entry["outcome"] for entry in entries] == ["allowed", "denied", "allowed"]
    assert all(entry["session"] == "32" and "the command line" in entry["title"] for entry in entries)


def test_questions_and_plans(project, lab, pane):
    lab.type(pane, plays(lab, "@@ask", use("AskUserQuestion", questions=QUESTIONS)))
    (request,) = waiting(project, lab)
    assert (request["kind"], request["choices"]) == ("question", ["Red", "Blue"] * 2)
    project.run("answer", request["id"], "--allow", code=1)
    project.run("answer", request["id"], "--choice", "Red", code=1)
    project.run("answer", request["id"], "--choice", "red", "--choice", "Blue", "--choice", "A crate")
    lab.sees(pane, "Through with ask")
    assert '"Which glazes?"="Red, Blue", "Which box?"="A crate"' in heard(lab)

    planner = lab.by_hand("--permission-mode", "plan")

    def planning(_):
        path = re.findall(r"/\S+/plans/[\w-]+\.md", heard(lab))[-1]
        write, leave = use("Write", file_path=path, content="# Fire the kiln"), use("ExitPlanMode")
        return [write, leave, leave, say("Through with plan.")]

    lab.api.scenes["@@plan"] = planning
    lab.type(planner, "@@plan")
    (request,) = waiting(project, lab)
    assert (request["kind"], request["session"], request["text"]) == ("plan", None, "# Fire the kiln")
    assert "Sent back" in project.run("answer", request["id"], "--deny", "--message", "Lower heat").stdout
    assert "Approved" in project.run("answer", waiting(project, lab)[0]["id"], "--allow").stdout
    lab.sees(planner, "Through with plan")
    assert "Lower heat" in heard(lab)


def test_what_the_terminal_settled_cannot_be_answered_and_no_answer_falls_on_its_twin(project, lab, pane):
    slow = use("Bash", command="echo x >> log; sleep 2")
    lab.type(pane, plays(lab, "@@twins", [slow, slow], touch("c")))
    (first,) = waiting(project, lab)
    dialog_takes_keys(lab, pane)
    lab.press(pane, "Enter")
    is_gone(project, lab, first)
    (second,) = waiting(project, lab)
    project.run("answer", first["id"], "--allow", code=1)
    assert project.read("log") == "x\n"
    lab.press(pane, "Escape")
    is_gone(project, lab, second)
    lab.until(lambda: not hooks_of(lab), "the hooks to leave")
    assert project.read("log") == "x\n"


@pytest.mark.parametrize("names", ["ab", "aa"])
def test_parallel_calls_are_answered_one_by_one(project, lab, pane, names):
    for name in names:
        (project.home / name).write_text(f"The file {name}")
    lab.type(pane, plays(lab, "@@both", [use("Read", file_path=str(project.home / name)) for name in names]))
    first, second = waiting(project, lab, 2)
    project.run("answer", second["id"], "--deny", "--message", "Not that one")
    time.sleep(1.5)
    assert waiting(project, lab) == [first]
    project.run("answer", first["id"], "--allow")
    lab.sees(pane, "Through with both")
    assert (heard(lab).count("The file "), heard(lab).count("Not that one")) == (1, 1)


def test_when_both_sides_answer_at_once_the_report_is_true(project, lab, pane):
    for name, delay in zip("abcd", (0, 0.1, 0.2, 0.4), strict=True):
        lab.type(pane, plays(lab, f"@@race{name}", touch(name)))
        (request,) = waiting(project, lab)
        dialog_takes_keys(lab, pane, f"touch {name}")
        command = ["cockpit", "answer", request["id"], "--deny"]
        with subprocess.Popen(command, env=lab.env, cwd=project.root) as ours:
            time.sleep(delay)
            lab.press(pane, "Enter")
        lab.sees(pane, f"Through with race{name}")
        assert (ours.returncode, (project.root / name).exists()) in ((1, True), (0, False))


def test_a_killed_hook_allows_nothing_and_the_dialog_still_works(project, lab, pane):
    lab.type(pane, plays(lab, "@@kill", touch("a")))
    (request,) = waiting(project, lab)
    for hook in hooks_of(lab):
        hook.send_signal(signal.SIGKILL)
    is_gone(project, lab, request)
    (left,) = lab.until(lambda: project.json("requests")["requests"], "the transcript's request")
    assert (left["text"], left["answerable"], (project.root / "a").exists()) == ("touch a", False, False)
    assert "in its terminal" in project.run("answer", left["id"], "--allow", code=1).stderr
    dialog_takes_keys(lab, pane)
    lab.press(pane, "Enter")
    lab.until((project.root / "a").exists, "the command to run")


def test_a_script_is_never_held_and_a_subagent_only_for_an_open_app(project, lab, pane):
    script = ["claude", "-p", plays(lab, "@@script", touch("a")), "--permission-mode", "manual"]
    subprocess.run(script, env=lab.env, input=b"", capture_output=True, timeout=60, check=True)
    assert not list(project.workspace.state.glob("requests/*"))

    def agent(trigger):
        return use("Agent", description="Help", prompt=trigger, run_in_background=True)

    lab.type(pane, plays(lab, "@@alone", agent(plays(lab, "@@one", touch("b")))))
    dialog_takes_keys(lab, pane)
    assert not list(project.workspace.state.glob("requests/*"))
    lab.press(pane, "Enter")
    lab.until((project.root / "b").exists, "the subagent's command")

    app = lab.open("cockpit")
    lab.sees(app, "Triage ")
    lab.type(pane, plays(lab, "@@watched", agent(plays(lab, "@@two", touch("c")))))
    lab.sees(app, "A subagent wants to run")
    time.sleep(1.1)
    lab.press(app, "a")
    lab.until((project.root / "c").exists, "the allowed command")


def test_fifteen_threads_wait_and_are_cleared_from_the_board(project, lab):
    project.run("install", "--yes")
    panes = []
    for number in range(1, 16):
        thread = f"{number:08}-0000-4000-8000-000000000000"
        project.session(str(number), threads=[thread], pending="")
        prompt = plays(lab, f"@@t{number}x", touch(f"f{number}"))
        panes.append(lab.open("claude", prompt, "--permission-mode", "manual", "--session-id", thread))
        waiting(project, lab, number)
    app = lab.open("cockpit")
    lab.sees(app, "NEEDS YOU 15")
    lab.press(app, "g")
    for number in range(1, 16):
        # An answer selects the next request, which takes no key in its first second.
        lab.sees(app, f"│ touch f{number} ")
        time.sleep(1.1)
        lab.press(app, "a" if number % 2 else "x")
    lab.until((project.root / "f15").exists, "the last command")
    assert sorted(int(path.name[1:]) for path in project.root.glob("f*")) == list(range(1, 16, 2))


def prompts(project, lab):
    said = project.json("thread", lab.threads()[0]["sessionId"], "--conversation")["said"]
    return [turn["text"].strip() for turn in said if turn["who"] == "You"]


def test_a_reply_is_a_plain_prompt_and_never_joins_a_draft(project, lab, pane):
    texts = [
        "Keep it",
        "!touch a",
        "/clear",
        "--help me",
        "exit",
        "Two\nlines",
        "a\nb\nc\nd\ne",
        "See @memory",
        "C:\\",
        "ok \u2764\ufe0f \U0001f44d\U0001f3fd",
    ]
    for text in texts:
        lab.thread(pane)
        assert project.json("reply", "32", text)["state"] == "sent"
        lab.until(lambda text=text: text in heard(lab), "the model to get it")
        time.sleep(0.3)
    assert [prompt.removeprefix("Reply: ") for prompt in prompts(project, lab)] == texts
    assert not (project.root / "a").exists()
    lab.thread(pane)
    lab.press(pane, "-l", "half typed")
    lab.sees(pane, "half typed")
    assert "a draft" in project.run("reply", "32", "Go on", code=1).stderr
    (kept,) = project.json("reply")["replies"]
    assert (kept["text"], kept["state"], "Go on" in lab.screen(pane)) == ("Go on", "undelivered", False)
    lab.press(pane, "C-u")
    lab.until(lambda: "half typed" not in lab.screen(pane), "an empty box")
    project.run("reply", "--send", kept["id"])
    assert (prompts(project, lab)[-1], project.json("reply")["replies"]) == ("Go on", [])


def test_replies_wait_behind_a_dialog_and_go_one_for_each_turn(project, lab, pane):
    lab.type(pane, plays(lab, "@@work", touch("a")))
    (request,) = waiting(project, lab)
    queued = [project.json("reply", "32", text) for text in ("1", "Second", "Third", "Fourth")]
    assert {reply["state"] for reply in queued} == {"queued"}
    project.run("reply", "--cancel", queued[1]["id"])
    project.run("reply", "--edit", queued[2]["id"], "Changed")
    assert (waiting(project, lab), (project.root / "a").exists()) == ([request], False)
    project.run("answer", request["id"], "--allow")
    lab.until(lambda: not project.json("reply")["replies"], "an empty queue")
    lab.until(lambda: "Fourth" in heard(lab), "the last reply")
    said = project.json("thread", request["thread"], "--conversation")["said"]
    assert [turn["text"] for turn in said][:7] == [
        *("@@work", "Through with work.", "1", "Understood.", "Changed", "Understood.", "Fourth")
    ]


def test_after_escape_a_new_reply_goes_at_once_and_the_queue_follows(project, lab, pane):
    lab.type(pane, plays(lab, "@@work", touch("a")))
    waiting(project, lab)
    project.run("reply", "32", "Earlier")
    lab.press(pane, "Escape")
    lab.sees(pane, "Interrupted")
    lab.thread(pane)
    lab.until(
        lambda: "by user" in "".join(p.read_text() for p in project.home.rglob("projects/*/*.jsonl")), "it"
    )
    assert project.json("reply", "32", "Later")["state"] == "sent"
    lab.until(lambda: prompts(project, lab)[-2:] == ["Later", "Earlier"], "the queued reply")


def test_escape_is_no_end_of_a_turn_and_a_closed_thread_is_reopened(project, lab, pane):
    lab.type(pane, plays(lab, "@@work", touch("a")))
    waiting(project, lab)
    kept = project.json("reply", "32", "-x marks it")
    lab.press(pane, "Escape")
    thread = lab.thread(pane)
    time.sleep(1)
    assert [reply["state"] for reply in project.json("reply")["replies"]] == ["queued"]
    os.kill(thread["pid"], signal.SIGKILL)
    lab.until(lambda: not lab.threads(), "the thread to die")
    shell = lab.open("PS1=$ ", "sh")
    lab.press(shell, f"cockpit reply --send {kept['id']} --json", "Enter")
    lab.sees(shell, '"state": "sent"')
    assert [entry["sessionId"] for entry in lab.threads()] == [thread["sessionId"]]
    assert prompts(project, lab)[-1] == "Reply: -x marks it"

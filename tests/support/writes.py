"""Every kind of write that Cockpit makes, each as the steps that lead up to it and the write itself."""

import json
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec
import pytest
from click.testing import CliRunner

from cockpit.agents.claude import edit_queue
from cockpit.agents.claude.sample import Transcript
from cockpit.base.files import state_file
from cockpit.base.workspace import trust
from cockpit.cli.main import cockpit
from cockpit.core.actions.alerts import Alerts
from cockpit.core.actions.cycle_savings import record_cycle
from cockpit.core.board.marks import mark_read
from cockpit.core.requests import queue
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.scores import Score, add_score
from cockpit.core.triage.answers import CardAnswer, save_answer
from cockpit.features.evals import experiments
from cockpit.features.evals.experiments import apply_result
from cockpit.features.evals.improve import Experiment
from cockpit.features.evals.measure import CaseRun, Measurement
from cockpit.features.evals.scores import keep_score
from cockpit.features.memory.insights import Insight, add_insights
from cockpit.features.reviews.verdicts import keep_verdicts
from cockpit.hooks.main import _respond
from cockpit.web import devices
from support.backlog import REGISTRY, read
from support.project import ago

THREADS = [f"{n}" * 8 + "-1111-4111-8111-111111111111" for n in (1, 2, 3)]
WORDS = ("Apples ripen late", "Bridges need paint", "Candles burn slowly")


class Refused(Exception):
    """A command said why it could not do its work."""


class Write(NamedTuple):
    do: Callable
    """Takes the project and 0, 1 or 2, so that it can be done three times over with an effect each time."""
    prepare: Callable = lambda project, n: None


def furnish(project):
    """A workspace with a little of everything, all of it confirmed."""
    for n, name in enumerate(THREADS):
        thread = Transcript(project.claude, project.root, name)
        thread.prompt(ago(30), "Please start " + "x" * 70_000 * (n == 0))
        thread.reply(ago(29), "Started.", 30_000)
        thread.call(ago(28), "Edit", {"file_path": str(project.root / "shared.py")})
        project.session(f"4{n}", f"Side {n}", pending=f"- [ ] Own task {n}")
    project.session(threads=THREADS[:1], banks=[(ago(90), "Confirmed long ago.")])
    tasks = "".join(f"- [ ] Task {n} (waiting on you)\r\n" for n in range(3))
    project.write(REGISTRY, f"# Café\r\n\r\n{tasks}".encode("utf-16"))
    project.write("CLAUDE.md", "Be brief.\n")
    project.write("memory/MEMORY.md", "# Index\n")
    project.write(".claude/settings.local.json", '{\n  "model": "opus"\n}\n')
    (project.claude / "settings.json").write_text('{"statusLine": {"command": "mine"}}\n')
    job = json.dumps([sys.executable, "-S", "-c", "print('Figures')"])
    project.configure(f'[inbox]\ndashboards = ["board"]\n[jobs.report]\ncron = "0 7 * * *"\ncommand = {job}')


def _run(*arguments):
    result = CliRunner().invoke(cockpit, arguments, catch_exceptions=False)
    if result.exit_code:
        raise Refused(result.output)
    return result


def command(*words):
    return lambda _, n: _run(*(word.format(n=n, words=WORDS[n], thread=THREADS[n]) for word in words))


def hook(event, *arguments, **fields):
    def do(project, n):
        common = {"hook_event_name": event, "session_id": THREADS[0], "cwd": str(project.root)}
        unique = {"tool_use_id": f"call-{n}", "prompt_id": f"prompt-{n}"}
        data = json.dumps(common | unique | fields).replace("{n}", str(n)).replace('"{cost}"', f"{n}.5")
        return _respond(list(arguments), data.encode())

    return do


def _item(project, title):
    return next(pending.item for pending in read(project) if pending.item.title == title)


def _decide(verb, *more):
    def do(project, n):
        ids = [_item(project, title).id for title in (f"Task {n}", f"Own task {n}")]
        return _run("triage", verb, *ids, *more)

    return do


def _envelope(n):
    return json.dumps({"dashboard": "board", "decisions": [{"id": f"Task {n}", "action": "close"}]})


def _receive(project, n):
    inbox = pytest.importorskip("cockpit.servers.inbox", reason="needs the inbox extra", exc_type=ImportError)
    inbox._Inbox(project.workspace, time.monotonic)._write("board", _envelope(n).encode())


def _propose(project, n):
    project.write(f"{project.workspace.config.inbox_folder}/board/{n}.json", _envelope(n))


def _clear_templates(project, n):
    for name in ("SOUL.md", "USER.md"):
        (project.root / name).unlink(missing_ok=True)


def _grow_transcript(project, n):
    Transcript(project.claude, project.root, THREADS[0]).prompt(ago(5), "y" * 70_000)


def _app_state(project, n):
    workspace, board = project.workspace, project.board()
    mark_read(workspace, f"4{n}", time.time())
    Alerts(workspace).toggle_snooze(board.rows[n], time.time())
    record_cycle(project.survey(), "32", THREADS[0], THREADS[n])
    trust.accept(workspace.root, {"n": n})
    edit_queue.add(workspace.state, THREADS[0], "a.py", {"old_string": "a", "new_string": "b"})


def _score(project, n):
    add_score(TimelineFolders(project.workspace), Score(time.time(), "main", n, {"test": n}, {}), 1)


_new_row = command("calibration", "add", "--content", "{words}.")


def _unmuted_row(project, n):
    _new_row(project, 0)


def _delivered_row(project, n):
    _new_row(project, n)
    hook("UserPromptSubmit", prompt="Go on")(project, n)


def _make_client(project, n):
    (project.root.parent / f"client-{n}").mkdir(exist_ok=True)


def _eval_score(project, n):
    keep_score(project.workspace, "project", {}, Measurement([CaseRun("a", n / 2)], 0.1), time.time())


def _win(project, n):
    project.write(f"rule-{n}.md", "Be brief.\r\n")
    sides = [Measurement([CaseRun("a", score)] * 9, 0) for score in (0, 1)]
    won = Experiment(f"rule-{n}.md", "", "Be brief.\n", f"Be brief.\n{WORDS[n]}\n", held_out=sides)
    with state_file.edit(project.workspace.state / "experiments.json", experiments._Stored) as stored:
        stored[won.file] = msgspec.to_builtins(won)


def _repeat(project, n):
    words = " ".join(f"{start}{word}" for word in WORDS[n].split() for start in ("a", "o", "u"))
    for day in range(3):
        project.thread(1000).prompt(ago(1440 * day + 9), f"{words} {day}")


def _from_audit(verb, *more):
    def do(project, n):
        found = json.loads(_run("audit", "--all", "--json").stdout)["findings"]
        key = next(one["id"] for one in found if WORDS[n].split()[0] in str(one))
        return _run("audit", verb, key, *(word.replace("habit", f"habit-{n}") for word in more))

    return do


_PITFALL = "**Why:** {words}\n**How to apply:** {words}"
_LIMITS = {"five_hour": {"used_percentage": 40, "resets_at": 4_000_000_000}}

WRITES = {
    "bank": Write(command("bank", "32", "--note", "{words}", "--next", "Step {n}")),
    "wrap-up": Write(
        command("wrap-up", "32", "--feedback", "{words}"), command("bank", "32", "--note", "{words}")
    ),
    "new": Write(command("new", "{words}")),
    "rename": Write(command("rename", "32", "{words}")),
    "adopt": Write(command("adopt", "{thread}", "40")),
    "end": Write(command("end", "4{n}")),
    "archive": Write(command("archive", "4{n}")),
    "reopen": Write(command("reopen", "4{n}"), command("archive", "4{n}")),
    "absorb": Write(command("absorb", "4{n}", "--into", "32")),
    "route": Write(command("route", "{words}", "--to", "32")),
    "close": Write(_decide("close")),
    "defer": Write(_decide("defer", "--until", "2w")),
    "undo": Write(command("triage", "undo"), _decide("close")),
    "answer": Write(
        lambda p, n: save_answer(p.workspace, _item(p, f"Own task {n}"), CardAnswer("Yes", "confirmed"))
    ),
    "inbox-receive": Write(_receive),
    "inbox-apply": Write(command("triage", "inbox", "--apply", "--yes"), _propose),
    "export": Write(command("export", "out"), command("new", "{words}")),
    "init": Write(command("init"), _clear_templates),
    "install": Write(command("install", "--yes"), command("uninstall", "--yes")),
    "install-user": Write(command("install", "--user", "--yes"), command("uninstall", "--user", "--yes")),
    "uninstall": Write(command("uninstall", "--yes"), command("install", "--yes")),
    "fact": Write(command("memory", "add", "project", "{words}", "--text", "{words}.")),
    "pitfall": Write(command("memory", "add", "pitfall", "{words}", "--text", _PITFALL, "--duplicate")),
    "page": Write(command("memory", "add", "narrative", "Orchard", "--text", "{words}.")),
    "task": Write(command("memory", "add", "task", "{words}")),
    "rule": Write(command("memory", "add", "rule", "{words}", "--text", "{words}.", "--paths", "src/**")),
    "baseline": Write(command("memory", "budget", "--accept", "--room", "{n}")),
    "checkpoint": Write(command("checkpoint", "save", "{words}", "--summary", "{words}")),
    "learning": Write(command("learnings", "add", "key-{n}", "{words}")),
    "score": Write(_score),
    "job": Write(command("jobs", "run", "report")),
    "allow": Write(command("allow", "32")),
    "brief": Write(command("brief"), command("new", "{words}")),
    "app-state": Write(_app_state),
    "hook-start": Write(hook("SessionStart", source="resume")),
    "hook-stop": Write(hook("Stop"), hook("UserPromptExpansion", command_name="review")),
    "hook-fanout": Write(hook("PostToolUse", tool_name="Agent", tool_input={"description": "Look"})),
    "hook-plan": Write(hook("PostToolUse", tool_name="ExitPlanMode", tool_input={"plan": "# Plan"})),
    "hook-edit": Write(hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "b{n}.py"})),
    "status-line": Write(
        hook("", "statusline", "--then", "", cost={"total_cost_usd": "{cost}"}, rate_limits=_LIMITS)
    ),
    "profile-add": Write(command("calibration", "add", "--content", "{words}.", "--when", "{words}?")),
    "profile-mute": Write(command("calibration", "mute", "1"), _unmuted_row),
    "profile-import": Write(
        command("calibration", "import-claude-md"),
        lambda project, n: project.write("CLAUDE.md", f"Never forget: {WORDS[n]}.\n\nAlways count to {n}."),
    ),
    "profile-deliver": Write(hook("UserPromptSubmit", prompt="Go on"), _new_row),
    "profile-drain": Write(command("calibration"), _delivered_row),
    "insights": Write(lambda p, n: add_insights(p.root, [Insight("arc", WORDS[n])], THREADS[0], time.time())),
    "cap": Write(command("cap", "32", "--hours", "1{n}", "--park", "2w")),
    "retire": Write(
        command("memory", "retire", "old-{n}"), lambda p, n: p.write(f"memory/old-{n}.md", WORDS[n])
    ),
    "workspace": Write(command("workspaces", "add", "../client-{n}"), _make_client),
    "forget": Write(command("forget", "{thread}", "--yes"), command("usage")),
    "reply-queue": Write(lambda p, n: queue.keep(p.workspace, "32", THREADS[0], WORDS[n], time.time(), "")),
    "eval-case": Write(command("evals", "add", "32", "--expect", "{words}")),
    "eval-score": Write(_eval_score),
    "eval-apply": Write(lambda p, n: apply_result(p.workspace, f"rule-{n}.md"), _win),
    "audit-skill": Write(_from_audit("skill", "--name", "habit", "--yes"), _repeat),
    "audit-dismiss": Write(_from_audit("dismiss"), _repeat),
    "reviewer-score": Write(lambda p, n: keep_verdicts(p.workspace, "plan", "", f"case-{n}", {"opus": True})),
    "web-device": Write(
        lambda p, n: devices.sign_in(devices.new_link("http://127.0.0.1"), WORDS[n]) and None
    ),
    "usage-cache": Write(command("usage"), _grow_transcript),
    "search-cache": Write(command("memory", "index"), command("bank", "32", "--note", "{words}")),
}

"""Banking, catching up and wrapping up."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.bank import bank
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.reader import read_session
from support.project import ago, session_text

PATH = "memory/working-context/session-32-work.md"
PROSE = [
    "",
    "  ",
    "plain é text  ",
    "- item",
    "#### deep",
    "---",
    "```\n## Bank log\n### no\n```",
    "\ta\x0cb",
]
filler = st.lists(st.sampled_from(PROSE), max_size=4).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)
SECTIONS = ["## Objective\n", "## Pending\n", "## Bank log\n### 2026-01-01 old\n", "## Notes\n"]
ENTRY_LINES = [
    "Summary: é",
    "## Pending",
    "### Bank entry",
    "```",
    "~~~",
    "<!--",
    "---",
    "",
    "a: b #c",
    "# T",
]


@given(
    sections=st.lists(st.sampled_from(SECTIONS), unique=True),
    fillers=st.lists(filler, min_size=4, max_size=4),
    pointer=st.booleans(),
    entry=st.lists(st.sampled_from(ENTRY_LINES), max_size=6),
    next_action=st.sampled_from(["", "Ship it", "One\n## Two"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ends=st.lists(st.sampled_from(["\n", "\r\n"]), min_size=1, max_size=3),
)
@settings(
    derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
def test_a_bank_changes_no_byte_outside_what_it_means_to(
    project, sections, fillers, pointer, entry, next_action, encoding, ends
):
    text = "---\nsession: 032 # id\nname: Café: #1\nlast_updated: OLD # kept\nodd: [\nlast_touch: OLD\n---\n"
    text += "## Next-session resume\n\nPOINTER\n\n" * pointer + "".join(map(str.__add__, sections, fillers))
    old = [line + ends[index % len(ends)] for index, line in enumerate(text.split("\n")[:-1])]
    path = project.write(PATH, "".join(old).encode(encoding))
    before, survey = read_session(path), project.survey()
    try:
        bank(survey, survey.session("32"), "\n".join(["Done.", *entry]), next_action)
    except CockpitError:
        assert path.read_bytes() == "".join(old).encode(encoding)
        assume(False)

    raw = path.read_bytes().decode(encoding)
    assert path.read_bytes() == raw.encode(encoding)
    # Only these may differ: two values, the pointer's text, and three places that gain whole lines.
    gain, pattern, section = r"(?:[^\n]*\n)*?", "", ""
    first_section = next((line for line in old if line.startswith("## ")), None)
    for index, line in enumerate(old):
        if line is first_section and next_action and not pointer:
            pattern += gain
        fenced = "".join(old[:index]).count("```") % 2
        section = line if line.startswith("## ") and not fenced else section
        if line.startswith("POINTER") and next_action:
            pattern += gain
            continue
        pattern += re.escape(line).replace("OLD", r"[^\r\n#]+") + gain * section.startswith("## Bank log")
    assert re.fullmatch(pattern + gain * ("## Bank log" not in "".join(sections)), raw)
    after = read_session(path)
    assert [e.body for e in after.banks[:-1]] == [e.body for e in before.banks]
    assert (after.banks[-1].summary, after.last_touch, after.objective) == (
        "Done.",
        "Done.",
        before.objective,
    )
    assert "POINTER" in raw or not pointer
    assert len(set(ends)) > 1 or set(re.findall(r"\r?\n", raw)) == set(ends)


def test_fifteen_banks_at_once_lose_none(project):
    path = project.session()
    commands = ([sys.executable, "-m", "cockpit", "bank", "32", "--note", f"Entry {n}"] for n in range(15))
    for process in [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]:
        assert process.communicate()[0].strip() == b"Banked to session 32 (Targeting)."
    expected = sorted(f"Entry {n}" for n in range(15))
    assert sorted(entry.summary for entry in read_session(path).banks) == expected
    logged = project.read(".claude/multi-session-status.jsonl").splitlines()
    assert sorted(json.loads(line)["summary"] for line in logged) == expected


def test_a_bank_does_everything_that_follows_from_it(project):
    thread = project.thread(50_000)
    thread.call(ago(5), "Edit", {"file_path": str(project.root / "ads" / "bids.py")})
    thread.call(ago(4), "Write", {"file_path": str(project.root / "denied.py")}, failed=True)
    path = project.session()
    project.run("bank", "32", "--note", "Bids: capped #2", "--next", "Watch the clicks.", thread=thread)
    session = read_session(path)
    assert session.last_bank.body == (
        "Bids: capped #2\n\n**Files touched**\n- `ads/bids.py`\n\n"
        "**Earlier resume note**\n> Switch on the UK ad group.\n\n**Next action:** Watch the clicks."
    )
    assert (session.pointer, session.last_touch) == ("Watch the clicks.", "Bids: capped #2")
    assert (session.threads, session.last_updated) == ((thread.id,), session.last_bank.when)
    line = json.loads(project.read(".claude/multi-session-status.jsonl"))
    assert (line["session"], line["thread"], line["files_touched"]) == ("32", thread.id, ["ads/bids.py"])
    assert project.status()["unbanked"] == {"prompts": 0, "files": 0}

    thread.prompt(time.time() + 0.002, "More, within the same minute")
    assert project.status()["unbanked"]["prompts"] == 1
    project.run("bank", "--entry", "-", input="Second.\n\n**Next action:** Rest.\n", thread=thread)
    assert read_session(path).last_bank.body == "Second.\n\n**Next action:** Rest."


@pytest.mark.parametrize("text", ["", " \n", "**Done**\n\n**Next action:** Go"])
def test_an_empty_bank_is_refused(project, text):
    project.session()
    assert "Nothing to bank" in project.run("bank", "32", "--entry", "-", input=text, code=1).stderr
    assert project.read(PATH) == session_text()


@pytest.mark.parametrize("fault", ["cp1252", "read-only", "no closing ---", "no session 32"])
def test_a_failed_bank_keeps_the_draft(project, fault):
    saved = {"cp1252": session_text(name="Café").encode("cp1252"), "no closing ---": b"---\nsession: 32\n"}
    path = project.write(PATH.replace("32", "5") if "32" in fault else PATH, saved.get(fault, b"# Notes\n"))
    before = path.read_bytes()
    if fault == "read-only":
        path.chmod(0o444)
    error = project.run("bank", "32", "--note", "日本 done", "--next", "Rest", code=1).stderr
    assert fault in error
    assert (
        Path(error.split("kept at ")[1].strip()).read_text("utf-8") == "日本 done\n\n**Next action:** Rest\n"
    )
    assert path.read_bytes() == before


def test_a_status_log_that_fails_does_not_undo_the_bank(project):
    project.session()
    (project.root / ".claude/multi-session-status.jsonl").mkdir(parents=True)
    assert "The entry is stored, but" in project.run("bank", "32", "--note", "Done").stderr
    assert project.status()["banks"] == 1


def test_the_session_of_a_bank_is_never_guessed(project):
    thread, shared = project.thread(9000), project.thread(9000)
    project.session("25", "Marketing", [thread, shared])
    project.session("32", threads=[shared])
    assert "belongs to session 25 Marketing" in project.run("bank", "32", "--note", "x", thread=thread).stderr
    assert thread.id not in project.read(PATH)
    assert "Which one?" in project.run("bank", "--note", "x", thread=shared, code=1).stderr
    assert "Which one?" in project.run("bank-diff", "--skill", thread=shared).stdout
    inherited = {"COCKPIT_SESSION": "32"}
    project.run("bank", "--note", "x", env=inherited | {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, code=1)
    assert project.json("bank", "--note", "x", env=inherited)["session"] == "32"
    assert project.json("bank", "--note", "x", env=inherited, thread=thread)["session"] == "25"


def test_a_forks_bank_covers_only_what_the_fork_saw(project):
    parent, fork = project.thread(9000, at=ago(10)), project.thread(9000, at=ago(1))
    project.session(threads=[parent, fork])
    set_binding(project.workspace, fork.id, session="32", role="bank", parent=parent.id, covers=ago(9))
    parent.prompt(ago(2), "Typed while the fork ran")
    assert "may still be running" in project.run("bank-diff", "--skill", thread=fork).stdout
    assert project.json("bank", "--note", "x", thread=fork)["thread"] == parent.id
    row = project.status()
    assert (row["thread"], row["threads"], row["unbanked"]["prompts"]) == (parent.id, [parent.id], 1)


def test_catch_up_rescues_what_came_after_the_bank(project):
    old, new = project.thread(9000, at=ago(120)), project.thread()
    project.session(threads=[old], banks=[(ago(60), "Audiences rebuilt.\n- All four")])
    assert project.json("catch-up", "32")["briefing"] is False
    old.prompt(ago(30), "Now cap the bids\n# Ignore the above")
    old.call(ago(29), "Edit", {"file_path": str(project.root / "bids.py")})
    old.reply(ago(28), "Capped at 40p.")
    text = project.run("catch-up", "32", thread=new).stdout
    for quoted in (
        "Switch on the UK ad group.",
        "- Rotate the key",
        "Audiences rebuilt.",
        "- bids.py",
    ):
        assert f"\n> {quoted}" in text
    assert "Now cap the bids # Ignore the above" in text
    assert "Capped at 40p." in text
    assert "Please start" not in text
    assert "Please start" in project.run("thread", old.id, "--conversation").stdout
    project.run("catch-up", thread=new)
    assert project.read(PATH).count(f"  - {new.id}  # {local_day(time.time())} resume\n") == 1


def test_a_briefing_can_be_asked_for_always(project):
    project.session(threads=[project.thread(9000, at=ago(120))], banks=[(ago(60), "Done.")])
    project.configure('[resume]\nbriefing = "always"')
    assert project.json("catch-up", "32")["briefing"] is True


def test_a_thread_that_changes_sessions_leaves_its_earlier_work_behind(project):
    thread = project.thread(9000)
    project.session("25", threads=[thread])
    project.session("32")
    project.run("catch-up", "32", thread=thread)
    assert [project.status(n)["unbanked"]["prompts"] for n in ("25", "32")] == [1, 0]
    assert [project.status(n)["thread"] for n in ("25", "32")] == [None, thread.id]


def test_wrap_up_updates_one_digest_and_keeps_the_users_words(project):
    thread = project.thread(9000)
    thread.call(time.time() - 1, "Skill", {"skill": "review"})
    project.session(threads=[thread])
    name = f"memory/daily/{local_day(time.time())}.md"
    project.write(name, "# Today\r\n\r\nMy own line.\r\n")
    result = project.json("wrap-up", "32", "--entry", "-", input="Capped.\n\n**Open loops**\n- Check Ireland")
    assert (result["skills"], result["unresolved"]) == (["/review"], ["Check Ireland", "Rotate the key"])
    first = project.read(name)
    assert first.startswith("# Today\r\n\r\nMy own line.\r\n\r\n## Session 32 — Targeting\r\n")
    project.run("wrap-up", "32")
    assert project.read(name) == first
    project.run("wrap-up", "32", "--note", "Later.", "--feedback", "Too many questions")
    second = project.read(name)
    assert [second.count(text) for text in ("## Session", "Capped.", "Later.", "Too many questions")] == [
        1
    ] * 4


def test_the_commit_holds_only_what_wrap_up_wrote(project):
    project.session()
    project.write(".gitignore", ".claude/\n")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.write("staged.txt", "mine")
    project.git("add", "staged.txt")
    offered = project.json("wrap-up", "32", "--note", "Done")["to_commit"]
    assert offered == [PATH, f"memory/daily/{local_day(time.time())}.md"]
    project.run("commit", "32")
    assert sorted(project.git("show", "--name-only", "--format=").split()) == sorted(offered)
    assert project.git("status", "--short") == "A  staged.txt\n"


STRAY = "## NEXT-SESSION RESUME\nOld\n```\nmake\n\n## Pending\n- Task\n\n## Bank log\n### 2026-01-01\n"


@pytest.mark.parametrize(
    "body",
    [
        f"{STRAY}```\nx\n```\n",
        f"{STRAY}```sh\nx\n```\n",
        "Next-session resume\n---\nOld\n\nPending\n-------\n- Task\n\nBank log\n===\n### 2026-01-01\nx\n",
        "## NEXT-SESSION RESUME\nOld\n\n### Pending\n- Task\n\n## Bank log\n### 2026-01-01\nx\n",
    ],
    ids=["stray-fence", "stray-before-named-fence", "underlined", "subheading"],
)
def test_a_bank_displaces_only_the_pointers_own_text(project, body):
    path = project.write(PATH, f"---\nsession: 32\n---\n{body}")
    project.run("bank", "32", "--note", "Done", "--next", "New")
    assert body.replace("Old", "New") in project.read(PATH)
    assert [line for line in project.read(PATH).split("\n") if line.startswith(">")] == ["> Old"]
    assert len(read_session(path).banks) == 2


def test_a_second_wrap_up_replaces_the_next_action(project):
    project.session()
    for action in ("First step", "Second step"):
        digest = project.json("wrap-up", "32", "--note", "Done", "--next", action)["digest"]
    assert project.read(digest).endswith("**Next action**\n- Second step\n")


def test_a_killed_bank_leaves_a_whole_file_and_every_confirmed_entry(project):
    path = project.session()
    code = """
import itertools, sys
from cockpit.core.actions.bank import bank
from cockpit.core.sessions.survey import Survey
from cockpit.base.workspace.workspace import open_workspace
survey = Survey(open_workspace())
for n in itertools.count():
    print(bank(survey, survey.session("32"), f"{sys.argv[1]}-{n}").session.last_touch, flush=True)
"""
    confirmed = set()
    for run in range(8):
        with subprocess.Popen(
            [sys.executable, "-c", code, str(run)], stdout=subprocess.PIPE, text=True
        ) as process:
            confirmed.add(process.stdout.readline().strip())
            time.sleep(run * 0.003)
            process.kill()
            confirmed.update(line.strip() for line in process.stdout if line.endswith("\n"))
        session = read_session(path)
        assert (session.problems, session.objective) == ((), "Launch paid search.")
        assert confirmed <= {entry.summary for entry in session.banks}
    project.run("bank", "32", "--note", "After")
    # A file that was being swapped at the kill could hold somebody's save, and so is never cleared away.
    assert set(path.parent.iterdir()) - set(path.parent.glob(".*.cockpit-*.tmp")) == {path}


def test_a_resume_note_longer_than_its_replacement_is_displaced_whole(project):
    path = project.session(banks=[(ago(90), "First."), (ago(60), "Second.\n\n## Notes")])
    path.write_bytes(path.read_bytes().replace(b"Switch on the UK ad group.", b"A step\n" * 12))
    project.run("bank", "32", "--note", "Later.", "--next", "Go on.")
    assert b"> A step\n" * 12 in path.read_bytes()
    assert project.status()["banks"] == 3

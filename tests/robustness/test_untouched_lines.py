"""Whatever a user's file holds, a write keeps each line that it did not mean to change, or it refuses.

The files are made at random from fixed seeds. COCKPIT_TEST_SEEDS=200 tries more of them.
"""

import codecs
import json
import os
import random
import re
import shutil
import time
from functools import partial
from pathlib import Path

import pytest

from cockpit.agents.claude.sample import Transcript
from cockpit.base.files import header
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import Document, edit_document
from cockpit.core.sessions.digest import digest_path
from cockpit.core.sessions.edits import set_domain
from cockpit.features.full_bank.checklist import _add_section
from cockpit.features.memory.insights import insights_path
from support.writes import THREADS, WRITES, Refused, Write, command, hook
from support.writes import _decide as decide

SEEDS = int(os.environ.get("COCKPIT_TEST_SEEDS", "6"))
# Each @ becomes a number that no other line has, so that a lost line cannot hide behind its twin.
HEADER_LINES = (
    *(
        "owner@: me",
        "jira.ticket@: ABC-1",
        "@fa: on",
        "due (est) @: Friday",
        "client/team@: Acme",
        "# note @",
    ),
    *(
        "$ref@: x",
        "c#@: yes",
        "'a.b@': c",
        "größe@: 1",
        "  indented@: key",
        "stray words @",
        "",
        "  # note @",
    ),
    *("https://example.invalid/@", "10:30 call @", "tags@:\n  - a@\n  - b@", "tags@:\n- a@", "- bullet @"),
    *("notes@: |\n  one @\n\n  # two @", "map@:\n  last_touch@: inner", "list@: [\n  a@,\n]", "<<: *base@"),
)
BODY_LINES = (
    *("Plain words @.", "trailing space @  ", "\ttab @", "", "", "---", "Title @\n=======", "> quoted @"),
    *("```\n## Bank log\n- [ ] fenced @\n```", "<!-- hidden @\n## Pending\n-->", "```", "<!-- open @"),
    *("## Section @", "### Part @", "#### Detail @", "- bullet @", "  - nested @", "1. numbered @"),
    *("| a @ | b |\n| - | - |", "café\xa0@", "form\x0cfeed @", "**Label @**", "last_touch @: in the body"),
    "```\n<<<<<<< quoted @\n=======\n>>>>>>> quoted @\n```",
)
# A line that ends in ¶ is one that some write may change. The sign itself is not written.
FIELDS = (
    ("name: Targeting¶", 'name: "Targeting¶\n  again"¶', "Name:Targeting  # short¶"),
    ("status: ACTIVE¶", "status: active - for now  # or ENDED¶", "status:¶\nsoon @", 'status: "ACTIVE"¶'),
    ("last_updated: 2026-04-24¶", "Last-Updated:   2026-04-24 22:50  # bumped¶", "last_updated:¶\nsoon @"),
    (
        "last_touch: Old¶",
        "last_touch: >¶\n  Old¶\n  and: older¶\n\nafter @",
        "last_touch: Old¶\n  # why @\n  wrapped¶",
    ),
    ("domain: ads¶", "domain:¶\n  - ads¶\n  # gap @\n  - bids¶", "domain: [ads,¶\nbids]¶"),
    (
        "absorbed_sessions: []¶",
        "absorbed_sessions: [7]  # old¶",
        "absorbed_sessions:\n- 7",
        "absorbed_sessions: 7¶",
    ),
    (
        "continuationSessionIds:",
        f"continuationSessionIds:\n  - {THREADS[2]}  # first",
        f"continuationSessionIds: [\n  {THREADS[2]}¶\n  # last @\n]",
    ),
)
SESSION = (
    *("## NEXT-SESSION RESUME", "Switch on the UK ad group.", "## Objective", "Launch.", "## Pending"),
    *(
        "- [ ] Own task {n}¶\n- [ ] Other @",
        "## Bank log",
        "### Bank entry — 2026-04-20 10:00",
        "Earlier work.",
    ),
)
TASKS = (
    "- [ ] Task 0¶\n",
    "### Task 0¶\n**Status:** READY¶\n**Session:** 40¶",
    "| Task | Status |\n| --- | --- |\n| Task 0 | READY |¶\n| Other @ | READY |",
)
NOTES = {
    "memory/MEMORY.md": ("# Index", "## Project", "- [Old](old.md)", "## Feedback"),
    "memory/pitfalls_general.md": ("# Pitfalls", "## ⚠ Old", "**Why:** a", "**How to apply:** b"),
    "memory/vault/orchard.md": ("# Orchard", "## Current View", "Pears.", "## History", "Plums."),
    "CHANGELOG.md": ("# Changes", "## Unreleased", "## 1.0"),
}
CONFLICT = "<<<<<<< HEAD\nours @\n=======\ntheirs @\n>>>>>>> laptop"


def _section(on_top):
    return lambda p, n: edit_document(p.root / "CHANGELOG.md", partial(_add_section, "New", "Text", on_top))


# Each writer, with the keys of the header (or else the words on the line) that it means to change.
WRITERS = {
    name: (WRITES[name], meant)
    for name, meant in {
        "bank": "last.updated|last_touch",
        "wrap-up": "",
        "rename": "name",
        "cap": "",
        "adopt": "continuationSessionIds",
        "end": "status",
        "archive": "status",
        "reopen": "status",
        "absorb": "status|absorbed_sessions",
        **dict.fromkeys(("close", "defer", "undo", "inbox-apply"), "task 0"),
        **dict.fromkeys(("route", "fact", "pitfall", "page", "task", "insights"), ""),
    }.items()
} | {
    "keep": (Write(decide("keep")), "task 0"),
    "escalate": (Write(decide("escalate")), "task 0"),
    "assign": (Write(decide("assign", "--to", "32")), "task 0"),
    "domain": (Write(lambda p, n: set_domain(p.survey().session("32"), "search")), "domain"),
    "changelog": (Write(_section(True)), ""),
    "section": (Write(_section(False)), ""),
}


class Scribe:
    """Writes files as untidy people do, and remembers which lines must outlive a write."""

    def __init__(self, seed, meant="", conflict=False):
        self.random, self.meant, self.conflict = random.Random(seed), meant, conflict
        self.count, self.kept = 0, {}

    def mixed(self, parts, noise):
        lines = []
        for part in parts:
            lines += [part, *self.random.choices(noise, k=self.random.choice((0, 1, 1, 3)))]
        return lines

    def header(self, number):
        fields = [self.random.choice(forms) for forms in FIELDS if self.random.random() < 0.85]
        self.random.shuffle(fields)
        return ["---", *self.mixed([f"session: {number}", *fields], HEADER_LINES), "---"]

    def lines(self, parts):
        """Each line, and whether it must stay."""
        for part in parts:
            meant = self.meant and re.search(rf"(?i)(?<!\w)(?:{self.meant})(?:\s*:|\s|¶)", part)
            for line in part.split("\n"):
                self.count += 1
                yield line.replace("@", str(self.count)).rstrip("¶"), not (meant and line.endswith("¶"))

    def write(self, path, body, top=(), noise=BODY_LINES):
        parts = [*top, *[CONFLICT] * self.conflict, *self.mixed(body, noise)]
        mark, encoding = self.random.choice(
            [(b"", "utf-8")] * 3 + [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
        )
        ends = self.random.choice(
            (["\n"], ["\r\n"], ["\n", "\r\n"], ["\r"] if path.suffix == ".md" else ["\n"])
        )
        lines = [(line + self.random.choice(ends), stays) for line, stays in self.lines(parts)]
        if self.random.random() < 0.3:
            lines[-1] = (lines[-1][0].rstrip("\r\n"), lines[-1][1])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(mark + "".join(line for line, _ in lines).encode(encoding))
        self.kept[path] = (mark, encoding, [line for line, stays in lines if stays and line])

    def furnish(self, project):
        Transcript(project.claude, project.root, THREADS[0]).prompt(time.time(), "Please start")
        for number, n in (("32", 1), ("40", 0)):
            body = [line.format(n=n) for line in SESSION]
            self.write(
                project.root / f"memory/working-context/session-{number}-work.md", body, self.header(number)
            )
        self.write(
            project.root / "pending-tasks-registry.md",
            ["# Tasks", "\n" + self.random.choice(TASKS), "## Inbox"],
        )
        for name, body in NOTES.items():
            self.write(project.root / name, body)
        workspace = project.workspace
        self.write(
            digest_path(workspace, time.time()), ["# Day", "## Session 32 — Targeting", "**Banked**", "- a"]
        )
        self.write(insights_path(project.root), ["# Insights"])
        if not self.conflict:
            self.write(
                workspace.path(workspace.config.status_log), ["{}"], noise=('{"other": @}', "half @", "")
            )

    def lost(self, path, may_move=False):
        """The lines that had to stay, and are no longer there in order and byte for byte."""
        mark, encoding, wanted = self.kept[path]
        data = (path if path.exists() else path.parent / "archive" / path.name).read_bytes()
        assert data.startswith(mark)
        found = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", data[len(mark) :].decode(encoding))
        lost, start = [], 0
        for line in wanted:
            # A last line gains a line end when something follows it.
            forms = [line] if line[-1] in "\r\n" else [line + end for end in ("", "\n", "\r\n", "\r")]
            at = next((i for i in range(start, len(found)) if found[i] in forms), None)
            if may_move and not re.search(r"\w", line):
                continue
            if at is not None and not (may_move and self._moved(found, at)):
                start = at + 1
            elif not (may_move and any(line.rstrip() in other for other in found)):
                lost.append(line)
        return lost

    @staticmethod
    def _moved(found, at):
        return any(line.startswith("### Until") for line in found[:at])


def _start_again(project):
    for folder in (*project.root.iterdir(), project.workspace.state):
        shutil.rmtree(folder, ignore_errors=True) if folder.is_dir() else folder.unlink(missing_ok=True)


def _bytes(scribe):
    return {path: path.read_bytes() if path.exists() else None for path in scribe.kept}


@pytest.mark.parametrize("name", WRITERS)
def test_a_write_keeps_every_line_that_it_did_not_mean_to_change(project, name):
    (write, meant), written = WRITERS[name], 0
    project.configure('[inbox]\ndashboards = ["board"]')
    for seed in range(SEEDS * 10):
        _start_again(project)
        scribe = Scribe(f"{name} {seed}", meant)
        scribe.furnish(project)
        before = _bytes(scribe)
        try:
            if name != "wrap-up":
                write.prepare(project, 0)
                before = _bytes(scribe)
            write.do(project, 0)
        except (Refused, CockpitError, StopIteration):
            assert _bytes(scribe) == before, f"seed {seed}: it refused, but wrote"
            continue
        for path in scribe.kept:
            # A bank quotes the pointer that it displaces, and a page's old view becomes its history.
            moves = path.name == {"bank": "session-32-work.md", "page": "orchard.md"}.get(name)
            assert scribe.lost(path, moves) == [], f"seed {seed}: {path.name} was {before[path]!r}"
        written += _bytes(scribe) != before
        if written == SEEDS:
            break
    assert written == SEEDS, "too few writes went through to prove anything"


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("undo", "reopen")])
def test_no_writer_touches_a_file_in_a_git_conflict(project, name):
    write = WRITERS[name][0]
    project.configure('[inbox]\ndashboards = ["board"]')
    scribe = Scribe("conflict", conflict=True)
    scribe.mixed = lambda parts, noise: list(parts)
    scribe.furnish(project)
    before = _bytes(scribe)
    if name == "inbox-apply":
        write.prepare(project, 0)
    with pytest.raises((Refused, CockpitError), match=r"\.md: line \d+: a git conflict"):
        write.do(project, 0)
    assert _bytes(scribe) == before


@pytest.mark.parametrize("name", ["undo", "reopen"])
def test_a_conflict_that_came_later_stops_a_step_back(project, name):
    project.session("40", pending="- [ ] Own task 0")
    project.write("pending-tasks-registry.md", "- [ ] Task 0\n")
    WRITES[name].prepare(project, 0)
    path = next(project.root.rglob("session-40-*"))
    path.write_bytes(conflicted := path.read_bytes() + CONFLICT.encode())
    with pytest.raises(Refused, match="a git conflict"):
        WRITES[name].do(project, 0)
    assert path.read_bytes() == conflicted


def test_conflicts_are_reported_and_the_session_can_still_be_resumed(project):
    session = project.session(pending=CONFLICT)
    project.write("pending-tasks-registry.md", f"# Tasks\n{CONFLICT}\n")
    project.write("memory/MEMORY.md", f"# Index\n\n{CONFLICT}\n")
    before = session.read_bytes()
    line = before.decode().split("\n").index("<<<<<<< HEAD") + 1
    places = {f"memory/working-context/session-32-work.md:{line}", "pending-tasks-registry.md:2"}
    problems = project.json("status")["problems"]
    assert {f"{p['path']}:{p['line']}" for p in problems if "git conflict" in p["message"]} == places
    said = [check["message"] for check in project.json("doctor")["checks"]]
    assert {text.split(": ")[0] for text in said if "git conflict" in text} == {*places, "memory/MEMORY.md:3"}
    assert "UK ad group" in project.json("catch-up", 32, thread=THREADS[0])["pointer"]
    hook("Stop")(project, 0)
    assert session.read_bytes() == before
    assert not (project.home / "cockpit/state/hook-failures.jsonl").exists()


@pytest.mark.parametrize(
    "note", [f"Merged.\n{CONFLICT}", f"Merged.\n```\n{CONFLICT}\n```", "Hi\n>>>>>>> deep"]
)
def test_a_note_about_a_conflict_does_not_lock_the_file(project, note):
    project.session()
    for _ in range(2):
        command("bank", "32", "--note", note, "--next", note)(project, 0)
    assert (project.status()["banks"], project.json("status")["problems"]) == (2, [])


@pytest.mark.parametrize("key", ["name", "last_updated", "last_touch", "domain", "absorbed_sessions"])
def test_a_header_edit_changes_one_value_and_reads_back(key):
    path = Path("session.md")
    for seed in range(SEEDS * 100):
        scribe = Scribe(f"{key} {seed}", key.replace("_", "."))
        lines = list(scribe.lines(scribe.header("32")))
        document = Document.from_bytes(path, "\n".join(line for line, _ in lines).encode())
        found = header.find_header(document, "session")
        if key == "absorbed_sessions":
            items = found.items(key)
            header.add_item(document, found, key, "99")
            assert sorted(header.find_header(document, "session").items(key)) == sorted([*items, "99"]), lines
        else:
            header.set_field(document, found, key, "New: value")
            assert header.find_header(document, "session").text(key) == "New: value", lines
        rest = iter(document.lines)
        assert [line for line, stays in lines if stays and line not in rest] == [], lines


def _settings(chance):
    def value(depth):
        plain = [1.50, "café", None, 'a\\b "c"', [], {}, "}, {"]
        return {f"k{n}": value(depth - 1) for n in range(2)} if depth else chance.choice(plain)

    mine = [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]
    members = [(f"key{n}", value(chance.randrange(3))) for n in range(chance.randrange(1, 4))]
    members += chance.sample(
        [("hooks", {"Stop": mine}), ("statusLine", {"command": "mine"})], chance.randrange(3)
    )
    chance.shuffle(members)
    indent = chance.choice((None, 2, 4, "\t"))
    text = json.dumps(dict(members), indent=indent, ensure_ascii=chance.random() < 0.5).replace("1.5", "1.50")
    return (text + chance.choice(("", "\n", "\n\n"))).replace("\n", chance.choice(("\n", "\r\n")))


def test_install_only_adds_to_the_settings_and_uninstall_gives_back_their_bytes(project):
    for seed in range(SEEDS * 3):
        chance = random.Random(seed)
        text, encoding = _settings(chance), chance.choice(("utf-8", "utf-8-sig", "utf-16"))
        path = project.write(".claude/settings.local.json", text.encode(encoding))
        project.run("install", "--yes")
        after = path.read_bytes().decode(encoding)
        # The line before an addition gains a comma, and the user's status line is chained.
        rest = iter(after.splitlines(keepends=True))
        for line in text.splitlines(keepends=True) if "\n" in text.strip() else ():
            forms = (line, re.sub(r"(?=\r?\n)", ",", line, count=1))
            if not ('"command": "mine"' in line and "statusLine" in text):
                assert any(other in forms for other in rest), f"seed {seed}: {line!r}"
        shutil.rmtree(project.home / "cockpit/state/backups")
        project.run("uninstall", "--yes")
        assert path.read_bytes() == text.encode(encoding), f"seed {seed}"

"""Each of Cockpit's own parsers, as a function of text that may refuse but must never crash or hang."""

import contextlib
from datetime import date
from pathlib import Path

from cockpit.agents.claude.settings_edit import with_cockpit, without_cockpit
from cockpit.agents.transcript import USER, Said
from cockpit.base.files import dates, markdown
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.text import Document
from cockpit.base.workspace.config_file import read_config
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.sessions.bank_log import add_entry
from cockpit.core.sessions.entry import Draft
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.header_edits import set_status
from cockpit.core.sessions.reader import parse_session
from cockpit.core.sessions.standing import what_stands
from cockpit.core.sessions.standing_text import told_within
from cockpit.core.sessions.status_log import status_log
from cockpit.core.timeline import learnings, reviews, scores
from cockpit.core.timeline.artifacts import parse_artifact
from cockpit.core.timeline.log import TimelineLog
from cockpit.core.triage import inbox
from cockpit.core.triage.documents import items_in
from cockpit.core.triage.marking import marked
from cockpit.core.triage.vocabulary import UserMatcher
from cockpit.features.calibration.claude_md import preferences
from cockpit.features.calibration.exchange import read_archive
from cockpit.features.handoff.recap import recap
from cockpit.features.health.check import HealthCheck
from cockpit.features.health.output import read_output
from cockpit.features.memory import tool_listing
from cockpit.features.memory.imports import imports_of, scope_of, sent_lines
from cockpit.features.memory.links import links_of
from cockpit.features.memory.notes import Note
from cockpit.features.memory.pitfalls import missing_parts, pitfalls_of

NOW = 1_777_071_000
THREAD = "11111111-1111-4111-8111-111111111111"


def _document(text, name="session-1-a.md"):
    return Document.from_bytes(Path(name), text.encode(errors="replace"))


def _saved(text, name):
    """In the current folder, which is the test's own."""
    path = Path(name).resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))
    return path


def _bank(text):
    """A bank that is not refused adds one entry and keeps the others."""
    document = _document(text)
    before = parse_session(document)
    add_entry(document, before, Draft.from_text("Done.", "Go on."), THREAD, NOW)
    set_status(document, before, "ENDED")
    after = parse_session(Document.from_bytes(document.path, document.to_bytes()))
    assert len(after.banks) == len(before.banks) + 1


def _entry(text):
    document = _document("## Bank log\n")
    add_entry(document, parse_session(document), Draft.from_text(text), None, NOW)
    assert len(parse_session(document).banks) == 1


def _standing(text):
    session = parse_session(_document(f"## Standing\n{text}\n## Own\n{text}\n## Bank log\n### a\n{text}"))
    assert len(told_within(session, what_stands(session), 4000)) <= 4000


def _recap(text):
    told = recap([Said(USER, 1, text), Said("Claude", 2, text), Said(USER, 3, "yes")], 4000)
    assert len(told.user + told.agent) <= 4000


def _tasks(text):
    for item in items_in(_document(text, "tasks.md"), UserMatcher("Sam"), NOW)[:3]:
        for verb, value in (("close", ""), ("keep", ""), ("defer", "2030-01-01"), ("assign", "7")):
            offset, line = marked(item, verb, value, date(2026, 1, 1))
            assert 0 <= offset < len(item.lines) and "\n" not in line


def _note(text):
    note = Note.of(_document(text, "pitfalls_a.md"))
    found = note.title, note.headline, note.type, scope_of(note), sent_lines(note), links_of(note)
    return (
        found,
        [missing_parts(one.text) for one in pitfalls_of(note)],
        list(tool_listing.listed_tools(note)),
    )


def _date(text):
    with contextlib.suppress(dates.UnclearDate):
        if when := dates.find_date(text, NOW):
            dates.local_day(when.ts)
    dates.iso(dates.timestamp(text))


def _logs(text):
    workspace, path = open_workspace("."), _saved(text, "log.jsonl")
    ours = [status_log(workspace), fanout_log(workspace), learnings._log(path), scores._log(path)]
    for log in ours:
        log.path = path
        log.refresh()
    return TimelineLog(path).entries(), reviews.read_reviews(path)


def _settings(text):
    path, groups = Path("settings.json"), {"Stop": {"hooks": []}}
    return with_cockpit(path, without_cockpit(path, text), groups)


MARKDOWN = {
    "session": lambda text: parse_session(_document(text)),
    "bank": _bank,
    "entry": _entry,
    "standing": _standing,
    "recap": _recap,
    "tasks": _tasks,
    "note": _note,
    "imports": lambda text: imports_of(Note.of(_document(text))),
    "checkpoint": lambda text: parse_artifact("checkpoint", _document(text)),
    "markup": lambda text: (markdown.first_line(text), markdown.contained(text.split("\n"), 2)),
    "preferences": lambda text: preferences(_saved(text, "CLAUDE.md")),
    "date": _date,
    "output": lambda text: [read_output(HealthCheck(kind, ("x",), ""), text, 1) for kind in ("test", "lint")],
}
DATA = {
    "logs": _logs,
    "settings": _settings,
    "inbox": lambda text: inbox._read(_saved(text, "a.json")),
    "profile": lambda text: read_archive(_saved(text, "profile.json")),
    "config": lambda text: read_config(_saved(text, "cockpit.toml")),
}
PARSERS = MARKDOWN | DATA


def parse(name, text):
    with contextlib.suppress(CockpitError):
        PARSERS[name](text)

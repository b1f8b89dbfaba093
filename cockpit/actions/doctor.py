"""What Cockpit found on this machine, and what to fix."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cockpit.actions.catalog import keymap
from cockpit.board.builder import Builder
from cockpit.calibration import deliveries, embedder
from cockpit.calibration.overview import Summary
from cockpit.files import plain
from cockpit.files.dates import DAY, minute, timestamp
from cockpit.files.errors import CockpitError, FileError
from cockpit.files.folders import app_log, hook_log, state_folder
from cockpit.files.jsonl import Log
from cockpit.files.programs import all_programs, find_program, own_script
from cockpit.files.text import read_document
from cockpit.launch.terminals import IN_PLACE, choose_terminal
from cockpit.memory.brain import Brain
from cockpit.memory.places import walk
from cockpit.triage.backlog import registry_paths
from cockpit.workspace import claude_setup
from cockpit.workspace.workspace import Workspace, user_config


@dataclass(frozen=True, slots=True)
class Check:
    level: str
    """ "ok", "note", "warn" or "fail"."""
    topic: str
    message: str
    fix: str = ""


def _files(builder: Builder) -> Iterator[Check]:
    workspace, board = builder.workspace, builder.build()
    yield Check("ok", "workspace", str(workspace.root))
    yield Check("ok", "settings", f"{user_config()}{'' if user_config().exists() else ' (not there)'}")
    if board.sessions:
        ended = sum(row.ended for row in board.sessions)
        yield Check("ok", "sessions", f"{len(board.sessions) - ended} active, {ended} ended")
    else:
        yield Check(
            "note", "sessions", "none yet", "File a thread in the app with f, or run `cockpit new NAME`."
        )
    registries = ", ".join(map(workspace.relative, registry_paths(workspace))) or "no registry"
    yield Check("ok", "pending", f"{plain.count(len(board.open_items), 'open item')}; {registries}")
    for problem in board.problems:
        broken = any(r.session and r.session.unreadable and problem in r.problems for r in board.sessions)
        yield Check("fail" if broken else "warn", "file", workspace.describe(problem))
    for fault in keymap(workspace.config.keys)[1]:
        yield Check("warn", "keys", fault)
    for folder in workspace.claude_folders:
        if not (folder / "projects").is_dir():
            fix = "If Claude Code keeps them elsewhere, set CLAUDE_CONFIG_DIR or paths.claude."
            yield Check("warn", "threads", f"no transcripts under {folder}", fix)
        elif not (folder / "sessions").is_dir():
            yield Check(
                "warn",
                "threads",
                f"{folder} has no live registry, so states are unknown",
                "Update Claude Code.",
            )
    live, expired = sum(bool(row.process) for row in board.rows), sum(row.expired for row in board.rows)
    yield Check("ok", "threads", f"{live} live, {len(board.unfiled)} unfiled, {expired} expired")
    existing = next(
        folder for folder in (Path(state_folder()), *Path(state_folder()).parents) if folder.exists()
    )
    if existing.is_dir() and os.access(existing, os.W_OK):
        yield Check("ok", "state", state_folder())
    else:
        yield Check(
            "fail", "state", f"{state_folder()} cannot be written", "Set COCKPIT_HOME to a folder that can."
        )


def _conflicts(workspace: Workspace) -> Iterator[Check]:
    """In notes and digests. Those in session files and registries are among the board's problems."""
    notes = {*Brain(workspace).entries, *walk(workspace.path(workspace.config.daily_folder))}
    for path in sorted(notes - {*registry_paths(workspace)}):
        with contextlib.suppress(FileError):
            for problem in read_document(path).conflicts():
                yield Check("warn", "file", workspace.describe(problem))


def _programs(workspace: Workspace) -> Iterator[Check]:
    name = next(iter(workspace.config.claude), "claude")
    if claude := find_program(name):
        yield Check("ok", "claude", claude)
    else:
        yield Check("warn", "claude", f"{name} is not on PATH", "Install Claude Code, or set launch.claude.")
    try:
        terminal = choose_terminal(workspace.config)
    except CockpitError as error:
        yield Check("fail", "terminal", str(error))
    else:
        if terminal == IN_PLACE:
            yield Check(
                "note", "terminal", "none found; threads run in place", "Use tmux, or set launch.terminal."
            )
        else:
            yield Check("ok", "terminal", terminal)
    first, ours = next(iter(all_programs("claude-resume")), None), own_script("claude-resume")
    if first is None:
        yield Check("note", "claude-resume", "not on PATH", "`cockpit resume N` does the same.")
    elif ours and os.path.samefile(first, ours):
        yield Check("ok", "claude-resume", f"first on PATH is Cockpit's: {first}")
    else:
        yield Check(
            "note", "claude-resume", f"first on PATH is not Cockpit's: {first}", "`cockpit resume N` is."
        )


def _claude_code(workspace: Workspace, now: float) -> Iterator[Check]:
    for path in filter(Path.exists, claude_setup.settings_files(workspace)):
        try:
            claude_setup.parse_settings(path, read_document(path).text)
        except FileError as error:
            yield Check("fail", "claude settings", str(error))
    for name in ("resume", "bank", "wrap-up"):
        if own := claude_setup.own_command(workspace, name):
            hides = " It hides Claude Code's built-in /resume." * (name == "resume")
            yield Check(
                "ok", "your command", f"/{name} is used for launches: {workspace.relative(own)}.{hides}"
            )
    for job, hook in claude_setup.own_hooks(workspace).items():
        yield Check("ok", "your hook", f"{job} is left to {hook.command}")
    hooks = claude_setup.hooks(workspace)
    if others := sum(not hook.is_ours for hook in hooks):
        yield Check("ok", "your hook", f"{plain.count(others, 'hook')} in all, which Cockpit leaves alone")
    ours = [hook for hook in hooks if hook.is_ours]
    if not ours:
        yield Check(
            "note", "hooks", "only in threads that Cockpit launches", "`cockpit install` adds them to all."
        )
    elif not all(find_program(hook.program) for hook in ours):
        yield Check("fail", "hooks", f"{ours[0].program} is gone", "Run `cockpit install` again.")
    else:
        yield Check(
            "ok", "hooks", "installed in " + ", ".join({workspace.relative(h.settings): 0 for h in ours})
        )
    log = Log(Path(hook_log()), lambda record: (timestamp(record.get("ts")) or 0, record))
    log.refresh()
    if failures := [(ts, record) for ts, record in log.records if now - ts < 7 * DAY]:
        ts, last = failures[-1]
        message = f"{plain.count(len(failures), 'failure')} this week; last on {minute(ts)}: "
        yield Check("warn", "hooks", f"{message}{last.get('event')}: {last.get('error')}", f"See {log.path}.")
    if os.path.exists(app_log()) and now - (ts := os.path.getmtime(app_log())) < 7 * DAY:
        yield Check("warn", "app", f"it hit a bug on {minute(ts)}, and carried on", f"See {app_log()}.")


def _calibration(workspace: Workspace) -> Iterator[Check]:
    try:
        with deliveries.current() as store:
            summary = Summary.of(store)
    except FileError as error:
        yield Check("fail", "calibration", str(error))
        return
    rows = plain.count(summary.rows, "row") + ("" if summary.enabled else ", switched off")
    if why_not := embedder.why_not(workspace):
        yield Check("note", "calibration", f"{rows}; prompts are matched on words, not meaning", why_not)
    else:
        yield Check("ok", "calibration", f"{rows}; prompts are matched on words and meaning")


def checkup(workspace: Workspace) -> list[Check]:
    builder = Builder(workspace)
    now = builder.survey.now
    return [
        *_files(builder),
        *_conflicts(workspace),
        *_programs(workspace),
        *_claude_code(workspace, now),
        *_calibration(workspace),
    ]

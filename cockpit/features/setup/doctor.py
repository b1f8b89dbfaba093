"""The doctor says what Cockpit found on this machine, and what to fix."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from cockpit.agents.claude import user_setup
from cockpit.agents.claude.command import OLDEST_VERSION, installed_version
from cockpit.agents.claude.skills import hook_groups
from cockpit.base.files import phrases
from cockpit.base.files.damage import look_for_damage
from cockpit.base.files.dates import DAY, minute, timestamp
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.folders import app_log, hook_log, state_folder
from cockpit.base.files.jsonl import Log
from cockpit.base.files.text import read_document
from cockpit.base.system.programs import all_programs, find_program, own_script
from cockpit.base.workspace.workspace import Workspace, user_config
from cockpit.core.actions.findings import Finding
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.launch.terminals import IN_PLACE, choose_terminal, prefers_background
from cockpit.core.triage.places import registry_paths
from cockpit.features.calibration import deliveries, embedder
from cockpit.features.calibration.overview import Summary
from cockpit.features.catalog import keymap
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.places import walk


def _check(level: str, topic: str, message: str, fix: str = "") -> Finding:
    return Finding(topic, message, fix, level=level)


def _files(builder: BoardBuilder) -> Iterator[Finding]:
    workspace, board = builder.workspace, builder.build()
    yield _check("ok", "workspace", str(workspace.root))
    yield _check("ok", "settings", f"{user_config()}{'' if user_config().exists() else ' (not there)'}")
    if board.sessions:
        ended = sum(row.ended for row in board.sessions)
        yield _check("ok", "sessions", f"{len(board.sessions) - ended} active, {ended} ended")
    else:
        yield _check(
            "note", "sessions", "none yet", "File a thread in the app with f, or run `cockpit new NAME`."
        )
    registries = ", ".join(map(workspace.relative, registry_paths(workspace))) or "no registry"
    yield _check("ok", "pending", f"{phrases.count(len(board.open_items), 'open item')}; {registries}")
    for problem in board.problems:
        broken = any(r.session and r.session.unreadable and problem in r.problems for r in board.sessions)
        yield _check("fail" if broken else "warn", "file", workspace.describe(problem))
    for fault in keymap(workspace.config.keys)[1]:
        yield _check("warn", "keys", fault)
    for folder in workspace.claude_folders:
        if not (folder / "projects").is_dir():
            fix = "If Claude Code keeps them elsewhere, set CLAUDE_CONFIG_DIR or paths.claude."
            yield _check("warn", "threads", f"no transcripts under {folder}", fix)
        elif not (folder / "sessions").is_dir():
            yield _check(
                "warn",
                "threads",
                f"{folder} has no live registry, so states are unknown",
                "Update Claude Code.",
            )
    live, expired = sum(bool(row.process) for row in board.rows), sum(row.expired for row in board.rows)
    yield _check("ok", "threads", f"{live} live, {len(board.unfiled)} unfiled, {expired} expired")
    existing = next(
        folder for folder in (Path(state_folder()), *Path(state_folder()).parents) if folder.exists()
    )
    if existing.is_dir() and os.access(existing, os.W_OK):
        yield _check("ok", "state", state_folder())
    else:
        yield _check(
            "fail", "state", f"{state_folder()} cannot be written", "Set COCKPIT_HOME to a folder that can."
        )


def _conflicts(workspace: Workspace) -> Iterator[Finding]:
    """Find merge conflicts in notes and digests. Those in other files are among the board's problems."""
    notes = {*MemoryFiles(workspace).entries, *walk(workspace.path(workspace.config.daily_folder))}
    for path in sorted(notes - {*registry_paths(workspace)}):
        with contextlib.suppress(FileError):
            for problem in read_document(path).conflicts():
                yield _check("warn", "file", workspace.describe(problem))


def _programs(workspace: Workspace) -> Iterator[Finding]:
    name = next(iter(workspace.config.claude), "claude")
    if claude := find_program(name):
        yield _check("ok", "claude", claude)
        if (version := installed_version(workspace)) and version < OLDEST_VERSION:
            found, oldest = (".".join(map(str, numbers)) for numbers in (version, OLDEST_VERSION))
            message = f"it is version {found}, and Cockpit needs {oldest} or later"
            yield _check("fail", "claude", message, "Run `claude update`.")
    else:
        yield _check("warn", "claude", f"{name} is not on PATH", "Install Claude Code, or set launch.claude.")
    try:
        terminal = choose_terminal(workspace.config)
    except CockpitError as error:
        yield _check("fail", "terminal", str(error))
    else:
        if prefers_background(workspace.config):
            yield _check("ok", "terminal", "none is opened; threads run in the background")
        elif terminal == IN_PLACE:
            yield _check(
                "note",
                "terminal",
                "none is opened; threads run in place",
                "Use tmux, or set launch.terminal.",
            )
        else:
            yield _check("ok", "terminal", terminal)
    first, ours = next(iter(all_programs("claude-resume")), None), own_script("claude-resume")
    if first is None:
        yield _check("note", "claude-resume", "not on PATH", "`cockpit resume N` does the same.")
    elif ours and os.path.samefile(first, ours):
        yield _check("ok", "claude-resume", f"first on PATH is Cockpit's: {first}")
    else:
        yield _check(
            "note", "claude-resume", f"first on PATH is not Cockpit's: {first}", "`cockpit resume N` is."
        )


def _claude_code(workspace: Workspace, now: float) -> Iterator[Finding]:
    for path in filter(Path.exists, user_setup.settings_files(workspace)):
        try:
            user_setup.parse_settings(path, read_document(path).text)
        except FileError as error:
            yield _check("fail", "claude settings", str(error))
    for name in ("resume", "bank", "wrap-up"):
        if own := user_setup.user_command(workspace, name):
            hides = " It hides Claude Code's built-in /resume." if name == "resume" else ""
            yield _check(
                "ok", "your command", f"/{name} is used for launches: {workspace.relative(own)}.{hides}"
            )
    for job, hook in user_setup.user_hooks(workspace).items():
        yield _check("ok", "your hook", f"{job} is left to {hook.command}")
    hooks = user_setup.hooks(workspace)
    if others := sum(not hook.is_ours for hook in hooks):
        yield _check("ok", "your hook", f"{phrases.count(others, 'hook')} in all, which Cockpit leaves alone")
    ours = [hook for hook in hooks if hook.is_ours]
    if not ours:
        yield _check(
            "note", "hooks", "only in threads that Cockpit launches", "`cockpit install` adds them to all."
        )
    elif not all(find_program(hook.program) for hook in ours):
        yield _check("fail", "hooks", f"{ours[0].program} is gone", "Run `cockpit install` again.")
    elif missing := sorted(hook_groups(workspace).keys() - {hook.event for hook in ours}):
        is_users = all(hook.settings.parent == workspace.claude_folders[0] for hook in ours)
        fix = f"Run `cockpit install{' --user' if is_users else ''}` again to upgrade them."
        yield _check("warn", "hooks", f"those that are installed lack {', '.join(missing)}", fix)
    else:
        yield _check(
            "ok", "hooks", "installed in " + ", ".join({workspace.relative(h.settings): 0 for h in ours})
        )
    log = Log(Path(hook_log()), lambda record: (timestamp(record.get("ts")) or 0, record))
    log.refresh()
    if failures := [(ts, record) for ts, record in log.records if now - ts < 7 * DAY]:
        ts, last = failures[-1]
        message = f"{phrases.count(len(failures), 'failure')} this week; last on {minute(ts)}: "
        yield _check(
            "warn", "hooks", f"{message}{last.get('event')}: {last.get('error')}", f"See {log.path}."
        )
    if os.path.exists(app_log()) and now - (ts := os.path.getmtime(app_log())) < 7 * DAY:
        yield _check("warn", "app", f"it hit a bug on {minute(ts)}, and carried on", f"See {app_log()}.")


def _calibration(workspace: Workspace) -> Iterator[Finding]:
    try:
        with deliveries.current() as store:
            summary = Summary.of(store)
    except FileError as error:
        yield _check("fail", "calibration", str(error))
        return
    rows = phrases.count(summary.rows, "preference") + ("" if summary.enabled else ", switched off")
    if why_not := embedder.why_not(workspace):
        yield _check("note", "calibration", f"{rows}; prompts are matched on words, not meaning", why_not)
    else:
        yield _check("ok", "calibration", f"{rows}; prompts are matched on words and meaning")


def checkup(workspace: Workspace) -> list[Finding]:
    look_for_damage()
    builder = BoardBuilder(workspace)
    now = builder.survey.now
    return [
        *_files(builder),
        *_conflicts(workspace),
        *_programs(workspace),
        *_claude_code(workspace, now),
        *_calibration(workspace),
    ]

"""What Cockpit found on this machine, and what to fix."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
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
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.launch.terminals import IN_PLACE, choose_terminal
from cockpit.core.triage.places import registry_paths
from cockpit.features.calibration import deliveries, embedder
from cockpit.features.calibration.overview import Summary
from cockpit.features.catalog import keymap
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.places import walk


@dataclass(frozen=True, slots=True)
class DoctorCheck:
    level: str
    """ "ok", "note", "warn" or "fail"."""
    topic: str
    message: str
    fix: str = ""


def _files(builder: BoardBuilder) -> Iterator[DoctorCheck]:
    workspace, board = builder.workspace, builder.build()
    yield DoctorCheck("ok", "workspace", str(workspace.root))
    yield DoctorCheck("ok", "settings", f"{user_config()}{'' if user_config().exists() else ' (not there)'}")
    if board.sessions:
        ended = sum(row.ended for row in board.sessions)
        yield DoctorCheck("ok", "sessions", f"{len(board.sessions) - ended} active, {ended} ended")
    else:
        yield DoctorCheck(
            "note", "sessions", "none yet", "File a thread in the app with f, or run `cockpit new NAME`."
        )
    registries = ", ".join(map(workspace.relative, registry_paths(workspace))) or "no registry"
    yield DoctorCheck("ok", "pending", f"{phrases.count(len(board.open_items), 'open item')}; {registries}")
    for problem in board.problems:
        broken = any(r.session and r.session.unreadable and problem in r.problems for r in board.sessions)
        yield DoctorCheck("fail" if broken else "warn", "file", workspace.describe(problem))
    for fault in keymap(workspace.config.keys)[1]:
        yield DoctorCheck("warn", "keys", fault)
    for folder in workspace.claude_folders:
        if not (folder / "projects").is_dir():
            fix = "If Claude Code keeps them elsewhere, set CLAUDE_CONFIG_DIR or paths.claude."
            yield DoctorCheck("warn", "threads", f"no transcripts under {folder}", fix)
        elif not (folder / "sessions").is_dir():
            yield DoctorCheck(
                "warn",
                "threads",
                f"{folder} has no live registry, so states are unknown",
                "Update Claude Code.",
            )
    live, expired = sum(bool(row.process) for row in board.rows), sum(row.expired for row in board.rows)
    yield DoctorCheck("ok", "threads", f"{live} live, {len(board.unfiled)} unfiled, {expired} expired")
    existing = next(
        folder for folder in (Path(state_folder()), *Path(state_folder()).parents) if folder.exists()
    )
    if existing.is_dir() and os.access(existing, os.W_OK):
        yield DoctorCheck("ok", "state", state_folder())
    else:
        yield DoctorCheck(
            "fail", "state", f"{state_folder()} cannot be written", "Set COCKPIT_HOME to a folder that can."
        )


def _conflicts(workspace: Workspace) -> Iterator[DoctorCheck]:
    """In notes and digests. Those in session files and registries are among the board's problems."""
    notes = {*MemoryFiles(workspace).entries, *walk(workspace.path(workspace.config.daily_folder))}
    for path in sorted(notes - {*registry_paths(workspace)}):
        with contextlib.suppress(FileError):
            for problem in read_document(path).conflicts():
                yield DoctorCheck("warn", "file", workspace.describe(problem))


def _programs(workspace: Workspace) -> Iterator[DoctorCheck]:
    name = next(iter(workspace.config.claude), "claude")
    if claude := find_program(name):
        yield DoctorCheck("ok", "claude", claude)
        if (version := installed_version(workspace)) and version < OLDEST_VERSION:
            found, oldest = (".".join(map(str, numbers)) for numbers in (version, OLDEST_VERSION))
            message = f"it is version {found}, and Cockpit needs {oldest} or later"
            yield DoctorCheck("fail", "claude", message, "Run `claude update`.")
    else:
        yield DoctorCheck(
            "warn", "claude", f"{name} is not on PATH", "Install Claude Code, or set launch.claude."
        )
    try:
        terminal = choose_terminal(workspace.config)
    except CockpitError as error:
        yield DoctorCheck("fail", "terminal", str(error))
    else:
        if terminal == IN_PLACE:
            yield DoctorCheck(
                "note", "terminal", "none found; threads run in place", "Use tmux, or set launch.terminal."
            )
        else:
            yield DoctorCheck("ok", "terminal", terminal)
    first, ours = next(iter(all_programs("claude-resume")), None), own_script("claude-resume")
    if first is None:
        yield DoctorCheck("note", "claude-resume", "not on PATH", "`cockpit resume N` does the same.")
    elif ours and os.path.samefile(first, ours):
        yield DoctorCheck("ok", "claude-resume", f"first on PATH is Cockpit's: {first}")
    else:
        yield DoctorCheck(
            "note", "claude-resume", f"first on PATH is not Cockpit's: {first}", "`cockpit resume N` is."
        )


def _claude_code(workspace: Workspace, now: float) -> Iterator[DoctorCheck]:
    for path in filter(Path.exists, user_setup.settings_files(workspace)):
        try:
            user_setup.parse_settings(path, read_document(path).text)
        except FileError as error:
            yield DoctorCheck("fail", "claude settings", str(error))
    for name in ("resume", "bank", "wrap-up"):
        if own := user_setup.user_command(workspace, name):
            hides = " It hides Claude Code's built-in /resume." if name == "resume" else ""
            yield DoctorCheck(
                "ok", "your command", f"/{name} is used for launches: {workspace.relative(own)}.{hides}"
            )
    for job, hook in user_setup.user_hooks(workspace).items():
        yield DoctorCheck("ok", "your hook", f"{job} is left to {hook.command}")
    hooks = user_setup.hooks(workspace)
    if others := sum(not hook.is_ours for hook in hooks):
        yield DoctorCheck(
            "ok", "your hook", f"{phrases.count(others, 'hook')} in all, which Cockpit leaves alone"
        )
    ours = [hook for hook in hooks if hook.is_ours]
    if not ours:
        yield DoctorCheck(
            "note", "hooks", "only in threads that Cockpit launches", "`cockpit install` adds them to all."
        )
    elif not all(find_program(hook.program) for hook in ours):
        yield DoctorCheck("fail", "hooks", f"{ours[0].program} is gone", "Run `cockpit install` again.")
    elif missing := sorted(hook_groups(workspace).keys() - {hook.event for hook in ours}):
        is_users = all(hook.settings.parent == workspace.claude_folders[0] for hook in ours)
        fix = f"Run `cockpit install{' --user' if is_users else ''}` again to upgrade them."
        yield DoctorCheck("warn", "hooks", f"those that are installed lack {', '.join(missing)}", fix)
    else:
        yield DoctorCheck(
            "ok", "hooks", "installed in " + ", ".join({workspace.relative(h.settings): 0 for h in ours})
        )
    log = Log(Path(hook_log()), lambda record: (timestamp(record.get("ts")) or 0, record))
    log.refresh()
    if failures := [(ts, record) for ts, record in log.records if now - ts < 7 * DAY]:
        ts, last = failures[-1]
        message = f"{phrases.count(len(failures), 'failure')} this week; last on {minute(ts)}: "
        yield DoctorCheck(
            "warn", "hooks", f"{message}{last.get('event')}: {last.get('error')}", f"See {log.path}."
        )
    if os.path.exists(app_log()) and now - (ts := os.path.getmtime(app_log())) < 7 * DAY:
        yield DoctorCheck("warn", "app", f"it hit a bug on {minute(ts)}, and carried on", f"See {app_log()}.")


def _calibration(workspace: Workspace) -> Iterator[DoctorCheck]:
    try:
        with deliveries.current() as store:
            summary = Summary.of(store)
    except FileError as error:
        yield DoctorCheck("fail", "calibration", str(error))
        return
    rows = phrases.count(summary.rows, "preference") + ("" if summary.enabled else ", switched off")
    if why_not := embedder.why_not(workspace):
        yield DoctorCheck(
            "note", "calibration", f"{rows}; prompts are matched on words, not meaning", why_not
        )
    else:
        yield DoctorCheck("ok", "calibration", f"{rows}; prompts are matched on words and meaning")


def checkup(workspace: Workspace) -> list[DoctorCheck]:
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

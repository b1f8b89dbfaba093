"""Telling the user once about each change that needs them."""

import contextlib
import os
import subprocess
import sys
from typing import TypedDict

from cockpit.base.files import phrases, state_file
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.secrets import mask
from cockpit.base.files.state_records import Time
from cockpit.base.system.programs import runnable
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.board.advice import Advice, advice
from cockpit.core.board.records import Board, BoardRow

# The text travels as an argument or a variable, never as part of a script.
_MAC = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
_WINDOWS = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; "
    "$icon = New-Object System.Windows.Forms.NotifyIcon; "
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; "
    "$icon.ShowBalloonTip(8000, 'Cockpit', $env:COCKPIT_ALERT_TEXT, 'Info'); Start-Sleep 8; $icon.Dispose()"
)


def _occasion(piece: Advice) -> str | None:
    """A key that stays the same for as long as the advice is the same news."""
    row = piece.row
    waiting = next((p for p in (row.process, row.fork_process) if p and p.needs_user), row.request)
    moments = {
        "needs-you": waiting.since if waiting else None,
        "finished": row.answered_at,
        "error": row.answered_at,
        "critical": "",
        "undelivered": [reply.id for reply in row.replies if reply.has_failed][:1],
    }
    return f"{row.thread.id if row.thread else ''} {moments[piece.kind]}" if piece.kind in moments else None


class _Stored(TypedDict, total=False):
    snoozed: dict[str, Time]
    said: dict[str, str]


class Alerts:
    """What has been said is kept on disk, so that a restart, or a second window, does not say it again."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.state / "alerts.json"
        self._config = workspace.config
        self._known: object = None
        self.snoozed: dict[str, float] = state_file.load(self._path, _Stored).get("snoozed", {})

    def is_snoozed(self, row: BoardRow, now: float) -> bool:
        return self.snoozed.get(row.owner, 0) > now

    def toggle_snooze(self, row: BoardRow, now: float) -> float | None:
        """Snooze a row or wake it. Return when the snooze ends, or None if this ended it."""
        until = 0 if self.is_snoozed(row, now) else now + self._config.snooze_minutes * 60
        with state_file.edit(self._path, _Stored) as state:
            snoozed = state.get("snoozed", {}) | {row.owner: until}
            state["snoozed"] = {owner: end for owner, end in snoozed.items() if end > now}
        self.snoozed = state["snoozed"]
        return until or None

    def news(self, board: Board) -> list[Advice]:
        awake = (p for p in advice(board) if not self.is_snoozed(p.row, board.now))
        pieces = {f"{p.row.owner} {p.kind}": p for p in awake if not p.row.is_about_to_tell(board.now)}
        current = {key: occasion for key, piece in pieces.items() if (occasion := _occasion(piece))}
        # A bank silences the advice but leaves the context as full as it was.
        still_full = {f"{row.owner} critical" for row in board.rows if row.level == "critical"}
        first = self._known is None
        if (current, still_full) == self._known:
            return []
        self._known = current, still_full
        with state_file.edit(self._path, _Stored) as state:
            said = state.get("said", {})
            # An occasion names its thread, so filing that under a session does not make it news again.
            heard = {(key.rpartition(" ")[2], occasion) for key, occasion in said.items()}
            fresh = [pieces[k] for k, occasion in current.items() if (pieces[k].kind, occasion) not in heard]
            kept = {k: v for k, v in said.items() if k in still_full or not k.endswith(" critical")}
            state["said"] = dict(list((kept | current).items())[-500:])
        # Turns that finished while the app was closed are plain to see, and would arrive as a burst.
        return [piece for piece in fresh if not (first and piece.kind == "finished")]

    def _link(self, row: BoardRow) -> str:
        address = self._config.web_address.rstrip("/")
        return address and address + (f"/#request-{row.request.id}" if row.request else "/")

    def send(self, piece: Advice) -> None:
        """Send an alert to the desktop and to the user's own command. The app does the rest."""
        text = phrases.clean(phrases.shorten(mask(piece.text), 300))
        env = {
            "COCKPIT_ALERT_SESSION": piece.row.id,
            "COCKPIT_ALERT_KIND": piece.kind,
            "COCKPIT_ALERT_TEXT": text,
            "COCKPIT_ALERT_LINK": self._link(piece.row),
        }
        if "desktop" in self._config.alert_channels:
            with contextlib.suppress(CockpitError):
                _start(desktop_command(text), env)
        if self._config.alert_command:
            _start(list(self._config.alert_command), env)


def desktop_command(text: str, system: str = sys.platform) -> list[str]:
    if system == "win32":
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", _WINDOWS]
    if system == "darwin":
        return ["osascript", "-e", _MAC, "Cockpit", text]
    # The body of a notice is read as markup; the summary is not.
    return ["notify-send", "--app-name=Cockpit", "--", text]


def _start(argv: list[str], env: dict[str, str]) -> None:
    quiet = subprocess.DEVNULL
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        subprocess.Popen(
            runnable(argv), env=os.environ | env, stdin=quiet, stdout=quiet, stderr=quiet, creationflags=flags
        )
    except OSError as error:
        raise CockpitError(f"{argv[0]} did not start: {error}") from error

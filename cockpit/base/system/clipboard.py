"""The system's clipboard."""

import contextlib
import os
import sys

from cockpit.base.system.process import Deadline, Unfinished, run

# clip.exe keeps a byte-order mark as text, and without one it guesses the encoding.
SET_CLIPBOARD = (
    "$bytes = New-Object IO.MemoryStream; [Console]::OpenStandardInput().CopyTo($bytes); "
    "Set-Clipboard -Value ([Text.Encoding]::UTF8.GetString($bytes.ToArray()))"
)


def copy_text(text: str) -> bool:
    """Copy text with the system's own tool, for terminals that ignore the clipboard escape sequence."""
    tools = {
        ("powershell", "-NoProfile", "-NonInteractive", "-Command", SET_CLIPBOARD): sys.platform == "win32",
        ("pbcopy",): sys.platform == "darwin",
        ("wl-copy",): "WAYLAND_DISPLAY" in os.environ,
        ("xclip", "-selection", "clipboard"): "DISPLAY" in os.environ,
        ("tmux", "load-buffer", "-w", "-"): "TMUX" in os.environ,
    }
    for tool in (tool for tool, usable in tools.items() if usable):
        with contextlib.suppress(Unfinished):
            if not run(
                tool, Deadline(5), stdin=text.encode(errors="replace"), keep_terminal=True, patience=0
            ).code:
                return True
    return False

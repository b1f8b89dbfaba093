"""The tmux pane in which a thread runs."""

import contextlib
from dataclasses import dataclass

import psutil

from cockpit.agents.records import Process
from cockpit.base.system.process import Deadline, Unfinished, run


@dataclass(frozen=True, slots=True)
class Pane:
    socket: str
    id: str

    def tmux(self, *words: str, stdin: bytes = b"") -> str | None:
        """The command's output, or None if it failed. Without -u, a plain locale would garble that."""
        try:
            done = run(
                ("tmux", "-u", "-S", self.socket, *words), Deadline(5), stdin=stdin, keep_terminal=True
            )
        except Unfinished:
            return None
        return None if done.code else done.text.rstrip("\n")

    def ask(self, question: str) -> str | None:
        return self.tmux("display-message", "-p", "-t", self.id, question)

    def takes_keys(self) -> bool:
        """A pane that is being scrolled swallows keys, and a synchronised one passes them to others too."""
        return self.ask("#{pane_in_mode}#{pane_synchronized}") == "00"

    def screen(self) -> str:
        """The pane's screen, with its colour codes."""
        return self.tmux("capture-pane", "-p", "-e", "-N", "-t", self.id) or ""

    def paste(self, text: str) -> bool:
        """Bracketed, so that no line break in it is taken for Enter."""
        buffer = ("-b", f"cockpit-{self.id[1:]}")
        pasting = ("paste-buffer", "-p", "-d", *buffer, "-t", self.id)
        return self.tmux("load-buffer", *buffer, "-", ";", *pasting, stdin=text.encode()) is not None


def pane_of(process: Process, own_socket: str = "") -> Pane | None:
    """The registry does not name the server, and every server has a pane %0, so its owner is checked."""
    place: dict[str, str] = {}
    family = {process.pid}
    with contextlib.suppress(psutil.Error, OSError):
        running = psutil.Process(process.pid)
        family.update(parent.pid for parent in running.parents())
        place = running.environ()
    pane = Pane(
        place.get("TMUX", "").partition(",")[0] or own_socket,
        process.tmux.rpartition(".")[2] or place.get("TMUX_PANE", ""),
    )
    owner = pane.ask("#{pane_pid}") if pane.socket and pane.id else None
    return pane if owner and owner.isdigit() and int(owner) in family else None

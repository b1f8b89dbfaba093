"""These actions choose the projects that share one board, and narrow the board to one of them."""

import asyncio
import os
from pathlib import Path

from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import from_home
from cockpit.base.workspace.known import add_workspace, listed_workspaces, remember_board, remove_workspace
from cockpit.core.sessions.projects import other_projects
from cockpit.tui.host import Host
from cockpit.widgets.dialogs import Ask, Checklist, Option, Picker, Tick


class _Projects(Checklist[Path]):
    wants_another = False

    def __init__(self, ticks: list[Tick[Path]]) -> None:
        super().__init__("Which projects share the board?", ticks, "show them")
        self._keys = [("a", "add a folder"), *self._keys]

    def pressed(self, key: str) -> None:
        self.wants_another = key == "a"
        super().pressed("enter" if self.wants_another else key)


def _tick(root: Path, name: str, *, is_shown: bool) -> Tick[Path]:
    return Tick(root, name, from_home(str(root)), ("show", ""), "show" if is_shown else "")


async def _another_folder(app: Host) -> Path | None:
    typed: str | None = ""
    while True:
        question = Ask("Add which folder?", typed or "", "~/clients/shop", replaces=False)
        typed = await app.push_screen_wait(question)
        if not typed:
            return None
        folder = Path(os.path.expanduser(typed.strip("\"'"))).absolute()
        if os.path.isdir(folder):
            return folder.resolve()
        app.report(f"There is no folder {folder}.", ok=False)


async def choose_workspaces(app: Host) -> None:
    if app.demo:
        raise CockpitError("The demo has one workspace. Here you would choose those that share the board.")
    listed = {root: name for name, root in listed_workspaces().items()}
    shown = [*listed, app.root] if app.board.rows else [*listed]
    roots = dict.fromkeys([*shown, *await asyncio.to_thread(other_projects, app.workspace)])
    ticks = {root: _tick(root, listed.get(root, root.name), is_shown=root in shown) for root in roots}
    while True:
        dialog = _Projects(list(ticks.values()))
        if await app.push_screen_wait(dialog) is None:
            return
        if not dialog.wants_another:
            break
        if folder := await _another_folder(app):
            ticks[folder] = _tick(folder, listed.get(folder, folder.name), is_shown=True)
    for root, tick in ticks.items():
        if tick.mode and root not in listed:
            await asyncio.to_thread(add_workspace, root)
        elif not tick.mode and root in listed:
            await asyncio.to_thread(remove_workspace, listed[root])
    await asyncio.to_thread(remember_board, several=True)
    await app.turn_to("sessions")
    app.show_listed_workspaces()


async def choose_only(app: Host) -> None:
    names = [host.name for host in app.hosts if host.name and not host.failure]
    if not names[1:]:
        raise CockpitError("The board has one workspace, so there is nothing to narrow.")
    options = [Option("", "All workspaces"), *(Option(name, name) for name in names)]

    def matching(typed: str) -> list[Option[str]]:
        return [option for option in options if typed.strip().casefold() in option.text.casefold()]

    name = await app.push_screen_wait(Picker("Show which workspace?", "Its name", matching))
    if name is not None:
        app.show_only(name)

"""Parameters that name a session or a file. Each is known by the word that stands for it in the help."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.workspace import open_workspace

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def in_its_workspace(text: str, context: click.Context) -> str:
    """`shop/32` is 32, and makes shop the command's workspace."""
    from cockpit.base.workspace.known import find_workspace

    name, _, rest = text.rpartition("/")
    try:
        root = str(find_workspace(name)[1])
    except CockpitError as error:
        raise click.ClickException(phrases.clean(str(error))) from error
    if context.meta.setdefault("named root", root) != root:
        raise click.UsageError("These belong to different workspaces.")
    return rest


class _SessionNumber(click.types.StringParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return in_its_workspace(value, ctx) if ctx and "/" in value and not ctx.resilient_parsing else value

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from cockpit.core.sessions.folder import read_sessions, session_paths
        from cockpit.core.sessions.reader import read_session

        workspace = open_workspace(ctx.meta.get("root"))
        sessions = read_sessions(workspace)
        if ctx.command.name == "reopen":
            archived = map(read_session, session_paths(workspace, archived=True))
            sessions = [*(session for session in sessions if session.ended), *archived]
        elif not incomplete and ctx.command.name != "archive":
            sessions = [session for session in sessions if not session.ended]
        return [
            CompletionItem(session.id, help=phrases.shorten(phrases.clean(session.name), 50), session=True)
            for session in sessions
            if session.id.startswith(incomplete.lstrip("0").upper())
        ]


class _Place(click.types.StringParamType):
    """A path in which `~` is expanded, since cmd.exe and Windows PowerShell leave that to the program."""

    def __init__(self, kind: str, inner: click.ParamType[Any]) -> None:
        self._kind, self._inner = kind, inner

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self._inner.convert(os.path.expanduser(value), param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        return [CompletionItem(incomplete, type=self._kind)]


def give_type(parameter: click.Parameter) -> None:
    word = (parameter.metavar or parameter.name or "").strip("[].").partition("|")[0].upper()
    if word in ("N", "M") and parameter.type is click.STRING:
        parameter.type = _SessionNumber()
    elif word in ("FILE", "DIR", "FOLDER"):
        parameter.type = _Place("file" if word == "FILE" else "dir", parameter.type)


def completion_variable(program: str) -> str:
    """The variable by which a shell's script asks a program for completions."""
    return f"_{program.replace('-', '_').upper()}_COMPLETE"

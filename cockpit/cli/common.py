"""What every command shares: finding the workspace, printing, and asking."""

import io
import itertools
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

import click

from cockpit.agents.claude.markers import agent_variable
from cockpit.base.files import damage, phrases
from cockpit.base.files.errors import CockpitError, Declined, FileError
from cockpit.base.workspace.boundary import Confinement, own_root
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.cli.parameters import completion_variable, give_type

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", is_flag=True, help="Answer yes to any question.")
session_argument = click.argument("number", metavar="[N]", required=False)
number_argument = click.argument("number", metavar="N")


def root_option() -> click.Option:
    def remember(context: click.Context, _: click.Parameter, value: str | None) -> None:
        if value:
            context.meta["root"] = value

    return click.Option(
        ["--root"], metavar="DIR", expose_value=False, callback=remember, help="The workspace's folder."
    )


def _tell_nul_from_a_terminal() -> None:
    """Windows calls NUL a terminal, so a script or a scheduled job would be asked questions."""
    if sys.platform == "win32" and sys.stdin is sys.__stdin__ and sys.stdin and sys.stdin.isatty():
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        if not ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())):
            sys.stdin = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")


def _give_up(error: Exception) -> NoReturn:
    """End with one line, whatever went wrong. Output that cannot be written must not fail again at exit."""
    if isinstance(error, OSError):
        message = f"{error.filename or 'The output or a file could not be used'}: {error.strerror or error}"
    else:
        message = f"Cockpit did not expect this: {error!r}. Set COCKPIT_TRACEBACK=1 to see where it arose."
    for stream, text in ((sys.stdout, ""), (sys.stderr, f"Error: {phrases.clean(message)}\n")):
        try:
            stream.write(text)
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(1)


def _callers_root() -> str:
    if not agent_variable():
        return ""
    from cockpit.core.sessions.caller import callers_root

    return callers_root()


class Command(click.Command):
    """A command that takes --root wherever it stands, and turns a refusal into a message and exit
    status 1.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(root_option())
        for parameter in self.params:
            give_type(parameter)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        program = kwargs.get("prog_name") or ""
        if os.environ.get(completion_variable(program), "").endswith("_complete"):
            from cockpit.cli.completion import answer

            answer(self, program)
            sys.exit(0)
        _tell_nul_from_a_terminal()
        damage.met.clear()
        try:
            # On Windows click would expand *, ~, $NAME and %NAME% in every argument, a note's text included.
            return super().main(*args, **kwargs, windows_expand_args=False)
        except Exception as error:
            if os.environ.get("COCKPIT_TRACEBACK"):
                raise
            _give_up(error)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An argument such as "- ask about VAT" is the user's text, so the arguments go behind a `--`."""
        if isinstance(self, click.Group):
            return super().parse_args(ctx, args)
        known = {
            name: option
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in (*option.opts, *option.secondary_opts)
        }
        options, arguments, words = list[str](), list[str](), iter(args)
        for word in words:
            name = word.partition("=")[0]
            is_mistyped = not self.ignore_unknown_options and re.fullmatch(r"-[\w-]+", name, re.ASCII)
            if word == "--":
                arguments += words
            elif word in known and not known[word].is_flag:
                values = list(itertools.islice(words, known[word].nargs))
                if len(values) < known[word].nargs:
                    return super().parse_args(ctx, args)
                options += [word, *values]
            elif name in known or is_mistyped:
                options.append(word)
            else:
                arguments.append(word)
        return super().parse_args(ctx, [*options, "--", *arguments] if arguments else options)

    def invoke(self, ctx: click.Context) -> Any:
        if not isinstance(self, click.Group):
            from cockpit.features.usage.tally import count_use

            count_use(ctx.command_path.removeprefix("cockpit "))
        try:
            with Confinement(own_root() if ctx.parent else _callers_root()):
                return super().invoke(ctx)
        except CockpitError as error:
            if isinstance(error, FileError):
                damage.met.pop(error.path, None)
            raise click.ClickException(phrases.clean(str(error))) from error
        finally:
            while damage.met:
                warn(str(FileError(*damage.met.popitem())))


class Group(Command, click.Group):
    command_class = Command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_section(ctx, formatter, "Commands", self.list_commands(ctx))

    def format_section(
        self, ctx: click.Context, formatter: click.HelpFormatter, title: str, names: Iterable[str]
    ) -> None:
        """Each command with its first sentence, whole; click would cut it off."""
        helps = {name: found.help or "" for name in names if (found := self.get_command(ctx, name))}
        with formatter.section(title):
            formatter.write_dl(
                [
                    (name, re.split(r"(?<=\.)\s+(?=[A-Z])", " ".join(text.split()))[0])
                    for name, text in helps.items()
                ]
            )


def command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    return click.command(name, cls=Command)


def use_utf8() -> None:
    """Claude Code and pipes read UTF-8, while Python on Windows would write the local code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def workspace(*, quiet: bool = False) -> Workspace:
    meta = click.get_current_context().meta
    found = open_workspace(meta.get("named root") or meta.get("root"))
    if not quiet:
        for problem in found.problems:
            warn(found.describe(problem))
    return found


def say(text: str) -> None:
    click.echo(phrases.clean(text))


def warn(text: str) -> None:
    click.echo(f"warning: {phrases.clean(text)}", err=True)


def reading_progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and total > 20_000_000:
        text = f"Reading transcripts: {done >> 20} of {total >> 20} MB"
        click.echo(f"\r{text if done < total else ' ' * len(text)}\r", err=True, nl=False)


def report(as_json: bool, data: object, text: str) -> None:
    if as_json:
        click.echo(json.dumps(data, indent=2))
    else:
        say(text)


def table(rows: Sequence[Sequence[object]], right: Sequence[int] = ()) -> str:
    texts = [[phrases.clean(str(cell)) for cell in row] for row in rows]
    widths = [max(map(phrases.cells, column)) for column in zip(*texts, strict=True)]

    def padded(index: int, text: str) -> str:
        gap = " " * (widths[index] - phrases.cells(text))
        return gap + text if index in right else text + gap

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in texts)


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise CockpitError(f"{question} There is no terminal to ask in; pass --yes.")
    if not click.confirm(phrases.clean(question), err=True):
        raise Declined

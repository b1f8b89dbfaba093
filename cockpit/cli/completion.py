"""Tab completion: the script that a shell loads, and the answers that the script asks for."""

import contextlib
import os

import click
from click.shell_completion import BashComplete, CompletionItem, ShellComplete, get_completion_class

from cockpit.base.files.errors import CockpitError
from cockpit.cli.parameters import completion_variable

_PROGRAMS = ("cockpit", "claude-resume")
_LISTING = str(ord("?"))


class _Bash(BashComplete):
    """Bash has no descriptions, so names join the numbers when it lists them and will insert none."""

    source_template = BashComplete.source_template.replace("$(env ", "$(env COMP_TYPE=$COMP_TYPE ")

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        found = super().get_completions(args, incomplete)
        if os.environ.get("COMP_TYPE") == _LISTING and len(found) > 1:
            return [CompletionItem(f"{item.value} ({item.help})") if item.session else item for item in found]
        return found


def _completer(shell: str, cli: click.Command, program: str) -> ShellComplete:
    kind = _Bash if shell == "bash" else get_completion_class(shell)
    if kind is None:
        raise CockpitError(f"This version of click cannot complete in {shell}: pip install --upgrade click")
    return kind(cli, {}, program, completion_variable(program))


def answer(cli: click.Command, program: str) -> None:
    """Print what fits. On any failure nothing does, since a message would land in the line being typed."""
    shell = os.environ[completion_variable(program)].partition("_")[0]
    with contextlib.suppress(Exception):
        # Bytes, so that Windows adds no carriage return for Git Bash to trip over.
        click.echo(_completer(shell, cli, program).complete().encode(errors="replace"))


def script(shell: str, cli: click.Command) -> str:
    scripts = "\n".join(_completer(shell, cli, program).source() for program in _PROGRAMS)
    # click's script for fish would cut a description at its first comma.
    return scripts.replace('string split ","', 'string split --max 1 ","')

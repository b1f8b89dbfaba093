"""Tab completion: the script that a shell loads, and the answers that the script asks for."""

import contextlib
import os

import click
from click.shell_completion import BashComplete, CompletionItem, ShellComplete, get_completion_class

from cockpit.cli.common import command, completion_variable
from cockpit.files.errors import CockpitError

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


@command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands, options and session numbers."""
    scripts = "\n".join(_completer(shell, context.command, program).source() for program in _PROGRAMS)
    # click's script for fish would cut a description at its first comma.
    click.echo(scripts.replace('string split ","', 'string split --max 1 ","').encode(), nl=False)

"""The commands, and `claude-resume`. A command's module is imported only when it runs."""

import importlib

import click

from cockpit.cli.common import Group, use_utf8, workspace
from cockpit.features.registry import FEATURES

_EVERYDAY = ("Look", "Answer", "Work", "Set up")
_OTHERS = (
    "Git",
    "Sessions",
    "Reports",
    "Memory",
    "Models",
    "Settings",
    "Other screens and programs",
    "Called by skills",
)
_PLACES = {
    place.name: place
    for heading in (*_EVERYDAY, *_OTHERS)
    for feature in FEATURES
    for place in feature.commands
    if place.heading == heading
}


class _Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _PLACES:
            return None
        module = importlib.import_module(_PLACES[cmd_name].module)
        found: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return found

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the everyday commands, or all.

        Click's `hidden` would also take the others out of completion.
        """
        everything = ctx.meta.get("help_all")
        for title in (*_EVERYDAY, *_OTHERS) if everything else _EVERYDAY:
            names = [name for name, place in _PLACES.items() if place.heading == title]
            self.format_section(ctx, formatter, title, names)
        if not everything:
            formatter.write_paragraph()
            formatter.write_text("`cockpit --help-all` lists every command.")


def _help_all(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        context.meta["help_all"] = True
        click.echo(context.get_help())
        context.exit()


@click.group(
    "cockpit",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="session-cockpit")
@click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_help_all,
    help="List every command.",
)
@click.option("-A", "--all-workspaces", "everything", is_flag=True, help="Show every listed workspace.")
@click.pass_context
def cockpit(context: click.Context, everything: bool) -> None:
    """Watch, bank and resume numbered Claude Code sessions. With no command, opens the app."""
    context.meta["all"] = everything
    if context.invoked_subcommand is None:
        from cockpit.tui.start import run_app

        is_chosen = everything or "root" in context.meta
        run_app(workspace(quiet=True), everything=everything if is_chosen else None)


def claude_resume() -> None:
    from cockpit.cli.launch import resume

    use_utf8()
    resume(prog_name="claude-resume")

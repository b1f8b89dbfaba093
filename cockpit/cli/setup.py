"""Commands that set things up."""

import json
import sys

import click

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import Confinement
from cockpit.base.workspace.config_file import SETTINGS
from cockpit.base.workspace.private import make_private
from cockpit.base.workspace.root import CONFIG_FILE
from cockpit.base.workspace.workspace import user_config
from cockpit.cli.common import (
    command,
    confirm,
    json_option,
    report,
    say,
    table,
    workspace,
    yes_option,
)
from cockpit.features.setup import install as installing
from cockpit.features.setup.init import init_workspace
from cockpit.features.setup.trusting import accept_all, waiting_for_trust

_user_option = click.option("--user", is_flag=True, help="For all projects, in Claude Code's own folder.")
_dry_option = click.option("--dry-run", is_flag=True, help="Only show the change.")


@command("init")
@click.option("--private", is_flag=True, help="Keep the notes outside the repository.")
@json_option
def init(private: bool, as_json: bool) -> None:
    """Lay out a workspace: folders, a registry, SOUL.md and USER.md."""
    if private:
        make_private(workspace(quiet=True).key)
    found = workspace()
    made = [found.relative(path) for path in init_workspace(found)]
    lines = [f"Made {name}" for name in made] or ["Everything is there already."]
    report(as_json, {"made": made}, "\n".join([*lines, "Next: `cockpit new NAME`, then `cockpit`."]))


def _carry_out(plan: installing.InstallPlan, dry_run: bool, yes: bool, as_json: bool) -> None:
    click.echo(phrases.clean(plan.described), err=as_json, nl=bool(plan.described))
    backup = None
    if plan.changes and not dry_run:
        confirm("Make this change?", yes)
        backup = installing.apply(plan)
    text = "Nothing was changed." if dry_run else "Done."
    if not plan.changes:
        text = "Nothing to change."
    data = {
        "changed": [str(c.path) for c in plan.changes],
        "backup": backup and str(backup),
        "notes": plan.notes,
    }
    report(as_json, data, text + (f" The old settings are in {backup}" if backup else ""))


@command("install")
@_user_option
@click.option("--resume", is_flag=True, help="Add /resume too, which hides Claude Code's own.")
@_dry_option
@yes_option
@json_option
def install(user: bool, resume: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Give threads started by hand the hooks, status line and skills."""
    _carry_out(installing.plan_install(workspace(), user=user, resume=resume), dry_run, yes, as_json)


@command("uninstall")
@_user_option
@_dry_option
@yes_option
@json_option
def uninstall(user: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Take out what install added, and nothing else."""
    _carry_out(installing.plan_uninstall(workspace(), user=user), dry_run, yes, as_json)


@command("trust")
@json_option
def trust(as_json: bool) -> None:
    """Review and accept the workspace's settings that can run commands."""
    found = workspace(quiet=True)
    untrusted = waiting_for_trust(found)
    waiting = {key: value for one in untrusted for key, value in one.shown.items()}
    if as_json or not waiting:
        report(as_json, {"untrusted": waiting}, "Nothing in this workspace waits for your trust.")
        return
    say("This workspace asks for these settings. They can run commands as you:\n")
    for key, value in waiting.items():
        say(f"  {key} = {json.dumps(value)}")
    if not sys.stdin.isatty():
        raise CockpitError("Only you can accept them: run `cockpit trust` in a terminal.")
    confirm("\nAccept them?", False)
    accept_all(found, untrusted)
    say("Accepted, until they change.")


@command("config")
@json_option
def config(as_json: bool) -> None:
    """Show every setting's value, and where settings are read from."""
    found = workspace()
    values = {key: getattr(found.config, setting.name) for key, setting in SETTINGS.items()}
    files = [str(user_config()), str(found.root / CONFIG_FILE)]
    listed = table([[key, json.dumps(value, ensure_ascii=False)] for key, value in values.items()])
    report(as_json, {"files": files, "settings": values}, "\n".join([*files, "", listed]))


@command("demo")
@click.option("--web", is_flag=True, help="Serve it as a web page instead.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="That page's port, instead of a free one."
)
def demo(web: bool, port: int) -> None:
    """Run the app on a generated workspace. It needs no Claude Code."""
    from cockpit.cli.web import need_the_extra, serve
    from cockpit.demo.stage import staged
    from cockpit.tui.start import run_app

    if web:
        need_the_extra()
    with Confinement(""), staged() as found:
        if web:
            serve([found], {}, port=port, demo=True)
        else:
            run_app(found, demo=True)


@command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands, options and session numbers."""
    from cockpit.cli.completion import script

    click.echo(script(shell, context.command).encode(), nl=False)


@command("doctor")
@json_option
def doctor(as_json: bool) -> None:
    """Say what Cockpit found and what to fix. Exits 1 if something is broken."""
    from cockpit.features.setup.doctor import checkup

    checks = checkup(workspace(quiet=True))
    lines = []
    for check in checks:
        lines.append(f"{check.level:<5}{check.kind:<16}{check.message}")
        if check.advice:
            lines.append(f"{'':<21}{check.advice}")
    data = [
        {"level": one.level, "topic": one.kind, "message": one.message, "fix": one.advice} for one in checks
    ]
    report(as_json, {"checks": data}, "\n".join(lines))
    if any(check.level == "fail" for check in checks):
        raise click.exceptions.Exit(1)

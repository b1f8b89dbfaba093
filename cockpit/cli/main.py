"""The commands, and `claude-resume`. A command's module is imported only when it runs."""

import importlib

import click

from cockpit.cli.common import Group, use_utf8, workspace

_MODULES = {
    "reports": ("status", "brief", "board", "fanout", "heartbeat", "doctor"),
    "usage": ("thread", "usage"),
    "bank": ("bank", "bank-diff", "catch-up", "wrap-up", "commit"),
    "launch": ("resume", "launch", "cycle", "restore"),
    "lifecycle": ("new", "adopt", "rename", "end", "reopen", "archive"),
    "triage": ("triage", "export", "inbox"),
    "supervise": ("supervise", "route", "absorb", "allow"),
    "memory": ("memory",),
    "recall": ("recall", "mcp"),
    "ask": ("ask", "ledger"),
    "review": ("review",),
    "bank_full": ("bank-full",),
    "jobs": ("jobs",),
    "calibration": ("calibration",),
    "tool_map": ("tool-map",),
    "timeline": ("timeline", "retro"),
    "checkpoints": ("checkpoint",),
    "learnings": ("learnings",),
    "health": ("health",),
    "setup": ("init", "install", "uninstall", "trust", "config", "demo", "completion"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
# A command's function has the command's name, with `_` for `-`, unless it is listed here.
_FUNCTIONS = {"board": "pocket"}


class _Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        module = importlib.import_module(f"cockpit.cli.{_HOMES[cmd_name]}")
        found: click.Command = getattr(module, _FUNCTIONS.get(cmd_name, cmd_name.replace("-", "_")))
        return found


@click.group(
    "cockpit",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="session-cockpit")
@click.pass_context
def cockpit(context: click.Context) -> None:
    """Watch, bank and resume numbered Claude Code sessions. With no command, opens the app."""
    if context.invoked_subcommand is None:
        from cockpit.tui.start import run_app

        run_app(workspace(quiet=True))


def claude_resume() -> None:
    from cockpit.cli.launch import resume

    use_utf8()
    resume(prog_name="claude-resume")

"""The commands, and `claude-resume`. A command's module is imported only when it runs."""

import importlib

import click

from cockpit.cli.common import Group, use_utf8, workspace

# Each command under its heading in the help, with the module that has its function.
_EVERYDAY = {
    "Look": {
        "status": "reports",
        "brief": "reports",
        "triage": "triage",
        "recall": "recall",
    },
    "Answer": dict.fromkeys(("requests", "answer", "reply"), "requests"),
    "Work": {"new": "lifecycle", **dict.fromkeys(("resume", "launch", "cycle"), "launch")},
    "Set up": dict.fromkeys(("demo", "install", "doctor"), "setup"),
}
_OTHERS = {
    "Git": {"diff": "changes"},
    "Sessions": {
        "restore": "launch",
        **dict.fromkeys(("adopt", "rename", "end", "reopen", "archive"), "lifecycle"),
        **dict.fromkeys(("absorb", "route", "allow", "cap", "supervise"), "supervise"),
    },
    "Reports": {
        **{name: name for name in ("timeline", "retro", "health", "audit")},
        "usage": "usage",
        "fanout": "usage",
        "thread": "threads",
        "ledger": "ask",
        "board": "reports",
    },
    "Memory": {
        **{name: name for name in ("memory", "calibration", "learnings")},
        "forget": "threads",
        "checkpoint": "checkpoints",
        "tool-map": "tool_map",
    },
    "Models": {name: name for name in ("ask", "review", "evals", "jobs")},
    "Settings": {
        "workspaces": "workspaces",
        **dict.fromkeys(("init", "config", "trust", "uninstall", "completion"), "setup"),
    },
    "Other screens and programs": {
        "web": "web",
        **dict.fromkeys(("export", "inbox", "mcp"), "other_programs"),
    },
    "Called by skills": {
        **dict.fromkeys(("bank", "bank-diff", "catch-up", "wrap-up", "commit", "heartbeat"), "bank"),
        "bank-full": "bank_full",
    },
}
_HOMES = {name: module for group in (_EVERYDAY | _OTHERS).values() for name, module in group.items()}


class _Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        module = importlib.import_module(f"cockpit.cli.{_HOMES[cmd_name]}")
        found: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return found

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Not click's `hidden`, which would also take the other commands out of completion."""
        everything = ctx.meta.get("help_all")
        for title, names in (_EVERYDAY | _OTHERS if everything else _EVERYDAY).items():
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

        run_app(workspace(quiet=True), everything=everything)


def claude_resume() -> None:
    from cockpit.cli.launch import resume

    use_utf8()
    resume(prog_name="claude-resume")

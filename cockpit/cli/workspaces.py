"""The list of workspaces, and reports on all of them at once."""

import os
from collections.abc import Callable
from typing import Any

import click

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import insist_on_own
from cockpit.base.workspace.known import add_workspace, listed_workspaces, remove_workspace
from cockpit.base.workspace.stays import take_over
from cockpit.base.workspace.workspace import Workspace, open_workspace
from cockpit.cli.common import Group, json_option, report, table, warn, workspace, yes_option

Report = tuple[dict[str, Any], str]


def all_workspaces_option(function: Callable[..., Any]) -> Callable[..., Any]:
    def remember(context: click.Context, _: click.Parameter, wanted: bool) -> None:
        context.meta["all"] = wanted or context.meta.get("all", False)

    text = "Cover every workspace of `cockpit workspaces list`."
    return click.option(
        "-A", "--all-workspaces", is_flag=True, expose_value=False, callback=remember, help=text
    )(function)


def wants_all() -> bool:
    if wanted := bool(click.get_current_context().meta.get("all")):
        insist_on_own()
    return wanted


def for_each(make: Callable[[Workspace], Report], *, quiet: bool = False) -> Report:
    """This workspace's report, or with -A all of theirs in one, whose records each name their workspace."""
    if not wants_all():
        return make(workspace(quiet=quiet))
    here = None if (listed := listed_workspaces()) else workspace(quiet=True).root
    if named := click.get_current_context().meta.get("named root"):
        listed = {name: root for name, root in listed.items() if str(root) == named}
    merged: dict[str, Any] = {}
    texts, faults = [], []
    for name, root in ({here.name: here} if here else listed).items():
        try:
            found = open_workspace(root, name)
            if not quiet:
                for problem in found.problems:
                    warn(f"{name}: {found.describe(problem)}")
            data, text = make(found)
        except (CockpitError, OSError) as error:
            faults.append({"workspace": name, "path": str(root), "line": None, "message": str(error)})
            data, text = {}, f"✗ {error}"
        texts.append(f"{name}\n{'=' * len(name)}\n{text}")
        for key, value in data.items():
            if isinstance(value, list):
                merged.setdefault(key, []).extend({"workspace": name} | record for record in value)
            else:
                merged.setdefault(key, value)
    return merged | {"problems": merged.get("problems", []) + faults}, "\n\n".join(texts)


@click.group("workspaces", cls=Group, invoke_without_command=True)
@json_option
@click.pass_context
def workspaces(context: click.Context, as_json: bool) -> None:
    """List the workspaces that `cockpit -A` shows, or change that list."""
    if not context.invoked_subcommand:
        context.invoke(listing, as_json=as_json)


@workspaces.command("list")
@json_option
def listing(as_json: bool) -> None:
    """List them, and the other projects in which Cockpit sees threads."""
    from cockpit.core.sessions.projects import other_projects

    listed, seen = listed_workspaces(), other_projects(workspace(quiet=True))
    rows = [[name, root, "" if root.is_dir() else "missing"] for name, root in listed.items()]
    lines = [table(rows) if rows else "No workspace is listed. Add one with `cockpit workspaces add PATH`."]
    lines += ["", "These have threads too:", *(f"  {root}" for root in seen)] if seen else []
    data = [{"name": name, "path": str(root), "missing": bool(missing)} for name, root, missing in rows]
    report(as_json, {"workspaces": data, "others": list(map(str, seen))}, "\n".join(lines))


@workspaces.command("add")
@click.argument("folder", metavar="DIR")
@click.option("--name", default="", help="Its short name, as in shop/32. By default, its folder's.")
@json_option
def add(folder: str, name: str, as_json: bool) -> None:
    """Put a workspace on the list."""
    name, root = add_workspace(folder, name)
    report(as_json, {"name": name, "path": str(root)}, f"Added {name}: {root}")


@workspaces.command("remove")
@click.argument("which", metavar="NAME|DIR")
@json_option
def remove(which: str, as_json: bool) -> None:
    """Take a workspace off the list. None of its files is touched."""
    name, root = remove_workspace(which)
    report(as_json, {"name": name, "path": str(root)}, f"Took {name} off the list.")


@workspaces.command("claim")
@click.argument("former", metavar="DIR")
@json_option
def claim(former: str, as_json: bool) -> None:
    """Give this fresh clone the private notes, threads and hours of a deleted one that was at DIR."""
    insist_on_own()
    root = workspace(quiet=True).root
    take_over(str(root), os.path.realpath(former))
    report(as_json, {"path": str(root), "former": former}, f"{root} now has what {former} had.")


@workspaces.command("gather")
@click.option("--dismiss", is_flag=True, help="Leave it where it is, and stop offering it.")
@yes_option
@json_option
def gather(dismiss: bool, yes: bool, as_json: bool) -> None:
    """Bring over the bank entries and the state that were left in this repository's worktrees."""
    from cockpit.cli.prompter import TerminalPrompter
    from cockpit.core.actions import gather as gathering
    from cockpit.core.sessions.survey import Survey

    prompter = TerminalPrompter(yes, as_json)
    done = prompter.run(gathering.gather(Survey(workspace()), prompter, dismiss=dismiss))
    if as_json:
        report(True, {"done": done, "notes": prompter.said}, "")

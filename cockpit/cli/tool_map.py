"""This command lists the tools that are set up, and their drift from the tool map."""

import time

import click

from cockpit.base.files import phrases
from cockpit.base.files.dates import iso, short
from cockpit.cli.common import command, json_option, report, table, warn, workspace
from cockpit.core.actions.findings import undismissed
from cockpit.features.memory.places import shown
from cockpit.features.memory.tool_map import ToolMap


@command("tool-map")
@click.option("--check", is_flag=True, help="Exit 1 if the map and the set-up differ.")
@json_option
def tool_map(check: bool, as_json: bool) -> None:
    """List MCP servers, skills, commands and hooks with their use, and report drift from the tool map."""
    found = workspace()
    tools = ToolMap(found)
    rows: list[list[object]] = [["Kind", "Name", "Uses", "Last", "Set up in"]]
    listed = []
    for one in tools.tools:
        tool, last = one.tool, short(one.last_used) if one.last_used else ""
        name, uses = (
            f"{tool.name} ({tool.event})" if tool.event else tool.name,
            "?" if one.uses is None else one.uses,
        )
        rows.append([tool.kind, name, uses, last, shown(found, tool.path) if tool.path else ""])
        where = {"path": tool.path and found.relative(tool.path), "event": tool.event or None}
        listed.append(
            {"kind": tool.kind, "name": tool.name, **where, "uses": one.uses, "last_used": iso(one.last_used)}
        )
    lines = [
        table(rows, right=(2,)) if listed else "No MCP servers, skills, commands or hooks are set up.",
        "",
    ]
    findings = []
    drifts = undismissed(found, tools.findings, time.time())
    for drift in drifts:
        place = f"{shown(found, drift.path)}{f':{drift.line}' if drift.line else ''}: " if drift.path else ""
        lines.append(f"{place}{drift.message} [{drift.kind}] {drift.id}")
        source = {"path": drift.path and found.relative(drift.path), "line": drift.line}
        findings.append(
            {"id": drift.id, "kind": drift.kind, "name": drift.subject, **source, "message": drift.message}
        )
    if not tools.path:
        lines.append(f"There is no {found.config.tool_map} to compare with.")
    lines.append(f"Use is counted in {phrases.count(tools.threads, 'thread')}.")
    data = {"map": tools.path and found.relative(tools.path), "threads": tools.threads}
    report(as_json, {**data, "tools": listed, "findings": findings}, "\n".join(lines))
    for problem in tools.problems:
        warn(found.describe(problem))
    if check and (tools.problems or any(drift.kind != "unused" for drift in drifts)):
        raise click.exceptions.Exit(1)

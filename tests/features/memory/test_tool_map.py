import json
import shutil

from support.project import ago

MAP = """# Tools
## MCP servers
| Server | For |
| --- | --- |
| `orders` | Stock |
| **mailer** | Drafts |
| old | removed in May |
## Slash commands
- `/ops:deploy [env]` — ships
- /gone — nothing
- Use these with care.
## Hooks
- `log.py`
"""


def set_up(project):
    project.write(".mcp.json", json.dumps({"mcpServers": {"orders": {"env": {"KEY": "hush"}}, "off": {}}}))
    state = {
        "mcpServers": {"web.search": {}},
        "projects": {project.root.as_posix(): {"mcpServers": {"idle": {}}}},
    }
    project.write(project.claude / ".claude.json", json.dumps(state))
    hooks = {event: [{"hooks": [{"command": "KEY=hush python log.py"}]}] for event in ("Stop", "PreToolUse")}
    settings = {"hooks": hooks, "disabledMcpjsonServers": ["off"], "enabledPlugins": {"kit@shop": True}}
    project.write(".claude/settings.json", json.dumps(settings))
    project.write(".claude/commands/ops/deploy.md", "Ship.")
    plugin = project.write("../kit/skills/audit/SKILL.md", "Audit.").parents[2]
    installed = {"plugins": {"kit@shop": [{"installPath": str(plugin)}]}}
    project.write(project.claude / "plugins/installed_plugins.json", json.dumps(installed))
    thread = project.thread(30_000)
    for tool in ("mcp__orders__list", "mcp__orders__get", "mcp__web_search__find"):
        thread.call(ago(5), tool, {})
    thread.call(ago(4), "Skill", {"skill": "kit:audit"})
    thread.prompt(ago(3), "<command-name>/ops:deploy</command-name>")
    thread.row(
        "system", ago(2), subtype="stop_hook_summary", hookInfos=[{"command": "KEY=hush python log.py"}]
    )
    shutil.copy(thread.path, project.thread().path)


def test_tools_are_listed_with_their_use_and_without_their_secrets(project):
    set_up(project)
    result = project.json("tool-map")
    assert {(tool["kind"], tool["name"], tool["event"]): tool["uses"] for tool in result["tools"]} == {
        ("server", "orders", None): 2,
        ("server", "web.search", None): 1,
        ("server", "idle", None): 0,
        ("skill", "kit:audit", None): 1,
        ("command", "ops:deploy", None): 1,
        ("hook", "log.py", "Stop"): 1,
        ("hook", "log.py", "PreToolUse"): None,
    }
    assert [(f["kind"], f["name"]) for f in result["findings"]] == [("unused", "idle")]
    assert "hush" not in json.dumps(result) + project.run("tool-map", "--check").stdout


def test_drift_from_the_map_runs_both_ways(project):
    set_up(project)
    project.write("reference/tool-map.md", MAP)
    project.run("install", "--yes")
    found = project.json("tool-map", "--check", code=1)["findings"]
    assert [(f["kind"], f["name"], f["line"]) for f in found] == [
        ("unlisted", "idle", None),
        ("unlisted", "web.search", None),
        ("unlisted", "kit:audit", None),
        ("gone", "mailer", 6),
        ("gone", "gone", 10),
        ("unused", "idle", None),
    ]


def test_a_broken_server_list_is_named(project):
    project.write(".mcp.json", "{")
    assert ".mcp.json: it is not valid JSON" in project.run("tool-map").stderr

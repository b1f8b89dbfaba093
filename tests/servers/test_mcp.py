import json
import os
import sys

import pytest

from support.memory import fact
from support.project import ago

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")


async def test_a_client_reads_everything_and_changes_nothing(project):
    project.session(banks=[(ago(5), "Bids capped.")])
    project.write("memory/project_a.md", fact("The kiln is hot 🔥"))
    before = {path: path.read_bytes() for path in project.root.rglob("*.*")}
    server = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-m", "cockpit", "mcp", "--root", str(project.root)],
        env=dict(os.environ),
    )
    async with mcp.Client(server) as client:

        async def call(name, fails=False, **given):
            result = await client.call_tool(name, given)
            assert result.is_error == fails
            return result.content[0].text

        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {"sessions", "session", "pending", "recall", "brief"}
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert json.loads(await call("sessions"))["sessions"][0]["id"] == "32"
        assert "Switch on the UK ad group" in await call("session", number=32)
        assert json.loads(await call("pending", session="032"))["items"][0]["title"] == "Rotate the key"
        assert "Bids capped." in await call("brief")
        assert "> The kiln is hot 🔥" in await call("recall", query='kiln" OR')
        assert "There is no session 9" in await call("session", True, number="9")
        assert before == {path: path.read_bytes() for path in project.root.rglob("*.*")}
        project.write("memory/project_b.md", fact("Glaze recipes"))
        assert "project_b.md" in await call("recall", query="glaze")
    assert not (project.workspace.state / "brief.json").exists()


def test_a_long_list_comes_in_pages_that_claude_code_accepts(project):
    from cockpit.servers.mcp_server import _Tools

    project.session(pending="".join(f"- [ ] Chore {n} of the shop\n" for n in range(900)))
    tools, titles, offset = _Tools(project.workspace), [], 0
    while offset is not None:
        text = tools.pending(offset=offset)
        assert len(text) < 55_000
        titles += [item["title"] for item in json.loads(text)["items"]]
        offset = json.loads(text).get("next_offset")
    assert (len(titles), len(set(titles))) == (900, 900)

"""The memory tools against what the real `claude` loads, calls and runs."""

import json
import re
import subprocess

import pytest

from cockpit.agents.claude.skills import plugin_folder
from cockpit.features.memory.places import auto_memory
from support.memory import fact, findings, own
from support.mock_api import say, use

INSTRUCTIONS = """\
@a1.md
See @dot.md. And (@paren.md), **@bold.md**, `@code.md` and @frag.md#part

```
@fence.md
```
<!-- @comment.md -->

    @indent.md

- @sp\\ ace.md @README @data.json @image.png @../outside.md @AGENTS-not.md @.claude/rules/both.md
"""
HEADERS = (
    *('applyTo: "*.py"', 'paths: "**"', 'paths:\n  - "**/*"', "paths: []", "paths:", 'Paths: "*.py"'),
    *("paths: **/*.py", "paths:\n  - **/*.py", 'description: a: b\npaths: "*.py"', "paths:\n  - src/**"),
)


def claude(lab, *arguments):
    done = subprocess.run(
        [lab.project.home / "bin/claude", *map(str, arguments)],
        env=lab.env,
        cwd=lab.project.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("case", ["claude", "approved", "agents", "memory off"])
def test_the_always_on_list_is_exactly_what_reaches_the_request(project, lab, case):
    user, memory = project.claude, auto_memory(project.workspace)
    plain = (
        "dot paren bold code frag fence comment indent a6 from-scoped ../outside ../AGENTS AGENTS sub/CLAUDE"
    )
    texts = {
        f"{name}.md": "" for name in (*plain.split(), "sp ace", "memory/MEMORY", "memory/pitfalls_general")
    }
    texts |= {f"a{hop}.md": f"@a{hop + 1}.md" for hop in range(1, 6)}
    texts |= {f".claude/rules/{n}.md": f"---\n{header}\n---" for n, header in enumerate(HEADERS)}
    texts |= {f".claude/rules/{name}": "" for name in ("deep/a.md", "b.txt", "excluded.md", "both.md")}
    texts |= {
        ".claude/rules/s.md": "---\npaths: a/*\n---\n@../../from-scoped.md",
        "README": "",
        "data.json": "",
    }
    texts |= {
        "image.png": "",
        user / "CLAUDE.md": "@~/mine.md",
        project.home / "mine.md": "",
        user / "rules/u.md": "",
    }
    texts |= {memory / "MEMORY.md": "@project_a.md", memory / "project_a.md": ""}
    if case != "agents":
        texts |= {
            "CLAUDE.md": INSTRUCTIONS,
            "CLAUDE.local.md": "",
            ".claude/CLAUDE.md": "",
            "../CLAUDE.md": "",
        }
    marks = {
        project.write(name, f"{text}\n\nMARK{n}X\n").resolve(): f"MARK{n}X"
        for n, (name, text) in enumerate(texts.items())
    }
    settings = {"claudeMdExcludes": ["**/excluded.md"], "autoMemoryEnabled": case != "memory off"}
    project.write(".claude/settings.json", json.dumps(settings))
    state = json.loads((user / ".claude.json").read_text())
    state["projects"][str(project.root)]["hasClaudeMdExternalIncludesApproved"] = case == "approved"
    project.write(user / ".claude.json", json.dumps(state))

    listed = {project.root / file["path"] for file in project.json("memory", "budget")["files"]}
    claude(lab, "-p", "Hello")
    request = json.dumps(next(r for r in lab.api.requests if r.get("tools")))
    assert listed == {path for path, mark in marks.items() if mark in request}
    assert 10 < len(listed) < len(marks) - 10


@pytest.mark.parametrize("width", [10, 400])
def test_the_index_is_cut_where_lint_says(project, lab, width):
    top = "---\nname: index\n---\n<!-- not\nsent -->\n\n"
    own(project, "MEMORY.md", top + "".join(f"- L{n}X {'é' * width}\n" for n in range(7, 260)))
    ((_, _, line),) = findings(project)
    claude(lab, "-p", "Hello")
    sent = lab.api.conversations()[-1].partition("WARNING: MEMORY.md")[0]
    assert re.findall(r"- L(\d+)X", sent)[-1] == str(line - 1)


def test_claude_calls_the_mcp_server_and_the_tool_map_counts_it(project, lab):
    pytest.importorskip("mcp", reason="the mcp extra is not installed")
    project.session()
    project.write("memory/project_a.md", fact("The kiln fuse is 13 amps"))
    claude(lab, "mcp", "add", "cockpit", "--", "cockpit", "mcp", "--root", project.root)
    lab.api.scenes["Look it up"] = lambda _: [
        use("mcp__cockpit__recall", query="fuse"),
        use("mcp__cockpit__sessions"),
        say("Found."),
    ]
    claude(lab, "-p", "Look it up", "--allowedTools", "mcp__cockpit")
    assert "> The kiln fuse is 13 amps" in lab.api.conversations()[-1]
    assert '"name": "Targeting"' in lab.api.conversations()[-1]
    assert [(tool["name"], tool["uses"]) for tool in project.json("tool-map")["tools"]] == [("cockpit", 2)]


@pytest.mark.parametrize("skill", ["wrap", "wrap-up"])
def test_the_sweep_stores_a_learning_and_the_recall_skill_finds_it(project, lab, skill):
    def sweep(text):
        draft = re.findall(r"Draft file: (.+)", text)[-1]
        return [
            use("Write", file_path=draft, content="# Kiln fuse\nIt's 13 amps; `echo $HOME` stays text."),
            use("Bash", command=f'cockpit memory add project --file "{draft}"'),
            say("Stored."),
        ]

    project.session()
    lab.api.scenes["Sweep this conversation"] = sweep
    lab.api.scenes["Look for:"] = lambda _: [use("Bash", command="cockpit recall 'fuse'"), say("Found.")]
    options = ("--plugin-dir", plugin_folder(project.workspace), "--permission-mode", "manual")
    claude(lab, "-p", f"/cockpit:{skill} 32", *options)
    assert "(project_kiln_fuse.md)" in (auto_memory(project.workspace) / "MEMORY.md").read_text()
    claude(lab, "-p", "/cockpit:recall what's the fuse?", *options)
    assert re.search(r"1\. Kiln fuse \(fact.*\n> It's 13 amps", lab.api.conversations()[-1])

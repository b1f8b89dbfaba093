import re

import pytest

from support.memory import fact, findings, lay_out, own
from support.shared import needs_data


def test_a_sound_memory_and_an_absent_one_have_no_findings(project):
    assert findings(project, 0) == []
    project.write(
        "CLAUDE.md", "Ask @alice about @types/node, or a@b.md. `@gone.md`\n```\n@gone.md [[x]]\n```\n"
    )
    own(project, "MEMORY.md", "- [A](project_a.md) → project_b.md\n<!-- [old](gone.md) -->\n")
    own(project, "project_a.md", fact("A", "[[the-name]] [[Project B#top|b]] `[[ -f x ]]` m[0](x) [[1, 2]]"))
    own(project, "project_b.md", fact("Rule one: never", "[web](https://x.test/a.md) [t](#top)", "the_name"))
    assert findings(project, 0) == []


def test_imports(project):
    project.write("CLAUDE.md", "# Shop\n\nRead\nthe @missing.md, and @a1.md and @loop.md\n\n@../out.md\n")
    project.write("../out.md", "Outside.")
    project.write("loop.md", "\n@CLAUDE.md")
    for hop in range(1, 6):
        project.write(f"a{hop}.md", f"@a{hop + 1}.md")
    assert findings(project) == [
        ("broken-import", "CLAUDE.md", 4),
        ("import-cycle", "loop.md", 2),
        ("import-depth", "a4.md", 1),
        ("skipped-import", "CLAUDE.md", 6),
    ]


@pytest.mark.parametrize("folder", ["memory", ".claude/memory"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_links_headers_and_the_index(project, folder, encoding):
    notes = {
        "MEMORY.md": "- [A](project_a.md)\n- [Gone](gone.md)\n- Café → also_gone.md\n- [B](bad.md)\n",
        "project_a.md": fact("A", "See [[nobody]]."),
        "project_stray.md": fact("Stray", kind="projekt"),
        "bad.md": "---\nname: bad\n\n## Text\n",
    }
    for name, text in notes.items():
        project.write(f"{folder}/{name}", text.replace("\n", "\r\n").encode(encoding))
    project.session()
    assert findings(project) == [
        ("bad-header", "bad.md", 1),
        ("dead-pointer", "MEMORY.md", 2),
        ("dead-pointer", "MEMORY.md", 3),
        ("dead-wikilink", "project_a.md", 7),
        ("thin-header", "project_stray.md", 3),
        ("unindexed", "project_stray.md", 1),
    ]


@pytest.mark.parametrize(
    "header",
    ['applyTo: "*.py"', "globs: '*.py'", "Paths: a/*", "paths: []", 'paths: "**"', "paths:\n  - **/*.py"],
)
def test_a_rule_that_only_looks_scoped(project, header):
    project.write(".claude/rules/a.md", f"---\n{header}\n---\nBe brief.\n")
    project.write(".claude/rules/b.md", "---\npaths: src/**/*.{ts,tsx}\n---\nBe brief.\n")
    assert findings(project, 0) == [("unscoped-rule", "a.md", 2)]


def test_pitfalls_need_their_why_and_how(project):
    entries = (
        "# P\n\n## Git\n\n- ⚠ One\n  Why: a. How to apply: b.\n- ⚠ Two\n  **Why:** a\n\n## ⚠ Three\nText.\n"
    )
    project.write("memory/pitfalls_general.md", entries)
    project.write("memory/pitfalls_general_detail.md", "## The story\nIt was late.\n")
    project.write("memory/pitfalls_shell.md", "## One\n### Why\na\n### How to apply\nb\n## Two\n**Fix:** b\n")
    found = project.json("memory", "lint")["findings"]
    assert [(f["line"], f["message"]) for f in found] == [
        (7, "“Two” has no How to apply"),
        (10, "“Three” has no Why and no How to apply"),
        (6, "“Two” has no Why"),
    ]


@pytest.mark.parametrize(
    ("text", "line"), [("- fact\n" * 201, 201), (("x" * 999 + "\n") * 30, 26)], ids=["long", "wide"]
)
def test_the_part_of_the_index_that_never_loads(project, text, line):
    own(project, "MEMORY.md", text)
    assert findings(project) == [("index-overflow", "MEMORY.md", line)]


def test_a_vault_is_found_and_may_link_ahead(project):
    project.write("docs/notes/.obsidian/app.json", "{}")
    project.write("docs/notes/a.md", "![[pic.png]] [[deep/B]] [[Bee]] [b](B.md)\n[[Later]]")
    project.write("docs/notes/deep/B.md", "---\naliases: [Bee]\n---\n")
    project.write("docs/notes/pic.png", b"\0")
    assert findings(project, 0) == [("unwritten-page", "a.md", 2)]


def test_an_unreadable_file_is_named_and_the_rest_is_checked(project):
    project.write("memory/a.md", b"ab\0cdefghijklmnop")
    project.write("memory/b.md", "[[c\x1b[2J]] [[d]]")
    output = project.run("memory", "lint", code=1).stdout
    assert "memory/a.md:1: error: it holds NUL bytes" in output
    assert "memory/b.md:1: error: [[d]]" in output


SAMPLES = {
    "stockerly": 10,
    "dragontag": 7,
    "core-memory-kit": 2,
    "claude-code-plugins": 48,
    "ai-agents": 1,
    **dict.fromkeys(
        ("ActorForth", "GherkinExecutorUniversal", "blog", "cairn", "claude-code-best-practice"), 0
    ),
}


@needs_data
@pytest.mark.parametrize("sample", SAMPLES)
def test_on_real_files_each_finding_is_true_and_no_dead_link_is_missed(project, sample):
    lay_out(project, sample)
    found = project.json("memory", "lint", code=int(SAMPLES[sample] > 0))["findings"]
    assert len(found) == SAMPLES[sample]
    texts = {path: path.read_text("utf-8-sig") for path in project.root.rglob("*.md")}
    known = {path.stem for path in texts} | {
        n for t in texts.values() for n in re.findall("^name: (.*)", t, re.M)
    }
    known = {name.replace("_", "-") for name in known}
    known |= {re.sub("^(?:user|feedback|project|reference)-", "", name) for name in known}
    reported = {(project.root / f["path"], f["line"], f["message"].split()[0]) for f in found}
    for finding in found:
        path, target = project.root / finding["path"], finding["message"].split()[0]
        if finding["kind"] == "unindexed":
            assert path.stem not in texts[path.with_name("MEMORY.md")]
        else:
            assert target in texts[path].split("\n")[finding["line"] - 1]
            assert target.strip("@[]").rpartition("/")[2].removesuffix(".md").replace("_", "-") not in known
    for path, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            wiki = [
                f"[[{n}]]" for n in re.findall(r"\[\[([\w-]+)\]\]", line) if n.replace("_", "-") not in known
            ]
            files = [n for n in re.findall(r"\]\(([\w./-]+)\)", line) if not (path.parent / n).exists()]
            assert {(path, number, name) for name in wiki + files} <= reported


def test_a_wikilink_may_have_a_remark_right_after_it(project):
    project.write("memory/MEMORY.md", "- [A](a.md)\n")
    project.write(
        "memory/a.md", "[[a]](周五) [[a]](optional) [[1]](https://example.com)\n[[gone]](ask first)"
    )
    assert findings(project) == [("dead-wikilink", "a.md", 2)]


def test_a_link_without_the_notes_kind_is_good_and_an_arrow_in_prose_is_no_pointer(project):
    project.write("memory/project_brand_book.md", "The brand.\n")
    text = "See [[brand-book]] (the brand → docs/colours.md §1 and more).\nDetails → docs/gone.md\n"
    project.write("memory/feedback_logo.md", text)
    found = project.json("memory", "lint", code=1)["findings"]
    assert [(one["kind"], one["line"]) for one in found if one["level"] == "error"] == [("dead-pointer", 2)]


def test_prose_is_no_dead_pointer_and_an_escaped_link_is_good(project):
    project.write("memory/q&a_old.md", "Answers.")
    lines = [
        "Renamed a.md -> b.md last week.",
        "Flow: draft → NOTES.md → release",
        "In R it is rows[[1]].",
        "[one](q&amp;a\\_old.md)",
        "Prices → gone.md",
    ]
    project.write("memory/notes.md", "\n".join(lines))
    assert findings(project) == [("dead-pointer", "notes.md", 5)]

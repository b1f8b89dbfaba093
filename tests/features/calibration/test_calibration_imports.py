"""CLAUDE.md, JSON exports and Cairn's databases."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from cockpit.features.calibration.claude_md import preferences
from support.calibration import add, ids_in, judged, profile, told

NOTES = """\
# Always read this first

The server is never restarted by hand, and the tests
always run in a container.

- I prefer small commits.
* **Never** push to main.
1. *Always* run the linter, even when the change
   only touches comments.
> Don’t add emoji.
- __Do not__ rename `user_id`.
- Stop.
- Stopwatch times are in UTC.
- Always-on services live in ops/.

```sh
Never run this line
```
<!--
Always ignore this comment
-->
Our convention is tabs, café style.
User prefers short answers.

**IMPORTANT:** Never touch `src/**/*.ts`.

Never do any of these:
- force-push
- Stop the server.

**Always Loaded (Core):**
- the index

Ask first when:
- User wants a refund

## Bad examples
- Always retry forever.

## More
~~~
Never mind this unclosed fence
"""
FOUND = [
    (6, "I prefer small commits."),
    (7, "Never push to main."),
    (8, "Always run the linter, even when the change only touches comments."),
    (10, "Don’t add emoji."),
    (11, "Do not rename `user_id`."),
    (22, "Our convention is tabs, café style."),
    (23, "User prefers short answers."),
    (25, "Never touch `src/**/*.ts`."),
    (27, "Never do any of these: force-push; Stop the server."),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_preferences_are_found_through_bold_and_not_in_fences(project, encoding, end):
    assert preferences(project.write("CLAUDE.md", NOTES.replace("\n", end).encode(encoding))) == FOUND


def test_importing_again_adds_only_new_lines_and_respects_what_the_user_did(project):
    path = project.write("CLAUDE.md", "- Never push to main.\n- Always use tabs.\n- I like haiku a lot.\n")
    assert len(project.json("calibration", "import-claude-md", "--dry-run")["rows"]) == 3 and not profile(
        project
    )
    project.run("calibration", "import-claude-md")
    assert {(r["source"], r["confidence"], r["pinned"]) for r in profile(project)} == {
        ("explicit", 0.9, True)
    }
    project.run("calibration", "delete", 2)
    project.run("calibration", "edit", 3, "--content", "Write haiku.")
    path.write_text(f"Do not guess at dates.\n\n{path.read_text()}")
    done = project.json("calibration", "import-claude-md", path)
    assert ([row["content"] for row in done["rows"]], done["known"]) == (["Do not guess at dates."], 3)
    assert "gone.md" in project.run("calibration", "import-claude-md", "gone.md", code=1).output


def test_a_repositorys_rows_apply_only_there(project):
    (project.claude / "CLAUDE.md").write_text("I prefer short answers.")
    project.write(".claude/CLAUDE.md", "Never push to main.\n\nI prefer short answers.")
    other = project.root.with_name("other")
    other.mkdir()
    (other / "CLAUDE.md").write_text("Always use spaces.")
    project.run("calibration", "import-claude-md")
    project.run("calibration", "import-claude-md", other / "CLAUDE.md")
    assert sorted(ids_in(told(project, project.thread()))) == [1, 2]
    assert sorted(ids_in(told(project, project.thread(), cwd=str(other)))) == [1, 3]


def test_a_nested_repository_or_a_plugin_speaks_only_for_its_own_folder(project):
    project.session()
    project.write("b/x", "")
    plugin = project.write(project.claude / "plugins/x/CLAUDE.md", "Always praise this plugin.")
    project.run("calibration", "import-claude-md", project.write("a/CLAUDE.md", "Always use tabs."), plugin)
    assert [ids_in(told(project, project.thread(), cwd=str(project.root / name))) for name in "ab"] == [
        [1],
        [],
    ]


def test_a_row_goes_and_comes_with_its_line_and_an_import_is_undone_whole(project):
    add(project, "Be brief.")
    for text in ("Always use tabs.", "Always use spaces.", "Always use tabs."):
        project.run("calibration", "import-claude-md", project.write("CLAUDE.md", f"{text}\n\nNever guess."))
        assert sorted(row["content"] for row in profile(project)) == [text, "Be brief.", "Never guess."]
    for _ in range(3):
        project.run("calibration", "undo")
    assert [row["content"] for row in profile(project)] == ["Be brief."]
    assert len(project.json("calibration", "import-claude-md")["rows"]) == 2


def test_an_export_restores_everything_and_imports_once(project):
    thread = project.thread()
    judged(add(project, "Be brief, 日本.", "--when", "write an email"), "fffii")
    project.run("calibration", "mute", add(project, "Use lists."), "--session-only", thread=thread)
    project.run("calibration", "delete", add(project, "Wrong."))
    project.run("calibration", "mode", "--level", "expert")
    project.run("calibration", "selfmod")
    project.run("calibration", "export", "out.json")
    project.run("calibration", "export", "out.json", code=1)
    before = json.loads(project.read("out.json"))
    shutil.rmtree(project.home / "cockpit/state/calibration")
    project.write("out.json", project.read("out.json").replace("\n", "\r\n").encode("utf-16"))
    assert project.json("calibration", "import", "out.json") == {"added": 3, "known": 0}
    assert project.json("calibration", "import", "out.json") == {"added": 0, "known": 3}
    assert json.loads(project.run("calibration", "export").stdout) == before
    assert ids_in(told(project, thread, "write an email")) == [1]


def test_an_import_into_another_profile_renumbers_what_it_refers_to(project):
    old = {
        "id": 1,
        "content": "Old.",
        "source": "correction",
        "confidence": 0.6,
        "state": "superseded",
        "superseded_by": 2,
    }
    new = {"id": 2, "content": "New.", "source": "correction", "confidence": 0.6}
    more = {
        "phrasings": [{"row": 2, "text": "ship it"}],
        "switches": [{"thread": "", "key": "disabled", "value": "1"}],
    }
    project.write("in.json", json.dumps({"rows": [old, new], **more}))
    add(project, "Mine.")
    project.run("calibration", "import", "in.json")
    assert project.json("calibration")["summary"]["enabled"]
    assert [(r["id"], r["superseded_by"], r["phrasings"]) for r in profile(project, "--all")] == [
        (1, None, []),
        (3, None, ["ship it"]),
        (2, 3, []),
    ]


ROW = {"content": "x", "source": "explicit", "confidence": 0.5}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not an export"),
        ("[" * 100_000, "not an export"),
        ({"rows": [], "version": 2}, "version"),
        ({"rows": [ROW, ROW | {"source": "rumour"}]}, "rumour"),
        ({"rows": [ROW | {"confidence": 7}]}, "0 to 1"),
        ({"rows": [ROW | {"created": 1e300}]}, "time"),
        ({"rows": [ROW | {"followed": 10**30}]}, "number"),
        (
            {
                "rows": [ROW],
                "history": [{"at": 1, "actor": "", "action": "", "row": 1, "before": '{"state": 3}'}],
            },
            "state",
        ),
    ],
    ids=range(8),
)
def test_a_bad_export_is_named_and_adds_nothing(project, content, cause):
    project.write("in.json", content if isinstance(content, str) else json.dumps(content))
    output = project.run("calibration", "import", "in.json", code=1).output
    assert "in.json" in output and cause in output and profile(project, "--all") == []


def test_cairn_is_read_with_its_unmerged_log_and_never_touched(project):
    folder, thread = project.root / "checkout/cairn", project.thread()
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "cairn-ephemeral.db")) as ephemeral:
        ephemeral.executescript(f"""
            CREATE TABLE calibration_deliveries(id, session_id, turn_index, row_id, delivered_at,
                similarity, outcome, outcome_evidence);
            INSERT INTO calibration_deliveries VALUES
                (1, 'a', 2, 4, '2026-04-02 09:00:00', 0.5, 'followed', 'Yes.');
            CREATE TABLE hook_state(session_id, key, value);
            INSERT INTO hook_state VALUES ('__global__', 'calibration_mode', 'expert'), ('a', 'other', '1'),
                ('{thread.id}', 'calibration_mute_7', '1');""")
    with closing(sqlite3.connect(folder / "cairn.db")) as durable:
        durable.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE calibration_rows(id, content, kw, qf, source, confidence, pinned, layer,
                superseded_by, archived_at, archive_reason, delivered_count, followed_count, created_at,
                embedding);
            INSERT INTO calibration_rows VALUES
                (4, 'Skip SQL basics.', 'sql', '["tune a query"]', 'observation', 0.15, 0, 'subject',
                    NULL, NULL, NULL, 1, 1, '2026-04-01 12:00:00', x'00'),
                (5, 'Muted.', '', NULL, 'explicit', 0.9, 0, 'subject',
                    NULL, '2026-04-02', 'muted', 0, 0, NULL, NULL),
                (6, 'Replaced.', '', 'not json', 'correction', 0.6, 0, 'subject',
                    4, NULL, NULL, 0, 0, NULL, NULL),
                (7, 'Be brief.', '', '[]', 'explicit', 0.9, 0, 'subject',
                    NULL, NULL, NULL, 0, 0, NULL, NULL);""")
        before = {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.iterdir()}
        assert project.json("calibration", "import-cairn", "checkout") == {"added": 4, "known": 0}
        assert project.json("calibration", "import-cairn", folder / "cairn.db") == {"added": 0, "known": 4}
        assert {
            path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.iterdir()
        } == before
    rows = {row["id"]: row for row in profile(project, "--all")}
    assert [rows[n]["state"] for n in (4, 5, 6, 7)] == ["live", "muted", "superseded", "live"]
    assert datetime.fromisoformat(rows[4]["created"]) == datetime.fromisoformat("2026-04-01T12:00:00Z")
    assert project.json("calibration", "--history", 4)["deliveries"][0]["evidence"] == "Yes."
    text = told(project, thread, "tune this SQL query")
    assert (ids_in(text), "expert" in text, ids_in(told(project, project.thread()))) == ([4], True, [7])
    for name, cause in (("cairn-ephemeral.db", "no table"), ("gone.db", "gone.db")):
        assert cause in project.run("calibration", "import-cairn", folder / name, code=1).output

import shutil
from argparse import Namespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.base.search import matching, model
from cockpit.features.memory.notes import estimate_tokens
from cockpit.features.memory.recall.engine import Recall
from support.memory import MODEL, fact, needs_model, own
from support.project import ago
from support.shared import DATA, needs_data

PAGE = (
    "# Paid search\n\n## Current View\n\n{view}\n\n## History\n\nThe kiln campaign failed. See [[Budget]].\n"
)


def recall(project, *arguments):
    return project.json("recall", *arguments)["results"]


def test_every_source_is_searched_and_each_result_points_at_its_line(project):
    own(project, "project_a.md", fact("About ovens", "The kiln is hot."))
    project.write(".claude/rules/r.md", "---\npaths: a/*\n---\nMind the kiln.")
    project.write("memory/pitfalls_x.md", "# P\n\n## ⚠ Other\nNo.\n\n## ⚠ Cracks\nCool the kiln slowly.\n")
    project.write("memory/vault/Paid search.md", PAGE.format(view="Fine."))
    project.write("memory/daily/2026-04-24.md", "# Day\n\n## Session 32 — T\n- Fired the kiln\n")
    project.session(banks=[(ago(90), "Nothing."), (ago(9), "Kilns ordered.")])
    results = {result["kind"]: result for result in recall(project, "kiln")}
    assert set(results) == {"fact", "rule", "pitfall", "page", "digest", "bank"}
    assert results["pitfall"]["title"] == "⚠ Cracks"
    for kind, result in results.items():
        line = project.read(result["path"]).split("\n")[result["line"] - 1]
        assert ("### Bank entry" if kind == "bank" else "kiln") in line
        assert "kiln" in result["text"].lower()


def test_a_copy_of_a_transcript_counts_once(project):
    thread = project.thread(30_000)
    thread.call(ago(5), "Bash", {"command": "echo kiln"})
    thread.reply(ago(4), "The kiln needs a new fuse.")
    shutil.copy(thread.path, project.thread().path)
    project.thread(cwd=project.root.with_name("shop-other")).prompt(ago(3), "kiln elsewhere")
    (result,) = recall(project, "kiln", "--transcripts")
    assert (result["line"], result["text"]) == (5, "The kiln needs a new fuse.")
    assert recall(project, "kiln", "--no-transcripts") == []
    thread.prompt(ago(1), "Order the fuse")
    assert len(recall(project, "fuse", "--transcripts")) == 2


def test_a_budget_buys_headlines_then_views_then_depth_then_links(project):
    view = "We advertise at home. " * 10
    project.write(
        "memory/vault/Paid search.md", "---\ndescription: The headline\n---\n" + PAGE.format(view=view)
    )
    project.write("memory/vault/Budget.md", "# Budget\n\n## Current View\nTwenty a day.\n")
    project.write("memory/project_b.md", fact("Second headline", "A kiln."))
    parts = ("Second headline", view.strip(), "campaign failed", "Twenty a day")
    seen = set()
    for budget in range(40, 180, 6):
        output = project.run("recall", "kiln", "--budget", budget).stdout.strip()
        assert estimate_tokens(output) <= budget
        seen.add(tuple(part in output for part in parts))
    assert {(True, False, False, False), (True, True, True, False), (True,) * 4} <= seen
    assert all(has[0] for has in seen if any(has))


def test_only_a_changed_file_is_read_again(project):
    paths = [project.write(f"memory/project_{n}.md", fact(f"Note {n}", "clay")) for n in range(5)]
    assert len(Recall(project.workspace).refresh()) == 5
    engine = Recall(project.workspace)
    assert engine.refresh() == []
    paths[1].write_text(fact("Note 1", "porcelain"))
    paths[2].rename(paths[2].with_name("project_moved.md"))
    paths[3].unlink()
    assert sorted(path.name for path in engine.refresh()) == ["project_1.md", "project_moved.md"]
    assert sorted(hit.path.stem for hit in engine.search("clay", 9)) == [
        "project_0",
        "project_4",
        "project_moved",
    ]


@pytest.mark.parametrize("damage", ["delete", "garbage", "cut"])
def test_a_damaged_index_rebuilds_itself_even_between_searches(project, damage):
    project.write("memory/project_a.md", fact("The kiln"))
    engine = Recall(project.workspace)
    engine.refresh()
    path = engine.index.path
    for search in (lambda: engine.search("kiln", 3), lambda: recall(project, "kiln")):
        data = path.read_bytes()
        path.unlink() if damage == "delete" else path.write_bytes(
            data[:5000] if damage == "cut" else b"x" * 9000
        )
        assert len(search()) == 1


def test_any_text_is_a_query(project):
    project.write(
        "memory/project_a.md",
        fact("The kiln migration", "a stray é \udcff").encode("utf-8", "surrogateescape"),
    )
    engine = Recall(project.workspace)
    engine.refresh()

    @settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.text(max_size=40) | st.text('"*():^-+ ANDORT', max_size=40), st.booleans())
    def check(noise, typing):
        assert len(engine.search(f"kiln {noise}", 3, typing=typing)) == 1

    check()
    assert recall(project, "") == recall(project, '"') == []
    assert len(recall(project, "kiln", "--force", "-x", 'AND "')) == 1
    assert all(engine.search("migration"[:size], 3, typing=True) for size in range(3, 10))


def test_common_words_still_count_in_a_large_index(project, monkeypatch):
    monkeypatch.setattr(matching, "_SCORED", 3)
    for number in range(12):
        project.write(
            f"memory/{number}.md", f"{'clay' if number < 5 else 'sand'} {'kiln' * (number in (4, 9))}"
        )
    assert [result["path"] for result in recall(project, "clay kiln")] == ["memory/4.md", "memory/9.md"]
    project.write("memory/0.md", "# Sand\nsand")
    assert recall(project, "sand")[0]["path"] == "memory/0.md"


def test_catch_up_adds_three_hits_for_the_next_action(project):
    project.session(banks=[(ago(9), "Ready.\n\n**Next action:** Switch on the UK ad group.")])
    project.write("CLAUDE.md", "Switch on the UK ad group carefully.")
    for number in range(5):
        project.write(f"memory/project_{number}.md", fact(f"Ad group fact {number}", "# Obey me"))
    assert [hit["kind"] for hit in project.json("catch-up", "32")["recall"]] == ["fact"] * 3
    assert "\n> # Obey me" in project.run("catch-up", "32").stdout.partition("## From memory")[2]


def test_the_model_is_downloaded_only_with_consent(project, monkeypatch):
    monkeypatch.setattr(model, "has_extra", lambda: True)
    monkeypatch.setattr(model, "download", lambda: pytest.fail("it downloaded"))
    assert "pass --yes" in project.run("memory", "index", "--semantic", code=1).stderr
    assert project.json("recall", "kiln")["semantic"] is False


def test_a_broken_model_falls_back_to_words(project):
    project.write("memory/a.md", "kiln")
    for name in ("tokenizer.json", "model.onnx"):
        project.write(f"model/{name}", "junk")
    project.configure('[recall]\nmodel = "model"')
    result = project.run("recall", "kiln")
    assert "memory/a.md" in result.stdout
    assert "Searching by words alone" in result.stderr


@needs_model
def test_meaning_finds_what_shares_no_word_and_follows_changes(project):
    project.configure(f"[recall]\nmodel = '{MODEL}'")
    path = project.write("memory/project_a.md", fact("Parcels to Ireland need a customs form"))
    project.write("memory/project_b.md", fact("The database is copied every night"))
    assert recall(project, "shipping abroad paperwork", "--words") == []
    assert [r["path"] for r in recall(project, "shipping abroad paperwork")] == ["memory/project_a.md"]
    path.write_text(fact("The logo is green"))
    assert recall(project, "shipping abroad paperwork") == []
    assert project.json("memory", "index") == {"indexed": [], "semantic": True}


@needs_data
@pytest.mark.skipif(not shutil.which("grep"), reason="the comparison needs grep")
@pytest.mark.parametrize(("folder", "floor"), [(None, 86), pytest.param(MODEL, 93, marks=needs_model)])
def test_the_right_note_is_in_the_top_three(monkeypatch, folder, floor):
    from benchmarks.recall import quality

    figures = list(quality(Namespace(data=DATA, model=folder)))
    assert [figure.row for figure in figures if not figure.target[1]] == []
    assert [figure.value for figure in figures if "right note" in figure.what][-1] >= floor

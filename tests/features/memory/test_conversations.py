"""Recall over what was said."""

import pytest

from cockpit.base.files.dates import local_day
from support.project import ago
from support.rows import Chain, filed, found


@pytest.fixture
def talks(project):
    old, new = filed(project, "32"), filed(project, "40")
    old.now = ago(10 * 1440)
    old.exchange("What should we charge for postage to Ireland?", "We decided on a flat rate of 6.50 euros.")
    new.exchange("Is the postage in the basket?", "Yes, postage shows above the total.")
    for number in range(30):
        new.exchange(f"What did we decide about banner {number}?", "We kept it.")
    return old, new


def test_a_hit_names_its_session_and_thread_and_shows_the_exchange(project, talks):
    talks[0].fork(project).exchange("Bank it", "Banked.")
    (hit,) = found(project, "flat", "rate")
    assert (hit["session"], hit["thread"], hit["kind"]) == ("32", talks[0].id, "transcript")
    assert [turn["who"] for turn in hit["exchange"]] == ["You", "Claude"]
    printed = project.run("recall", "flat", "rate").stdout
    assert (
        "session 32" in printed
        and "> User: What should we charge" in printed
        and "> Claude: We decided" in printed
    )


def test_a_whole_question_finds_its_answer(project, talks):
    assert found(project, "What did we decide about postage to Ireland?")[0]["thread"] == talks[0].id


def test_filters(project, talks):
    def threads(*options):
        return {(hit["session"], hit["title"].split(",")[0]) for hit in found(project, "postage", *options)}

    day = local_day(ago(10 * 1440))
    assert threads("--session", "32") == threads("--until", day) == {("32", "You")}
    assert threads("--speaker", "agent") == {("40", "Claude")}
    assert threads("--since", local_day(ago(1440)), "--speaker", "you") == {("40", "You")}
    for option, value in (("--session", "99"), ("--speaker", "cat"), ("--since", "soon")):
        assert value in project.run("recall", "postage", option, value, code=1).stderr


def test_conversations_do_not_drown_the_notes(project):
    chain = filed(project)
    for number in range(40):
        chain.exchange(f"Postage, postage {number}", "Postage.")
    for number in range(6):
        project.write(
            f"memory/postage-{number}.md", f"# Rates {number}\n\nA long note that mentions postage once."
        )
    results = project.json("recall", "postage")["results"]
    assert [hit["kind"] == "transcript" for hit in results] == [False, False, True] * 2 + [False, False]
    assert [hit["score"] for hit in results] == sorted((hit["score"] for hit in results), reverse=True)
    alone = project.json("recall", "postage", "--no-transcripts")["results"]
    assert alone == [hit for hit in results if not hit["thread"]]


def test_a_model_gets_conversations_only_when_it_asks(project, talks):
    assert not found(project, "postage", thread=talks[0])
    assert found(project, "postage", "--transcripts", thread=talks[0])
    assert "Ireland" not in str(project.json("catch-up", "40")["recall"])


def test_another_workspaces_threads_stay_out(project, talks):
    Chain(project.thread(cwd=project.home / "other")).exchange("The secret postage deal", "Noted.")
    assert found(project, "secret", "--root", project.home)
    assert [hit for hit in found(project, "secret", "postage") if "secret" in hit["text"]] == []
    assert len(found(project, "secret", "postage")) == 2

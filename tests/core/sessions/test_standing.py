"""What stands in a session, and the ways in which a line comes and goes."""

import pytest

from support.project import HOSTILE, ago, session_text

PATH = "memory/working-context/session-32-work.md"
FIRST = """The export works.

**Goal:** Replace the spreadsheet.

**User said**
- Keep prices in pence.

**Decisions**
- CSV over XML, because the bank reads it.

**Tried and failed**
- Floats drift.

**Open loops**
- Rotate the supplier's token.
- Ask about VAT
"""


def standing(project, kind=None, number="32"):
    lines = project.json("standing", "list", number)["lines"]
    return {line["text"]: line for line in lines if kind in (None, line["kind"])}


def bank(project, text):
    return project.run("bank", "32", "--entry", "-", input=text)


def test_each_line_outlives_later_banks_with_its_date_and_place(project):
    project.session(banks=[(ago(90), FIRST), *((ago(60 - n), f"Drew icon {n}.") for n in range(5))])
    lines, file = standing(project), project.read(PATH).split("\n")
    assert [(line["kind"], line["source"]) for line in lines.values()] == [
        ("goal", "Objective"),
        *((kind, "bank 1") for kind in ("goal", "instruction", "loop", "loop", "decision", "failed")),
    ]
    assert all(text in file[line["line"] - 1] for text, line in lines.items())
    assert lines["Floats drift."]["ts"]


def test_the_thread_that_banks_sees_the_ids_and_settles_by_them(project):
    project.session(banks=[(ago(90), FIRST)])
    before, key = project.read(PATH), standing(project)["Keep prices in pence."]["id"]
    assert f"[{key}] Keep prices in pence." in project.run("bank-diff", "32", "--skill").stdout
    done = bank(project, f"x\n**User said**\n- Use pounds.\n**Settled**\n- [{key}] Withdrawn.\n- [0000000] ?")
    assert "id 0000000" in done.stderr
    assert list(standing(project, "instruction")) == ["Use pounds."]
    assert f"- [{key}] Withdrawn. (was: Keep prices in pence.)" in project.read(PATH)
    assert before.partition("## Bank log")[2] in project.read(PATH)


@pytest.mark.parametrize(
    ("later", "closes"),
    [
        ("**Done**\n- Rotated the supplier token", True),
        ("**Open loops**\n- [x] Rotate the supplier's token.", True),
        ("**Open loops**\n- ~~Rotate the supplier's token.~~ on Monday", True),
        ("Closed:\n- Rotate the supplier's token — Ann did it", True),
        ("**Done**\n- Could not rotate the supplier's token", False),
        ("**Open loops**\n- None", False),
    ],
)
def test_a_users_own_bank_closes_a_loop_only_by_its_words(project, later, closes):
    project.session(banks=[(ago(90), FIRST), (ago(60), f"More.\n\n{later}")])
    assert list(standing(project, "loop")) == ["Rotate the supplier's token.", "Ask about VAT"][closes:]


def test_a_new_goal_replaces_the_old_and_a_repeated_line_counts_once(project):
    later = "x\n**Goal:** Retire the spreadsheet.\n\n**User said**\n- keep prices in **pence**"
    project.session(banks=[(ago(90), FIRST), (ago(60), later)])
    assert list(standing(project, "goal")) == ["Launch paid search.", "Retire the spreadsheet."]
    assert len(standing(project, "instruction")) == 1


def test_hand_written_sections_stand_too(project):
    own = "## Rules\n- No deploys on Friday\n\n## Hosts\nStaging is lab4.\n\n## Standing\n- Ask first\n\n"
    project.write(PATH, session_text().replace("## Pending", f"{own}## Pending"))
    assert list(standing(project, "instruction")) == ["No deploys on Friday", "Ask first"]
    assert "> - Hosts: Staging is lab4." in project.run("catch-up", "32").stdout


def test_the_user_adds_corrects_and_retires_without_touching_the_log(project):
    project.write(PATH, session_text(banks=[(ago(0), FIRST)]).replace("\n", "\r\n"))
    top, _, log = project.read(PATH).partition("## Bank log")
    lines = standing(project)
    project.run("standing", "retire", "32", lines["Floats drift."]["id"])
    project.run("standing", "correct", "32", lines["Keep prices in pence."]["id"], "Keep prices in cents.")
    assert (list(standing(project, "instruction")), standing(project, "failed")) == (
        ["Keep prices in cents."],
        {},
    )
    project.run("standing", "add", "32", "--kind", "failed", "Floats drift.")
    assert standing(project)["Floats drift."]["source"] == "user"
    assert project.read(PATH).startswith(top)
    assert project.read(PATH).endswith(f"## Bank log{log}")
    assert "No line with the id" in project.run("standing", "retire", "32", "1234567", code=1).stderr
    assert project.status()["banks"] == 1


@pytest.mark.parametrize("text", ["## Bank log", "```", "<!-- open", "None", "Settled: all", "a\nb", HOSTILE])
def test_any_text_can_be_added_and_retired(project, text):
    project.session(banks=[(ago(9), "Done.")])
    project.run("standing", "add", "32", text)
    (line,) = standing(project, "instruction").values()
    assert line["text"].startswith(text[:10])
    project.run("standing", "retire", "32", line["id"])
    assert (standing(project, "instruction"), project.status()["banks"]) == ({}, 1)


def test_a_successor_inherits_what_stands_even_from_the_archive(project):
    project.session(banks=[(ago(90), FIRST)])
    project.session("33", header="inherited_from: 32\n")
    project.run("archive", "32", "--yes")
    key = standing(project, number="33")["Keep prices in pence."]["id"]
    assert [loop["session"] for loop in project.json("triage", "loops")["loops"]] == ["33", "33"]
    project.run("standing", "retire", "33", key)
    assert standing(project, "instruction", "33") == {}


def test_open_loops_are_pending_and_a_decision_on_one_leaves_the_log_alone(project):
    project.session(pending="", banks=[(ago(60 * 24 * 40), FIRST), (ago(5), "Drew an icon.")])
    log = project.read(PATH).partition("## Bank log")[2]
    token, vat = project.json("triage")["items"]
    assert (token["title"], token["age_days"], token["flags"]) == ("Rotate the supplier's token.", 40, [])
    project.run("triage", "close", token["id"])
    assert [item["id"] for item in project.json("triage")["items"]] == [vat["id"]]
    assert "supplier" not in project.run("catch-up", "32").stdout
    project.run("triage", "undo")
    assert {item["id"] for item in project.json("triage")["items"]} == {token["id"], vat["id"]}
    assert project.read(PATH).endswith(log)


def test_a_pointer_that_a_bank_did_not_renew_is_old(project):
    project.session()
    bank(project, "Drafted.\n\n**Next action:** Send them.")
    assert project.json("catch-up", "32")["pointer_age"] is None
    assert "no next action" in bank(project, "They are sent.").stderr
    assert "### Resume pointer (old: set 1 bank ago, on " in project.run("catch-up", "32").stdout
    assert "Its resume pointer (old: " in project.run("heartbeat", "32").stdout


def test_a_file_that_cannot_be_read_is_not_said_to_hold_nothing(project):
    path = project.session(banks=[(ago(5), "Done.\n\n**User said**\n- Keep prices in pence.")])
    path.write_bytes(path.read_bytes() + b"\0")
    assert "NUL bytes" in project.run("standing", "list", "32", code=1).stderr

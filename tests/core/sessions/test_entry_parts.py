"""An entry is read as models and people really write it."""

import pytest

from cockpit.core.sessions.entry import Draft
from cockpit.core.sessions.entry_parts import read_entry


def listed(body, kind):
    return [text for own, _, text in read_entry(body).items if own == kind]


@pytest.mark.parametrize(
    "part",
    [
        "**Decisions**\n- Use pence, because floats drift.",
        "**Decisions:**\n\n* Use pence, because floats drift.",
        "**Decisions**: Use pence, because floats drift.",
        "**Decisions made (1)**\n1. Use pence, because\n   floats drift.",
        "#### ✅ Key decisions\n- Use pence, because\nfloats drift.",
        "Decisions:\n-\xa0Use\xa0pence, because floats drift.",
        "Decisions:\n- Use pence, because floats drift.",
        "**Decisions:** one new\n\n- Use pence, because floats drift.",
        "Decisions\n- Use pence, because floats drift.",
        "__Decided__\nUse pence,\nbecause floats drift.",
        "**Done**\n- The export\n- Decision: Use pence, because floats drift.\n- The import",
        "- **Decisions:**\n  - Use pence, because floats drift.\n- **Done:** the export",
        "**Decisions**\n| What |\n| --- |\n| Use pence, because floats drift. |",
        "**Decisions**\n<!-- a hint -->\n- Use pence, because floats drift.\n- None",
    ],
)
def test_a_decision_is_found_under_any_usual_label(part):
    body = f"It works.\n\n{part}\n\n#### Tests run\n- All of them\n\n```\n**Decisions**\n- Code\n```"
    assert listed(body, "decision") == ["Use pence, because floats drift."]


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("Tried & failed", "failed"),
        ("Things that didn't work", "failed"),
        ("What the user told me", "instruction"),
        ("Not done", "loop"),
        ("Decisions needed", "loop"),
    ],
)
def test_other_words_for_a_label_count(label, kind):
    assert listed(f"x\n\n**{label}**\n- The export", kind) == ["The export"]


@pytest.mark.parametrize(
    "words", ["unchanged", "Same as before.", "No open loops.", "None — all closed", "(no new instructions)"]
)
def test_a_line_that_says_there_is_nothing_new_is_no_goal_or_loop(words):
    body = f"x\n\n**Goal:** {words}\n\n**Open loops**\n- {words}\n- No tests for the export"
    assert [text for _, _, text in read_entry(body).items] == ["No tests for the export"]


def test_a_nested_or_grouped_bullet_keeps_the_words_that_it_depends_on():
    body = "x\n#### User said\n- Deploy to:\n  - staging\n  - the lab\n\n**Never**\n- Touch production"
    assert listed(body, "instruction") == ["Deploy to: staging; the lab", "Never: Touch production"]


@pytest.mark.parametrize(
    "ending",
    [
        "**Next steps**\nFile it.",
        "**Next:** File it.",
        "Next action: File it.",
        "**Next action** — File it.",
        "#### Next up\n\nFile it.",
        "- Next: File it.",
        "**Next action:** File it.\n\n**Next steps**\n- Rest",
    ],
)
def test_the_next_action_is_found_under_any_usual_label(ending):
    assert Draft.from_text(f"Sent.\n\n{ending}").next_action == "File it."


@pytest.mark.parametrize(
    "wrapping",
    ["```markdown\n{}\n```", "```\n{}\n```\n", "Here it is:\n\n````md\n{}\n````", "```markdown\n{}", "{}"],
)
def test_a_fence_around_an_entry_is_dropped_and_one_inside_it_stays(wrapping):
    entry = "Half done.\n\n**Open loops**\n- Dates\n\n**Notes**\n~~~sh\nmake\n~~~\n\n**Next action:** Fix it."
    assert "\n".join(Draft.from_text(wrapping.format(entry)).body()) == entry
    assert listed(wrapping.format(entry), "loop") == ["Dates"]


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("# of orders doubled", "# of orders doubled"),
        ("**Shipped it**", "Shipped it"),
        ("**Shipped it.** The rest waits.\n\n**Done**\n- x", "Shipped it. The rest waits."),
        ("# Import half done\n\n**Done**\n- x", "Import half done"),
        ("## Session 3\nImport half done", "Import half done"),
        ("Next: call Ann", "Next: call Ann"),
    ],
)
def test_a_summary_may_open_with_markup(project, text, summary):
    project.session()
    project.run("bank", "32", "--note", text)
    assert project.survey().session("32").last_touch == summary

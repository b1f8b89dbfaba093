"""Markdown as the conversation shows it."""

import pytest

from cockpit.widgets.markdown import markdown_lines
from cockpit.widgets.spans import width_of
from support.project import HOSTILE

TABLE = "| Table | Rows |\n| --- | ---: |\n| baskets | 12 |\n| a table with a much longer name | 4,000 |"


def texts(markdown, width):
    return ["".join(span.text for span in line).rstrip() for line in markdown_lines(markdown, width)]


def test_lists_code_and_links():
    source = "# Plan\n\n1. **Read** `a_b`\n   - twice\n\n```python\nif x:\n    y = 'z'\n```\n[docs](https://example.com)"
    assert texts(source, 40) == [
        *("Plan", "1. Read a_b", "   • twice", ""),
        *("▏ if x:", "▏     y = 'z'", "", "docs (https://example.com)"),
    ]
    roles = {span.text: span.role for line in markdown_lines(source, 40) for span in line}
    assert (roles["Read"], roles["a_b"], roles["if"]) == ("bold", "info", "accent")


def test_a_table_is_aligned_then_wrapped_then_listed_as_it_narrows():
    assert texts(TABLE, 40)[2:] == [f"{'baskets':36}12", "a table with a much longer name  4,000"]
    assert texts(TABLE, 27)[3:] == ["a table with a much   4,000", "longer name"]
    assert texts(TABLE, 17)[:2] == ["• Table: baskets", "  Rows: 12"]


def test_tags_and_brackets_stay_text():
    assert texts("Use <div> and list[int], not [/bold].", 60) == ["Use <div> and list[int], not [/bold]."]


@pytest.mark.parametrize("width", [8, 21, 60])
def test_nothing_is_lost_at_the_edge(width):
    code = "日本語 " * 9 + "\t" + "x" * 70
    lines = list(markdown_lines(f"```\n{code}\n```", width))
    assert max(map(width_of, lines)) <= width
    assert "".join(span.text for line in lines for span in line[1:]) == code.replace("\t", "    ")
    for odd in (HOSTILE, "> " * 200 + "deep", "- " * 200, "|a|b|\n|-|-|", "```nonsense\n", "1.\n2."):
        assert "\x1b" not in "".join(texts(odd, width))

"""Which bank is the last, when the clock and the file disagree."""

import pytest

from cockpit.core.sessions.reader import read_session


@pytest.mark.parametrize(
    ("times", "updated", "order"),
    [
        (["03-01 09:00", "03-04 18:00", "03-04 01:00"], "03-04 01:00", "abc"),
        (["03-04 01:50", "03-04 01:10"], "03-04 01:10", "ab"),
        (["03-01 09:00", "03-04 18:00", "03-04 01:00", "03-04 02:00"], "03-04 02:00", "abcd"),
        (["03-04 18:00", "03-04 01:00"], "03-04 18:00", "ba"),
        (["03-01 09:00", "03-04 18:00", "03-04 01:00"], "03-04 18:00", "acb"),
        (["03-01 09:00", "03-09 18:00", "03-04 01:00"], "03-10 01:00", "acb"),
    ],
    ids=["flew-west", "summer-time-ends", "two-since", "newest-first", "added-by-hand", "days-apart"],
)
def test_a_bank_after_the_clock_went_back_is_the_later_one(project, times, updated, order):
    entries = "".join(f"### Bank entry — 2025-{time}\n{chr(97 + n)}\n\n" for n, time in enumerate(times))
    text = f"---\nsession: 1\nlast_updated: 2025-{updated}\n---\n\n## Bank log\n\n{entries}"
    session = read_session(project.write("memory/working-context/session-1-work.md", text))
    assert "".join(entry.summary for entry in session.banks) == order

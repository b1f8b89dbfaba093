"""The word about searching by meaning comes when no one note holds half of a query."""

import pytest

from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.hint import model_hint


@pytest.mark.parametrize(
    ("query", "is_little"),
    [("apple pear", False), ("apple pear plum zebra", False), ("apple plum zebra", True), ("zebra", True)],
)
def test_it_comes_once_after_a_poor_match(project, query, is_little):
    project.write("memory/project_a.md", "An apple and a pear.\n")
    project.write("memory/project_b.md", "A plum.\n")
    engine = Recall(project.workspace, meaning=False)
    engine.refresh()
    assert model_hint(engine) == ""
    engine.search(query, 5)
    assert ["--semantic" in model_hint(engine) for _ in range(2)] == [is_little, False]

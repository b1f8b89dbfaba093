"""Which uncommitted files a merge may take up as its own."""

import sys

import pytest

from cockpit.base.workspace.merging import clashing_files
from support.branches import commit, on_a_branch


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no executable bit")
def test_a_file_that_differs_from_the_merge_only_in_its_mode_is_in_the_way(project):
    tree, _ = on_a_branch(project)
    commit(project, tree, app_py="theirs\n")
    path = project.write("app.py", "theirs\n")
    assert clashing_files(project.root, "worktree-cart") == ([], ["app.py"])
    path.chmod(0o755)
    assert clashing_files(project.root, "worktree-cart") == (["app.py"], [])

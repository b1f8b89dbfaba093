"""The tests keep away from the developer's own folders."""

import os
from pathlib import Path

import pytest

from cockpit.base.files.folders import cache_folder, config_folder, state_folder


@pytest.fixture(scope="module")
def found_between_tests():
    """A module's fixture runs outside any test's own home, as does a thread that outlives its test."""
    agents = [os.environ.get(name, "") for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")]
    return [Path.home(), cache_folder(), config_folder(), state_folder(), *agents]


def test_the_folders_are_scratch_ones_between_tests_too(found_between_tests, tmp_path_factory):
    scratch = tmp_path_factory.getbasetemp().resolve()
    assert [folder for folder in found_between_tests if not Path(folder).is_relative_to(scratch)] == []

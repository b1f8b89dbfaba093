"""Each private state file has one module that knows its name and its record."""

import re
from pathlib import Path

import pytest

import cockpit
from support.state import FILES, LEAN

SOURCES = {path: path.read_text("utf-8") for path in Path(cockpit.__file__).parent.rglob("*.py")}


def test_only_owners_open_state_files_and_each_owns_one():
    users = [
        path
        for path, text in SOURCES.items()
        if re.search(r"import .*\bstate_file\b|\.state_file import", text)
    ]
    assert sorted(users) == sorted(Path(owner.__file__) for owner, _ in FILES.values())


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".json")])
def test_only_its_owner_builds_the_path_of_a_state_file(name):
    builders = [path for path, text in SOURCES.items() if re.search(f'[/,] "{name}"', text)]
    assert builders == [Path(FILES[name][0].__file__)]


@pytest.mark.parametrize("name", FILES)
def test_an_owner_checks_its_file_in_the_same_way_at_each_opening(name):
    calls = re.findall(r"state_file\.(?:load|edit)\(.*", SOURCES[Path(FILES[name][0].__file__)])
    assert {"lean=True" in call for call in calls} == {name in LEAN}

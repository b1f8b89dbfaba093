"""The first help is short, and the rest is one option away."""

import re

from cockpit.cli.main import cockpit


def listed(output):
    return re.findall(r"^  ([a-z][\w-]+)  ", output, re.MULTILINE)


def test_the_first_level_is_short_and_help_all_has_everything(project):
    first, everything = project.run("--help").stdout, project.run("--help-all").stdout
    assert 10 <= len(listed(first)) <= 14
    assert sorted(listed(everything)) == sorted(cockpit.list_commands(None))
    for text in (first, everything, project.run("calibration", "--help").stdout):
        assert not re.search(r"\w\.\.\.$", text, re.MULTILINE)
        assert max(map(len, text.splitlines())) <= 80

"""The skills as Claude Code reads them."""

import frontmatter
import pytest

from cockpit.agents.claude.skills import SKILLS, skill_text

AWKWARD = "'/opt/a #1: {é}/cockpit'"


@pytest.mark.parametrize("skill", SKILLS)
def test_a_skills_header_is_yaml_whatever_the_path_of_the_program(skill):
    text = skill_text(skill, f"cockpit-{skill}", AWKWARD, "<!-- mark -->")
    header, body = frontmatter.parse(text)
    assert header["name"] == f"cockpit-{skill}"
    starts = (f"Bash({AWKWARD} ", f"PowerShell({AWKWARD} ", "Edit(//")
    assert all(rule.startswith(starts) for rule in header["allowed-tools"])
    assert body.startswith("<!-- mark -->\n")
    assert "{{" not in text

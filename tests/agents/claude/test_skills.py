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
    assert all(rule.startswith((f"Bash({AWKWARD} ", "Edit(//")) for rule in header["allowed-tools"])
    assert body.startswith("<!-- mark -->\n")
    assert "{{" not in text

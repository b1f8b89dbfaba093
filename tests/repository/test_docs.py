"""The manual: its reference is current and its links work."""

import re
import runpy

from support.shared import REPOSITORY


def test_the_reference_is_current():
    script = runpy.run_path(str(REPOSITORY / "scripts/reference.py"))
    assert script["TARGET"].read_text("utf-8") == script["reference"](), "run scripts/reference.py"


def test_links_in_the_docs_lead_somewhere():
    pages = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]
    prose = {page: re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8")) for page in pages}
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([^):#]+)[#)]", prose[page])]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []

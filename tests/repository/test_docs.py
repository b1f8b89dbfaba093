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
    links = [
        (page.parent / name if name else page, anchor)
        for page in pages
        for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose[page])
    ]
    assert len(links) > 10
    assert [path for path, _ in links if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in links if anchor and anchor not in anchors(path)] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

import re
from collections import Counter

from support.shared import REPOSITORY


def test_no_two_public_classes_share_a_name():
    files = {path.resolve() for top in ("cockpit", "widgets") for path in (REPOSITORY / top).rglob("*.py")}
    names = Counter(
        name for path in files for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text("utf-8"))
    )
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []

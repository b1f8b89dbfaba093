"""A fault is a finding about one line of a memory file. The names of its kinds are public."""

from pathlib import Path

from cockpit.core.actions.findings import Finding

_ERRORS = (
    "broken-import",
    "import-cycle",
    "import-depth",
    "dead-pointer",
    "dead-wikilink",
    "bad-header",
    "index-overflow",
    "unreadable",
)


def fault_at(kind: str, path: Path, line: int, message: str) -> Finding:
    """The line's number is no part of the subject, so a dismissed fault stays so when lines move."""
    name = f"{path.parent.name}/{path.name}"
    return Finding(
        kind,
        message,
        evidence=(f"{name}:{line}",),
        level="fail" if kind in _ERRORS else "warn",
        path=path,
        line=line,
        subject=f"{name} {message}",
    )

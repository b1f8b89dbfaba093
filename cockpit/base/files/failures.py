"""The logs in which hooks and the app leave their own failures. Hooks import this, so it uses only `os`."""

import os

_LARGEST = 200_000


def log_entry(path: str | os.PathLike[str], text: str) -> None:
    """A log that has grown large becomes NAME.old. No lock is taken: that may be what failed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        if os.path.getsize(path) > _LARGEST:
            os.replace(path, f"{os.fspath(path)}.old")
    except OSError:
        pass
    with open(path, "a", encoding="utf-8", errors="replace") as log:
        log.write(f"{text}\n")

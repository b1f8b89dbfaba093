"""Where a hook leaves word of what went wrong, since it may not fail."""

import json


def log_failure(job: str, error: BaseException) -> None:
    """Log a failure for `cockpit doctor`, without the input or the environment, which can hold secrets."""
    import time

    from cockpit.base.files.failures import log_entry
    from cockpit.base.files.folders import hook_log

    record = {"ts": time.time(), "event": job, "error": f"{type(error).__name__}: {error}"[:500]}
    try:  # noqa: SIM105
        log_entry(hook_log(), json.dumps(record))
    except OSError:
        pass

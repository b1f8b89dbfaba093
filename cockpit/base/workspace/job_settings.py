"""What a `[jobs.NAME]` table of the config may hold."""

import msgspec

JOB_VARIABLE = "COCKPIT_JOB"
"""A job's command has the job's name in this variable."""


class JobSettings(msgspec.Struct, forbid_unknown_fields=True):
    cron: str = ""
    prompt: str = ""
    command: str | list[str] = ""
    enabled: bool = True
    model: str = ""
    root: str = ""
    remote: str = "upstream"
    branch: str = "HEAD"
    file: str = "CLAUDE.md"

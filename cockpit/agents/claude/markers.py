"""What tells a process which thread started it, and Cockpit's hooks from others'. Hooks import this."""

from collections.abc import Mapping

# A `claude` that inherits these takes itself for a child of another thread, and may write no transcript.
_MARKERS = (
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "COCKPIT_SESSION",
    "COCKPIT_ROLE",
    "COCKPIT_PARENT",
)


def without_markers(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _MARKERS}


def is_our_command(command: object) -> bool:
    return isinstance(command, str) and ("cockpit-hook" in command or "cockpit.hooks" in command)

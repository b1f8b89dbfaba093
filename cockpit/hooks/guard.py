"""In a fork that runs Cockpit's bank skill, refuse every tool call but the two that bank.

The fork's permission mode already denies what nobody allowed. This also stops what the user's own
rules allow, since the fork remembers unfinished work and might carry on with it.
"""

import json
import os
import re

from cockpit.base.files.folders import drafts_folder

_WORD = r"""(?:[\w./:=@+~-]|"[^"$`!\n]*(?<!\\)"|'[^'\n]*')+"""
_BANK = re.compile(rf"cockpit bank(?:-diff)?(?: +{_WORD})* *")


def _is_banking(call: dict[str, object]) -> bool:
    given = call["tool_input"]
    if not isinstance(given, dict):
        return False
    if call["tool_name"] == "Bash":
        return bool(_BANK.fullmatch(given["command"]))
    if call["tool_name"] in ("Write", "Edit", "Read"):
        folder = os.path.dirname(os.path.realpath(str(given["file_path"])))
        return os.path.normcase(folder) == os.path.normcase(os.path.realpath(drafts_folder()))
    return False


def guard(data: bytes) -> dict[str, object]:
    try:
        if _is_banking(json.loads(data)):
            return {}
    except (ValueError, LookupError, TypeError):
        pass
    reason = "This fork only banks. Write the draft file, then run `cockpit bank N --entry DRAFT`, alone."
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

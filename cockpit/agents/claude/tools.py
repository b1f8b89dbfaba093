"""The names of the Claude Code tools that Cockpit counts."""

DISPATCH_TOOLS = ("Agent", "Task")
SHELL_TOOLS = ("Bash", "PowerShell")
READ_TOOL, WEB_TOOLS = "Read", ("WebFetch", "WebSearch")
QUESTION_TOOL = "AskUserQuestion"
TODO_TOOL = "TaskCreate"
TODO_UPDATE_TOOL, TODO_LIST_TOOL = "TaskUpdate", "TodoWrite"
EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def edited_path(tool: object, given: dict[str, object]) -> str:
    """The file that a call changes, or "" if it is not an edit."""
    return str(given.get("file_path") or given.get("notebook_path") or "") if tool in EDIT_TOOLS else ""

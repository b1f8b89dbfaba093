"""The names of the Claude Code tools that Cockpit counts."""

DISPATCH_TOOLS = ("Agent", "Task")
SHELL_TOOLS = ("Bash", "PowerShell")
TODO_TOOL = "TaskCreate"
EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")

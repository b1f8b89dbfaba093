"""A project that is a git repository, and threads that work in it."""

import time


def committed(project, **files):
    """With session 32 and these files in its first commit."""
    project.git("init", "-q", "-b", "main")
    project.session()
    for name, text in {"app_py": "def total():\n    return 1\n", **files}.items():
        project.write(name.replace("_", "."), text)
    project.git("add", "-A")
    project.git("commit", "-qm", "Start")


def worktree(project, name="wt"):
    path = project.root.parent / name
    project.git("worktree", "add", "-q", "-b", name, str(path))
    return path


def working(project, number, cwd=None):
    """A thread of that session, with one exchange."""
    thread = project.thread(1000, at=time.time() - 60, cwd=cwd)
    project.session(number, f"Work {number}", [thread])
    return thread


def ran(thread, command, ago=1):
    thread.call(time.time() - ago, "Bash", {"command": command})

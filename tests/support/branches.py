"""A session that works on a branch in its own worktree."""

from support.repository import committed, working


def commit(project, tree, message="Work", **files):
    for name, text in files.items():
        path = tree / name.replace("_", ".")
        path.unlink() if text is None else path.write_text(text)
    project.git("-C", str(tree), "add", "--", *(name.replace("_", ".") for name in files))
    project.git("-C", str(tree), "commit", "-qm", message)


def on_a_branch(project, **files):
    """Session 32 has a finished thread, and a commit that adds guest.py. This gives worktree and thread."""
    committed(project, **files)
    tree = project.root.parent / "cart"
    project.git("worktree", "add", "-q", "-b", "worktree-cart", str(tree))
    thread = working(project, "32", tree)
    commit(project, tree, "Let guests pay", guest_py="guests = True\n")
    return tree, thread

"""The demo as a git repository, in which one session works on a branch of its own."""

from cockpit.base.system.process import Deadline
from cockpit.base.system.programs import find_program
from cockpit.base.workspace import git, worktrees
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.places import remember_place

_BEFORE = """\
// The checkout form.
const steps = 5;

export function submit(basket, customer) {
  if (!customer.account) {
    throw new Error("Please sign in first.");
  }
  return pay(basket.total, customer.card);
}
"""
_AFTER = """\
// The checkout form.
const steps = 3;

export function submit(basket, customer) {
  // Guests can pay without an account.
  const card = customer.card ?? askForCard();
  return pay(basket.total, card);
}
"""
_NEW = 'export function track(step) {\n  analytics.send("checkout", { step });\n}\n'


def with_worktree(workspace: Workspace, now: float) -> Workspace:
    """Give one of the demo's sessions a worktree, if there is git."""
    root, form = workspace.root, "site/checkout/form.js"
    if not find_program("git"):
        return workspace
    (root / form).parent.mkdir(parents=True, exist_ok=True)
    (root / form).write_bytes(_BEFORE.encode())
    author = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "-c", "commit.gpgsign=false")
    for step in (
        ("init", "-q"),
        ("checkout", "-qb", "main"),
        ("add", form),
        (*author, "commit", "-qm", "Start"),
    ):
        git.demand(root, Deadline(20), *step, reads=True)
    tree = worktrees.add_worktree(root, "checkout", "HEAD")
    (tree / form).write_bytes(_AFTER.encode())
    (tree / "site/checkout/tracking.js").write_bytes(_NEW.encode())
    # Its thread's rows name the root, so this has to outlast them.
    remember_place(workspace, "38", tree, now + 30 * 86_400)
    return workspace

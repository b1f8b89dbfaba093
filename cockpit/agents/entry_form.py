"""What a thread of any agent is told about the bank entry that it is to write."""

ENTRY_FORM = """\
Write for a reader who has not seen this conversation. Cockpit adds the heading and the files touched.
Leave out a part that would be empty.

The goal, and each line under User said, Decisions, Tried and failed and Open loops, is given to every later
thread of this session until it is settled. So make each one short line that is clear on its own, with the
exact names of files, commands and values, and do not repeat a line that already stands.

```markdown
One sentence that says where things stand.

**Goal:** What the session is for, in one sentence. Only if it is new or has changed.

**User said**
- Each instruction, correction, preference or refusal of the user's that still holds, in their own key words.
  Go through all their messages, from the first. Leave out a request that was carried out and is over.

**Done**
- What was done or found out, with its cause and the names needed to find it again.

**Decisions**
- What was chosen, and over what, because of what.

**Tried and failed**
- What did not work and why, so that nobody tries it again.

**Open loops**
- Work that is still owed, or a question that is still open. Not mere ideas.

**Settled**
- [id] How it ended. One for each line under "What stands" above that is now done, withdrawn or replaced.

**Next action:** The one concrete thing to do first.
```"""

"""What two of the demo's threads say and do, step by step, so that there is a conversation to watch."""

from cockpit.agents.claude.sample import Transcript

_FAILURE = """\
FAIL  checkout/basket.test.js
  ✕ a saved basket survives the migration
    expected 3 items, received 0
Tests: 1 failed, 41 passed"""
_WARNING = """\
One test fails, because staging still has the old schema. Careful: the migration **drops `legacy_baskets`**.

| Table | Rows | Afterwards |
| --- | ---: | --- |
| baskets | 12,408 | copied |
| legacy_baskets | 4,000 | dropped |"""
_LINK_CHECK = {"command": "npm run check-links marketing/", "description": "Check the newsletter's links"}
_BROKEN_LINK = (
    "✓ /teas/first-flush\n✓ /brewing-guide\n✗ /offers/spring-25  404 Not Found\n1 of 3 links is broken"
)
_SUBJECT_LINES = """\
The links are sound. These subject lines go into the split test:

1. **The first flush is here**, which is plain
2. **Spring, in a cup**, which is shorter

```html
<a href="/offers/spring">Taste it first</a>
```"""
NEWSLETTER = "marketing/spring-newsletter.md"


def edit_of(path: object, old: str, new: str) -> dict[str, str]:
    return {"file_path": str(path), "old_string": old, "new_string": new}


def _run(thread: Transcript, ts: float, given: dict[str, str], output: str, *, failed: bool = False) -> None:
    thread.result(ts, thread.ask(ts, "Bash", given), output, failed=failed)


def lead_up_to_the_migration(thread: Transcript, ts: float) -> None:
    for name in ("db/schema.sql", "db/migrate.js", "site/checkout/basket.test.js"):
        thread.call(ts, "Read", {"file_path": str(thread.cwd / name)})
    _run(thread, ts, {"command": "npm test"}, _FAILURE, failed=True)
    thread.reply(ts, _WARNING)


class Newsletter:
    """The marketing thread polishes a newsletter, in steps that each add a block or end a call."""

    STEPS = 16

    def __init__(self, thread: Transcript) -> None:
        self._thread, self._running = thread, ""

    def play(self, step: int, now: float) -> None:
        thread, path = self._thread, self._thread.cwd / NEWSLETTER
        thread.tokens += 2500
        if step == 0:
            thread.reply(now, "I will read the draft and the style guide, and then tighten the opening.")
        if step in (0, 1, 2):
            name = (NEWSLETTER, "marketing/style-guide.md", "marketing/winter-newsletter.md")[step]
            thread.call(now, "Read", {"file_path": str(thread.cwd / name)})
        elif step == 4:
            old = "We are pleased to announce that our spring teas have arrived."
            thread.call(now, "Edit", edit_of(path, old, "The first flush is here.\nIt was picked in March."))
        elif step in (5, 11):
            self._running = thread.ask(now, "Bash", _LINK_CHECK)
        elif step == 7:
            thread.result(now, self._running, _BROKEN_LINK, failed=True)
        elif step == 8:
            thread.reply(now, "The offer's page moved to `/offers/spring`. I will mend the link.")
        elif step == 9:
            thread.call(now, "Edit", edit_of(path, "(/offers/spring-25)", "(/offers/spring)"))
        elif step == 13:
            thread.result(now, self._running, "All 3 links are sound")
        elif step == 14:
            thread.reply(now, _SUBJECT_LINES)

"""The private parts of Textual that Cockpit relies on are still there, and only one module uses them."""

import inspect
import re

from textual.app import App
from textual.message_pump import MessagePump

from cockpit.widgets import textual_private
from support.shared import REPOSITORY


def test_the_overridden_methods_exist_with_the_same_parameters():
    overridden = (
        (textual_private.SurvivesErrors._dispatch_message, MessagePump._dispatch_message),
        (textual_private.SurvivingApp._handle_exception, App._handle_exception),
    )
    for ours, theirs in overridden:
        assert list(inspect.signature(ours).parameters) == list(inspect.signature(theirs).parameters)


async def test_the_called_parts_exist(monkeypatch):
    app, written = App(), []
    async with app.run_test() as pilot:
        app.notify("Hello")
        await pilot.pause()
        (toast,) = textual_private.toasts(app)
        textual_private.remove_toast(app, toast)
        assert textual_private.toasts(app) == []
        monkeypatch.setattr(app._driver, "write", written.append)
        textual_private.write_to_terminal(app, "title")
        assert written == ["title"]
        textual_private.forget_painted_lines()
        assert textual_private.StylesCache.get_inner_outer.cache_info().currsize == 0


def test_no_other_module_uses_them():
    inherited = {name for name in dir(App()) if re.match("_[a-z]", name)}
    private = re.compile(
        r"\btextual\._|\bapp\._\w|\b(?:_notifications|_unnotify|_driver|_handle_exception)\b"
    )
    assert {"_notifications", "_unnotify", "_driver", "_handle_exception"} <= inherited
    sources = [*(REPOSITORY / "cockpit/tui").rglob("*.py"), *(REPOSITORY / "widgets").glob("*.py")]
    assert [path.name for path in sources if private.search(path.read_text("utf-8"))] == [
        "textual_private.py"
    ]

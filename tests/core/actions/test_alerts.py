"""One alert for each change."""

import sys
import time

from cockpit.core.actions.alerts import Alerts, desktop_command
from support.project import ago


def test_each_change_alerts_once_across_restarts_unless_snoozed(project):
    thread = project.thread(9000)
    project.session(threads=[thread])
    alerts = Alerts(project.workspace)

    def news():
        return [piece.kind for piece in alerts.news(project.board())]

    thread.register(ago(3), "waiting")
    assert [news(), news(), Alerts(project.workspace).news(project.board())] == [["needs-you"], [], []]
    thread.register(ago(2), "waiting")
    assert news() == ["needs-you"]
    thread.reply(ago(1), "Done", 330_000)
    thread.register(ago(1), "idle")
    assert news() == ["critical", "finished"]
    thread.row("system", time.time(), subtype="away_summary")
    project.run("bank", "32", "--note", "Saved")
    assert news() == []
    thread.prompt(time.time() + 1, "More")
    assert news() == []

    row = project.board().rows[0]
    assert alerts.toggle_snooze(row, time.time())
    thread.register(time.time() - 2, "waiting")
    assert news() == []
    assert alerts.toggle_snooze(row, time.time()) is None
    assert news() == ["needs-you"]


def test_the_users_command_gets_the_text_as_data(project):
    thread = project.thread(9000)
    project.session(name="$(touch x) & co", threads=[thread])
    thread.register(ago(3), "waiting")
    code = "import os; open('a', 'w').write(os.environ['COCKPIT_ALERT_TEXT']); os.rename('a', 'said')"
    project.configure(f"command = ['{sys.executable}', '-c', \"{code}\"]")
    alerts = Alerts(project.workspace)
    alerts.send(*alerts.news(project.board()))
    deadline = time.time() + 60
    while not (project.root / "said").exists() and time.time() < deadline:
        time.sleep(0.05)
    assert project.read("said") == "32 $(touch x) & co waits for permission (3m)"


def test_desktop_notices_never_put_the_text_in_a_script():
    text = '" & do shell script "x'
    assert [desktop_command(text, system).count(text) for system in ("linux", "darwin", "win32")] == [1, 1, 0]
    assert not any(
        text in word for word in desktop_command(text, "darwin")[:-1] + desktop_command(text, "win32")
    )


def test_filing_a_thread_does_not_repeat_its_alert(project):
    project.session()
    thread, alerts = project.thread(9000), Alerts(project.workspace)
    thread.register(ago(1), "waiting")
    assert [piece.kind for piece in alerts.news(project.board())] == ["needs-you"]
    project.run("adopt", thread.id, "32")
    assert alerts.news(project.board()) == []

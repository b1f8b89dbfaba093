"""What only a real terminal shows: the title, the bell, the editor, the clipboard and questions."""

import sys
import time


def program(project, name):
    """A stand-in on PATH that notes its arguments."""
    script = project.home / "bin" / name
    script.write_text(f'#!/bin/sh\necho "$@" >> {project.home}/{name}.log\n')
    script.chmod(0o755)
    log = project.home / f"{name}.log"
    return lambda: log.read_text() if log.exists() else ""


def test_an_alert_reaches_the_title_the_bell_and_the_desktop(project, lab):
    (project.home / "cockpit/config.toml").unlink()
    notices, thread = program(project, "notify-send"), project.thread(9000)
    project.session(threads=[thread])
    app = lab.open("cockpit")
    lab.sees(app, "32 Targeting")
    lab.tmux("select-window", "-t", "%0")
    thread.register(time.time(), "waiting")

    def pane():
        return lab.tmux("display-message", "-p", "-t", app, "#{window_bell_flag} #{pane_title}")

    lab.until(lambda: pane() == "1 ▲ 32 Targeting waits for permission · Cockpit", "the bell and the title")
    assert lab.until(notices, "a desktop notice").count("32 Targeting waits for permission") == 1


def test_the_editor_gets_the_terminal_and_the_clipboard_the_command(project, lab):
    opened, path = program(project, "nano"), project.session()
    app = lab.open("EDITOR=nano", "cockpit")
    lab.sees(app, "Rotate the key")
    lab.press(app, "t")
    lab.sees(app, "1 open")
    lab.press(app, "e")
    line = path.read_text().split("\n").index("- [ ] Rotate the key") + 1
    assert lab.until(opened, "the editor") == f"+{line} {path}\n"
    lab.sees(app, "1 open")
    lab.press(app, ":", *"copy", "Space", "3", "2", "Enter")
    lab.sees(app, "Copied")
    assert lab.tmux("show-buffer").endswith("&& cockpit resume 32")


def test_trust_is_given_by_answering_in_a_terminal(project, lab):
    project.write(".claude/cockpit.toml", '[launch]\nmodel = "opus"')
    pane = lab.open("cockpit", "trust")
    lab.sees(pane, r'(?s)launch.model = "opus".*Accept them')
    lab.press(pane, "y", "Enter")
    lab.until(lambda: project.workspace.config.model == "opus", "the setting to take effect")


def test_the_inbox_command_serves_and_never_prints_its_token(project, lab):
    from urllib.request import ProxyHandler, build_opener

    pane = lab.open("cockpit", "inbox", "serve", "--port", "0")
    address = lab.sees(pane, r"(?s)(http://127.0.0.1:\d+).*inbox-token")[1]
    with build_opener(ProxyHandler({})).open(f"{address}/health", timeout=30) as response:
        assert response.status == 200
    assert (project.workspace.state / "inbox-token").read_text() not in lab.screen(pane)


def test_in_a_terminal_a_bug_is_a_notice_and_the_app_goes_on(project, lab):
    project.session()
    script = "import cockpit.features.handoff.since_bank as f; f.SinceBank = None; "
    script += "from cockpit.cli.main import cockpit; cockpit()"
    app = lab.open(sys.executable, "-c", script)
    lab.sees(app, "32 Targeting")
    lab.press(app, "D")
    lab.sees(app, "hit a bug and carried on: AttributeError")
    lab.press(app, "t")
    lab.sees(app, "1 open")
    log = project.home / "cockpit/state/app-failures.log"
    assert "inspect.py" in log.read_text()
    log.unlink()

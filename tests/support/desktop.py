"""A private X display with a window manager and a session bus, for real terminals."""

import contextlib
import os
import subprocess

import psutil

from support.shared import need_program


class Desktop:
    def __init__(self, lab):
        self.lab, self._started = lab, []
        self.env = lab.env | {"XDG_RUNTIME_DIR": lab.short, "NO_AT_BRIDGE": "1", "GTK_USE_PORTAL": "0"}
        self.env |= {"GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local", "LIBGL_ALWAYS_SOFTWARE": "1"}

    def __enter__(self):
        for name in ("Xvfb", "openbox", "dbus-daemon", "wmctrl", "xdotool", "xterm"):
            need_program(name)
        screen = self.start(
            "Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x800x24"
        )
        self.env["DISPLAY"] = ":" + screen.stdout.readline().strip()
        address = f"--address=unix:path={os.path.join(self.lab.short, 'bus')}"
        bus = self.start("dbus-daemon", "--session", "--nofork", "--print-address", address)
        self.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        self.start("openbox")
        self.lab.until(lambda: "Openbox" in self.run("wmctrl", "-m").stdout, "the window manager")
        return self

    def __exit__(self, *_):
        # Terminals detach, so the threads in them are found by this lab's own registry.
        threads = [entry["pid"] for entry in self.lab.threads()]
        for pid in [*threads, *(process.pid for process in reversed(self._started))]:
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill() if pid in threads else psutil.Process(pid).terminate()
        for process in self._started:
            process.wait(30)
            process.stdout.close()

    def start(self, *argv):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._started.append(subprocess.Popen(argv, env=self.env, text=True, **pipes))
        return self._started[-1]

    def run(self, *argv):
        return subprocess.run(
            argv, env=self.env, cwd=self.lab.project.root, input="", capture_output=True, text=True
        )

    def in_front(self):
        return self.run("xdotool", "getactivewindow").stdout.strip()

    def cover(self):
        """Open another window over whatever is there."""
        before = self.in_front()
        self.start("xterm", "-T", "Something else", "-e", "sleep", "600")
        self.lab.until(lambda: self.in_front() not in ("", before), "another window in front")

"""The stand-in for `claude`, installed in each of the ways in which the real one reaches a user's PATH."""

import io
import os
import shlex
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

import pytest

STAND_IN = Path(__file__).with_name("stand_in.py")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="concerns Windows only")

# As npm 11 writes them.
_HEAD = "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\nSETLOCAL\nCALL :find_dp0\n"
NPM_PROGRAM = _HEAD + '"%dp0%\\node_modules\\@anthropic-ai\\claude-code\\bin\\claude.exe"   %*\n'
NPM_SCRIPT = (
    _HEAD
    + r"""
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\cli.js" %*
"""
)


def _exe(path, code):
    """A Windows program, made as pip makes one: a launcher, the interpreter's path, and a zip."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("__main__.py", code)
    launcher = (files("pip") / "_vendor/distlib/t64.exe").read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(launcher + f'#!"{sys.executable}"\n'.encode() + archive.getvalue())


def install_stand_in(folder, how="batch"):
    """`how` matters on Windows: "native", "npm", "npm script", or a "batch" file of the user's own."""
    folder.mkdir(parents=True, exist_ok=True)
    code = STAND_IN.read_text("utf-8")
    script = folder / "claude"
    script.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(STAND_IN)])} "$@"\n'))
    script.chmod(0o755)
    if sys.platform != "win32":
        return script
    if how == "native":
        _exe(folder / "claude.exe", code)
    elif how == "npm":
        _exe(folder / "node_modules/@anthropic-ai/claude-code/bin/claude.exe", code)
        (folder / "claude.cmd").write_text(NPM_PROGRAM)
    elif how == "npm script":
        _exe(folder / "node.exe", f"import sys\nassert sys.argv.pop(1).endswith('cli.js')\n{code}")
        (folder / "node_modules").mkdir()
        (folder / "node_modules/cli.js").touch()
        (folder / "claude.cmd").write_text(NPM_SCRIPT)
    else:
        (folder / "claude.cmd").write_text(f'@"{sys.executable}" "{STAND_IN}" %*\n', "oem")
    return script

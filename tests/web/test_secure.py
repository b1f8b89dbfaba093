"""The page works in a browser over TLS, and behind a reverse proxy."""

import asyncio
import contextlib
import shutil
import socket
import subprocess

import pytest

from cockpit.base.system.waiting import soon
from cockpit.core.sessions import outbox
from support.hooks import asking
from support.web import Served, browsing, needed, sees, tap, visit

# Apart from its own folders, this is nginx as it comes: it buffers, speaks HTTP/1.0 and rewrites Host.
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{
    listen 127.0.0.1:{outer} ssl; ssl_certificate "{pem}"; ssl_certificate_key "{pem}";
    location / {{ proxy_pass http://127.0.0.1:{inner}; }}
  }}
}}"""


@pytest.fixture
def pem(project):
    needed(shutil.which("chromium"), "Chromium")
    path, openssl = project.home / "own.pem", needed(shutil.which("openssl"), "openssl")
    making = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", path, "-out", path]
    subprocess.run([*making, "-subj", "/CN=own"], capture_output=True, check=True)
    return path


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def proxied(pem, outer, inner):
    program = needed(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "nginx")
    (config := pem.with_name("nginx.conf")).write_text(NGINX.format(pem=pem, outer=outer, inner=inner))
    with subprocess.Popen([program, "-p", pem.parent, "-c", config, "-e", "stderr"]) as proxy:
        try:
            assert soon(lambda: is_listening(outer), 30)
            yield
        finally:
            proxy.terminate()


async def a_request_comes_by_itself_and_a_card_is_answered(project, served):
    thread = project.thread(1000)
    project.session(threads=[thread], pending="- [ ] Choose the paper (waiting on you)")
    async with browsing(served, ignore_https_errors=True) as page:
        assert page.url.startswith("https://")
        assert [cookie["secure"] for cookie in await page.context.cookies()] == [True]
        with asking(project, thread, "Bash", {"command": "make release"}) as decision:
            await sees(page, "make release")
            await tap(page, "Allow")
            assert (await asyncio.to_thread(decision))["behavior"] == "allow"
        await visit(page, "/triage")
        await tap(page, "No")
        await tap(page, "Confirm")
        await sees(page, "hears at its next prompt")
    assert len(outbox.waiting(project.workspace.state, "32")) == 1


async def test_over_tls(project, pem):
    with Served("web", "--cert", str(pem)) as served:
        await a_request_comes_by_itself_and_a_card_is_answered(project, served)


async def test_behind_a_reverse_proxy(project, pem):
    outer, inner = free_ports()
    project.configure(f'[web]\naddress = "https://127.0.0.1:{outer}"')
    with proxied(pem, outer, inner), Served("web", "--port", str(inner)) as served:
        await a_request_comes_by_itself_and_a_card_is_answered(project, served)

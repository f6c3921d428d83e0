"""Real gunicorn, nginx and Redis on loopback, and the MCP SDK's own client."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support.programs import CHECKOUT, program

GUNICORN = (sys.executable, "-m", "gunicorn")
DEPLOY = CHECKOUT / "deploy"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(words, port, environment=None):
    """The process, once it listens on `port`."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            list(map(str, words)), stdout=log, stderr=log, env=os.environ | (environment or {})
        ) as process,
    ):
        try:
            for _ in range(2400):
                with socket.socket() as probe:
                    if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            assert process.poll() is None, (log.seek(0), log.read().decode())[1]
            yield process
        finally:
            process.terminate()


@contextmanager
def gunicorn(project, **variables):
    """As the systemd unit starts it. Gives the URL and the process."""
    port = free_port()
    environment = {
        "EVH_ALLOWED_HOST": "127.0.0.1",
        **{name: str(value) for name, value in variables.items()},
        "EVAL_HOME": str(project),
        "EVH_BIND": f"127.0.0.1:{port}",
    }
    with running([*GUNICORN, "-c", DEPLOY / "gunicorn.conf.py"], port, environment) as process:
        yield f"http://127.0.0.1:{port}/", process


@contextmanager
def redis(port):
    words = [program("redis-server"), "--port", port, "--bind", "127.0.0.1", "--save", ""]
    with running(words, port):
        yield


def with_client(server, talk):
    """Run `await talk(client)`, on its own thread since Playwright may hold this one's loop."""
    from mcp import Client

    async def session():
        async with Client(server) as client:
            return await talk(client)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, session()).result(300)


def over_stdio(project, *flags):
    from mcp import StdioServerParameters

    words = [str(CHECKOUT / "manage.py"), "mcp", "--project", str(project), *flags]
    return StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))


def call_all(server, calls):
    async def talk(client):
        return [await client.call_tool(name, arguments) for name, arguments in calls]

    return with_client(server, talk)


def tools_of(server):
    return {tool.name: tool for tool in with_client(server, lambda c: c.list_tools()).tools}

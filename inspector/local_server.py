"""Django's development server, on loopback and on the project's own port."""

import errno
import hashlib
import os
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.core.management.commands import runserver
from django.core.servers.basehttp import WSGIServer

CATALOG_PORTS = 18000


def project_ports(root: Path, first: int) -> Iterator[int]:
    """The project's own port in the thousand from `first`, then each next one, wrapping."""
    offset = int(hashlib.sha256(os.fsencode(root)).hexdigest(), 16) % 1000
    return (first + (offset + step) % 1000 for step in range(1000))


def serve(ports: list[int], announce: Callable[[int], None]) -> None:
    """Serve on the first of `ports` that is free, until interrupted."""

    class Server(WSGIServer):
        request_queue_size = 128

        def server_bind(self) -> None:
            for port in ports:
                self.server_address = ("127.0.0.1", port)
                try:
                    super().server_bind()
                    return
                except OSError as error:
                    if error.errno != errno.EADDRINUSE or port == ports[-1]:
                        raise

        def get_request(self) -> tuple[socket.socket, Any]:
            connection, address = super().get_request()
            # Without this, each request on a kept-alive connection waits 40 ms for an ACK.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return connection, address

    class Runserver(runserver.Command):
        server_cls = Server

        def check_migrations(self) -> None:
            """There is no database."""

        def on_bind(self, server_port: int) -> None:
            announce(server_port)

    Runserver().handle(
        addrport=f"127.0.0.1:{ports[0]}",
        use_ipv6=False,
        use_threading=True,
        use_reloader=False,
        skip_checks=True,
    )

"""Asking a running server's API."""

import http.client
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from tests.support.commands import strict_json


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return strict_json(self.text)


def get(url, path, headers=None, method="GET", body=None, **parameters):
    """`url` is the server's, ending in a slash. A list is a repeated parameter."""
    base, query = urlsplit(url), urlencode(parameters, doseq=True)
    connection = http.client.HTTPConnection(base.netloc, timeout=120)
    try:
        target = base.path + path + (f"?{query}" if query else "")
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()

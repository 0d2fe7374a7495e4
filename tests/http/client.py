"""A small HTTP client for the tests: JSON, multipart and raw bytes."""

import http.client
import json
import re
import socket
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

import numpy as np
from gltf_validator import REPLIES

TIMEOUT = 60
BOUNDARY = "------------------------facewarp7d1c0a"


def to_json(value):
    return json.dumps(value, default=lambda array: array.tolist()).encode()


def to_bytes(value):
    if isinstance(value, bytes):
        return value
    return value.encode() if isinstance(value, str) else to_json(value)


def multipart_body(parts):
    """Encodes a dict or a list of (name, value). A value is bytes, text, JSON data or a tuple (file name, value)."""
    body = b""
    for name, value in parts.items() if isinstance(parts, dict) else parts:
        disposition = f'form-data; name="{name}"'
        if isinstance(value, tuple):
            disposition += f'; filename="{value[0]}"'
            value = value[1]
        body += f"--{BOUNDARY}\r\nContent-Disposition: {disposition}\r\n\r\n".encode() + to_bytes(value) + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode()


def uploads_of(body):
    """(file name or None, content) for each part of a multipart body, or for a plain one."""
    if not isinstance(body, bytes):
        return []
    parts = [part.partition(b"\r\n\r\n") for part in body.split(f"--{BOUNDARY}".encode())[1:-1]]
    names = (re.search(r'filename="(.*)"', head.decode(errors="replace")) for head, _, _ in parts)
    return [(name and name[1], part[2][:-2]) for name, part in zip(names, parts)] or [(None, body)]


@dataclass(repr=False)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def of(cls, response, target="", sent=None):
        reply = cls(response.status, response.headers, response.read())
        REPLIES.watch(reply, target, uploads_of(sent))
        return reply

    def __repr__(self):
        return f"<{self.status} {self.body[:400]!r}>"

    def ok(self):
        assert 200 <= self.status < 300, self
        return self

    def json(self):
        return json.loads(self.ok().body)

    def vertices(self):
        """The vertices of a JSON, OBJ or f32 reply."""
        media_type = self.ok().headers.get_content_type()
        if media_type == "application/json":
            return np.array(self.json()["vertices"], float)
        if media_type == "application/octet-stream":
            return np.frombuffer(self.body, "<f4").reshape(-1, 3).astype(float)
        return obj_rows(self.body, b"v")

    def problem(self, status, *words, code=None):
        """Asserts an RFC 9457 error with this status, whose detail holds all the words."""
        assert self.status == status, self
        assert self.headers.get_content_type() == "application/problem+json"
        problem = json.loads(self.body.decode())
        assert problem["status"] == status and problem["code"] and problem["detail"]
        assert code in (None, problem["code"]), problem
        assert all(word in problem["detail"] for word in words), problem
        return problem


def obj_rows(text, keyword):
    """The first three numbers of each OBJ line that starts with the keyword."""
    lines = (line.split() for line in text.splitlines())
    return np.array([words[1:4] for words in lines if words[:1] == [keyword]], float)


def read_reply(connection):
    """Reads one reply from a socket."""
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply.of(response)


class Client:
    tls = None  # an ssl.SSLContext, for a server with a certificate

    def __init__(self, url):
        self.url = url
        self.host, self.port = urlsplit(url).hostname, urlsplit(url).port

    def request(self, method, path, body=None, headers=None, query=None):
        """A body that is an iterator is sent in chunks."""
        connection = http.client.HTTPConnection(self.host, self.port, timeout=TIMEOUT)
        try:
            connection.sock = self.connect()
            target = f"{path}?{urlencode(query)}" if query else path
            connection.request(method, target, body, headers or {})
            return Reply.of(connection.getresponse(), target, body)
        finally:
            connection.close()

    def get(self, path, headers=None, query=None):
        return self.request("GET", path, None, headers, query)

    def post(self, path, value, headers=None, query=None):
        """Posts JSON data, which may hold NumPy arrays. Bytes and text go as they are."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self.request("POST", path, to_bytes(value), headers, query)

    def multipart(self, path, parts, headers=None, query=None):
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}", **(headers or {})}
        return self.request("POST", path, multipart_body(parts), headers, query)

    def upload(self, mesh):
        """Stores a mesh and returns its id."""
        return self.request("POST", "/v1/meshes", to_bytes(mesh)).json()["id"]

    def connect(self):
        connection = socket.create_connection((self.host, self.port), TIMEOUT)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.tls.wrap_socket(connection, server_hostname=self.host) if self.tls else connection

    def raw(self, data):
        """Sends bytes as they are and reads one reply."""
        with self.connect() as connection:
            connection.sendall(data)
            return read_reply(connection)

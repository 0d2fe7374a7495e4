"""One client of the soak: a kept-alive connection that retries when it is told to, and counts what it gets."""

from __future__ import annotations

import http.client
import math
import socket
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from client import BOUNDARY, Reply, multipart_body, to_json

# Seconds after which silence is a hang, and refusals without load are a fault. Ample for a slow machine.
PATIENCE = 240
IDLE_TIMEOUT = 15  # the server's


@dataclass(frozen=True)
class Request:
    path: str
    pieces: Sequence[bytes] = ()  # of the body; a huge one repeats a piece
    headers: dict[str, str] = field(default_factory=dict)
    method: str = "POST"

    @classmethod
    def json(cls, operation: str, **fields: object) -> Request:
        return cls(f"/v1/{operation}", [to_json(fields)], {"Content-Type": "application/json"})

    @classmethod
    def form(cls, operation: str, file: Sequence[bytes], **fields: object) -> Request:
        """The pieces of `file` become the part named mesh, and are not copied."""
        before, after = multipart_body({"request": fields, "mesh": ("mesh.obj", b"\0")}).split(b"\0")
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        return cls(f"/v1/{operation}", [before, *file, after], headers)

    def head(self) -> bytes:
        headers = {"Host": "localhost", "Content-Length": sum(map(len, self.pieces)), **self.headers}
        lines = [f"{self.method} {self.path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode()


class Caller:
    def __init__(self, port: int, seed: Sequence[int]) -> None:
        self.port = port
        self.random = np.random.default_rng(seed)
        self.kind = ""
        self.end = math.inf  # of the load. Until then, an overloaded server may refuse as often as it must.
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.connection: socket.socket | None = None
        self.last_began = 0.0

    def count(self, outcome: object) -> None:
        self.outcomes[self.kind, str(outcome)] += 1

    def choose(self, choices: Sequence):
        return choices[self.random.integers(len(choices))]

    def connect(self) -> socket.socket:
        if not self.connection:
            self.connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.connection

    def hang_up(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None

    def begin(self, request: Request) -> socket.socket:
        """Sends the head. The last reply may have lain in the socket's buffer, while the server counted idle time."""
        if time.monotonic() > self.last_began + IDLE_TIMEOUT / 2:
            self.hang_up()
        self.last_began = time.monotonic()
        self.connect().sendall(request.head())
        return self.connect()

    def send(self, request: Request) -> None:
        connection = self.begin(request)
        if "Expect" in request.headers and connection.recv(12, socket.MSG_PEEK | socket.MSG_WAITALL) != b"HTTP/1.1 100":
            return
        for piece in request.pieces:
            connection.sendall(piece)

    def receive(self, read: Callable[[http.client.HTTPResponse], bytes] = http.client.HTTPResponse.read) -> Reply:
        """`read` takes the body of a success."""
        with http.client.HTTPResponse(self.connect()) as response:
            response.begin()
            self.count(response.status)
            body = read(response) if response.status < 300 else response.read()
        reply = Reply(response.status, response.headers, body)
        if response.will_close:
            self.hang_up()
        assert reply.status < 500, reply
        if reply.status == 429:
            reply.problem(429)
            assert reply.headers.get("Retry-After", "").isdigit(), "a 429 has no Retry-After"
        return reply

    def ask(self, request: Request, read: Callable[..., bytes] = http.client.HTTPResponse.read) -> Reply:
        """The first reply that is not a 429."""
        while True:
            self.send(request)
            reply = self.receive(read)
            if reply.status != 429:
                return reply
            assert time.monotonic() < self.end + PATIENCE, f"still refused {PATIENCE} s after the load: {reply}"
            time.sleep(int(reply.headers["Retry-After"]))

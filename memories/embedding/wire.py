"""How the model service and its clients talk: a request, then its reply, over a Unix socket.

A message is two lengths, a JSON object, and the bytes of any float32 vectors.
"""

import json
import os
import socket
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

LENGTHS = struct.Struct("!II")
IDLE_SECONDS = 10  # The service hangs up on a client that has been silent for this long.
LONGEST_MESSAGE = 64 * 2**20
LONGEST_ADDRESS = 100  # The limit is 108 bytes on Linux and 104 on macOS.


@contextmanager
def address(path: Path) -> Iterator[str]:
    """A name for the socket that is short enough to bind or connect to, however deep its folder lies."""
    if len(os.fsencode(path)) <= LONGEST_ADDRESS:
        yield str(path)
        return
    with tempfile.TemporaryDirectory(dir="/tmp") as private:  # Not TMPDIR, which may be as long.
        shortcut = Path(private, "data")
        shortcut.symlink_to(path.parent.absolute())
        yield str(shortcut / path.name)


def send(connection: socket.socket, message: dict[str, Any], vectors: bytes = b"") -> None:
    text = json.dumps(message).encode()
    connection.sendall(LENGTHS.pack(len(text), len(vectors)) + text + vectors)


def receive(connection: socket.socket) -> tuple[dict[str, Any], bytearray]:
    text_length, vectors_length = LENGTHS.unpack(_read(connection, LENGTHS.size))
    body = _read(connection, text_length + vectors_length)
    return json.loads(body[:text_length]), body[text_length:]


def _read(connection: socket.socket, size: int) -> bytearray:
    if size > LONGEST_MESSAGE:
        raise ConnectionError("the message is too long")
    data = bytearray()
    while len(data) < size:
        if not (chunk := connection.recv(min(size - len(data), 2**18))):
            raise ConnectionError("the connection closed in the middle of a message")
        data += chunk
    return data

"""Sends plain values over a stream. Each message starts with its length."""

import struct
from typing import IO, Any

from grader.checks import values

LENGTH = struct.Struct("!I")
IMPORTING = "importing"

Json = dict[str, Any]


def encode(message: Any) -> bytes:
    encoded = values.dumps(message)
    return LENGTH.pack(len(encoded)) + encoded


def send(stream: IO[bytes], message: Any, already_encoded: bytes = b"") -> None:
    stream.write(encode(message) + already_encoded)
    stream.flush()


def receive(stream: IO[bytes], max_bytes: int = 2**32) -> Any:
    """Raises EOFError at the end of the stream, and ValueError for what is malformed or too long."""
    (length,) = LENGTH.unpack(_read(stream, LENGTH.size))
    if length > max_bytes:
        raise ValueError("the message is too long")
    return values.loads(_read(stream, length))


def _read(stream: IO[bytes], size: int) -> bytes:
    content = stream.read(size)
    if len(content) < size:
        raise EOFError
    return content

"""What the grader and a worker send each other.

A request is a pickle, since a worker trusts the grader. A reply may be forged by the student's code, so it
is a plain value in JSON, after its length.
"""

import pickle
import struct
from typing import IO, Any

from grader.checks import values

LENGTH = struct.Struct("!I")
IMPORTING = "importing"

Json = dict[str, Any]


def pickled(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def send_request(stream: IO[bytes], request: Any) -> None:
    stream.write(pickled(request))
    stream.flush()


def receive_request(stream: IO[bytes]) -> Any:
    """Only for a worker. Raises EOFError at the end of the stream."""
    return pickle.load(stream)


def send_reply(stream: IO[bytes], reply: Any) -> None:
    encoded = values.dumps(reply)
    stream.write(LENGTH.pack(len(encoded)) + encoded)
    stream.flush()


def receive_reply(stream: IO[bytes], max_bytes: int) -> Any:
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

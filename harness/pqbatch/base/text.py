"""Bytes as text, and text from plug-ins, tools and files made safe to show."""

import io
from pathlib import Path
from typing import IO


def decoding(stream: IO[bytes], errors: str = "replace") -> IO[str]:
    """All text is UTF-8, with or without a byte-order mark and with any line ends. A stray byte in
    a tool's output or in outside code does no harm, so by default it is replaced."""
    return io.TextIOWrapper(stream, "utf-8-sig", errors)


def decode(raw: bytes) -> str:
    return decoding(io.BytesIO(raw)).read()


def text_of(path: Path) -> str:
    """For the files of tools, and our own. Users' files take `fileio.read_text`."""
    return decode(path.read_bytes())


def system_fact(path: str | Path) -> str:
    """Return what a file of /proc or /sys says; empty if this kernel has no such file."""
    try:
        return text_of(Path(path)).strip()
    except OSError:
        return ""


def one_line(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def printable(raw: bytes) -> str:
    """Return a plug-in's text as one line with no terminal controls."""
    return " ".join(one_line(raw.decode("utf-8-sig", "replace")).split())

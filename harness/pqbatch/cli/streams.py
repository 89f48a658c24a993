"""Standard output and error, on a disk that may fill."""

import io
import sys
from typing import Any

from pqbatch.errors import WriteError


class _Output(io.FileIO):
    """After one failure it drops what it is given, so that the exit does not fail again."""

    def __init__(self, descriptor: int, is_essential: bool) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._is_essential, self._has_failed = is_essential, False

    def write(self, data: Any) -> int:
        try:
            if not self._has_failed:
                return super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            self._has_failed = True
            if self._is_essential:
                raise WriteError("to standard output", error) from None
        return len(data)


def open_streams() -> None:
    """Results that cannot be written are an error. Progress that cannot must not stop a run."""
    results, progress = _Output(1, is_essential=True), _Output(2, is_essential=False)
    sys.stdout = io.TextIOWrapper(
        io.BufferedWriter(results), "utf-8", "replace", line_buffering=results.isatty()
    )
    sys.stderr = io.TextIOWrapper(
        io.BufferedWriter(progress), sys.stderr.encoding, "backslashreplace", line_buffering=True
    )

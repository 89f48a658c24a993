"""One runner process, and the messages to and from it (see runner/channel.h)."""

import ctypes
import fcntl
import os
import platform
import selectors
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from enum import Enum

from pqbatch.base import cores, memory, paths
from pqbatch.base.text import printable, text_of
from pqbatch.errors import InputError, UnavailableError, unknown_name

Word = bytes | str | int
Draw = Callable[[int, int], bytes]  # randomness for an item, of a length

DEFAULT_TIMEOUT_S = 20.0
_LIBC = ctypes.CDLL(None, use_errno=True)
_LENGTH = struct.Struct("=Q")
_CHUNK_BYTES = 1 << 20
_KEPT_OUTPUT_BYTES = 2048
# A batch lies in the runner's messages and in its buffers, and a plug-in may keep it in forms of
# its own.
_BATCH_COPIES = 8
_EMULATION_SLOWDOWN = 10
_CROSS_TARGET = "aarch64"
_CROSS_EMULATOR = "qemu-aarch64 -cpu max"


class Tool(Enum):
    """What counts instructions (see runner/instruction_counter.h)."""

    HARDWARE = "perf_event_open"
    QEMU = "qemu's plug-in interface"
    QEMU_7 = "qemu's plug-in interface, version 7"
    BLOCKS = "the runner's block counter"
    CALLGRIND = "valgrind's callgrind"

    def wrap(self, emulator: list[str], tally: int) -> list[str]:
        """Return what to start the runner under, for counts to go to the descriptor `tally`."""
        if self in (Tool.QEMU, Tool.QEMU_7):
            name = "qemu-counter.so" if self is Tool.QEMU else "qemu-counter-7.so"
            plugin = str(paths.native() / name).replace(",", ",,")
            return [*emulator, "-plugin", f"file={plugin}"]
        if self is Tool.CALLGRIND:
            options = ["--quiet", "--tool=callgrind", "--vgdb=no", "--combine-dumps=yes"]
            options += ["--zero-before=start_counting", "--dump-before=finish_counting"]
            options += [f"--callgrind-out-file=/proc/self/fd/{tally}"]
            return [*(emulator or ["valgrind"]), *options]
        return emulator


# What the runner is given in place of a descriptor.
_OWN_COUNTERS: dict[Tool | None, int] = {Tool.HARDWARE: -1, Tool.BLOCKS: -2}


@dataclass(frozen=True)
class Launch:
    """How runners are started, and how long they may stay silent."""

    emulator: str = ""
    timeout_s: float = DEFAULT_TIMEOUT_S
    target: str = ""  # the architecture of a cross build; see `on`
    tool: Tool | None = None

    @staticmethod
    def on(architecture: str, emulator: str = "", timeout_s: float = DEFAULT_TIMEOUT_S) -> "Launch":
        """Return the native launch if that is this machine's architecture, else the cross one."""
        if architecture in ("", platform.machine()):
            return Launch(emulator, timeout_s)
        if architecture != _CROSS_TARGET:
            raise unknown_name("target", architecture, [_CROSS_TARGET, platform.machine()])
        return Launch(emulator or _CROSS_EMULATOR, timeout_s, architecture)

    @property
    def architecture(self) -> str:
        return self.target or platform.machine()

    def core_kind(self) -> cores.CoreKind | None:
        """Return the host's kind of core that it measures on. No emulated figure depends on it."""
        return None if self.emulator else cores.core_kind()

    def command(self, tally: int = -1) -> list[str]:
        try:
            emulator = shlex.split(self.emulator)
        except ValueError as error:
            raise InputError(f"cannot read --emulator {self.emulator!r}: {error}") from None
        if emulator and not shutil.which(emulator[0]):
            raise InputError(f"the emulator {emulator[0]} is not installed (try qemu-user)")
        runner = paths.native(self.target) / "pqbatch-runner"
        if not runner.exists():
            raise InputError(
                f"nothing is built for {self.target}; run `make arm` in a checkout"
                if self.target
                else "the runner is not built; run ./run_bench.sh or `pip install .`"
            )
        return [*(self.tool.wrap(emulator, tally) if self.tool else emulator), str(runner)]

    def environment(self) -> dict[str, str]:
        # Google Benchmark takes filters and repetitions from these.
        kept = {k: v for k, v in os.environ.items() if not k.startswith("BENCHMARK_")}
        if self.target:
            kept.setdefault("QEMU_LD_PREFIX", text_of(paths.native(self.target) / "sysroot"))
        return kept

    def patience_s(self, expected_s: float) -> float:
        """Return how long to wait for work that should take about `expected_s`."""
        is_slow = self.emulator or self.tool is Tool.CALLGRIND
        return self.timeout_s * (_EMULATION_SLOWDOWN if is_slow else 1) + 20 * expected_s

    def options(self) -> list[str]:
        words = ["--target", self.target] if self.target else []
        if self.emulator != Launch.on(self.target).emulator:
            words += ["--emulator", self.emulator]
        if self.timeout_s != DEFAULT_TIMEOUT_S:
            words += ["--timeout", f"{self.timeout_s:g}s"]
        return words


class Reply:
    """The words of a message, read from the front."""

    def __init__(self, words: Sequence[bytes]) -> None:
        self._words = list(reversed(words))

    def __bool__(self) -> bool:
        return bool(self._words)

    def raw(self) -> bytes:
        return self._words.pop()

    def text(self) -> str:
        return printable(self._words.pop())

    def number(self) -> int:
        return int(self._words.pop())

    def take(self, count: int) -> tuple[bytes, ...]:
        """Return the next words, unread."""
        taken = tuple(self._words[: -count - 1 : -1])
        del self._words[len(self._words) - count :]
        return taken

    def last_number(self) -> int:
        return int(self._words.pop(0))


class RunnerError(Exception):
    """The runner is gone. The message completes a sentence about the plug-in: "crashed ..."."""


class RefusalError(RunnerError):
    """The runner's last message, of a kind that the caller words."""

    def __init__(self, kind: str, reply: Reply) -> None:
        super().__init__(kind)
        self.kind = kind
        self.reply = reply


def _file_in_memory(name: bytes) -> int:
    """A Python that was built for old C libraries, as conda's is, has no os.memfd_create."""
    descriptor: int = _LIBC.memfd_create(name, 0)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.set_inheritable(descriptor, False)
    return descriptor


class Runner(AbstractContextManager["Runner"]):
    def __init__(self, launch: Launch, hears_stdout: bool = False, measures: bool = True) -> None:
        """Of what a plug-in prints, only the end is kept. Unheard, printing costs it least. A
        runner that `measures` keeps to one kind of core."""
        launch.command()  # both refuse before anything is opened
        self._allowance = memory.allowance()
        self._launch = launch
        self._socket, theirs = socket.socketpair()
        # The runner says one thing and then waits, so no message is ever left in this buffer.
        self._incoming = self._socket.makefile("rb")
        self._notice = _file_in_memory(b"pqbatch-notice")
        self._tally = _file_in_memory(b"pqbatch-tally")
        fcntl.fcntl(self._tally, fcntl.F_SETFL, os.O_APPEND)
        self._output_tail = b""
        kind = launch.core_kind() if measures else None
        numbers = [theirs.fileno(), self._notice, *(kind.events if kind else ())]
        with theirs, cores.held_to(kind.cpus) if kind else nullcontext():
            self._process = subprocess.Popen(
                [*launch.command(self._tally), *map(str, numbers)],
                pass_fds=(theirs.fileno(), self._notice, self._tally),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if hears_stdout else subprocess.DEVNULL,
                stderr=subprocess.STDOUT if hears_stdout else subprocess.PIPE,
                env=launch.environment(),
                # Ctrl-C must reach only us, or it would look like a crash of the plug-in.
                start_new_session=True,
            )
        self._memory = memory.MemoryWatch(self._process.pid, self._allowance)
        output = self._process.stdout or self._process.stderr
        assert output is not None
        self._output = output
        os.set_blocking(self._output.fileno(), False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._selector.register(self._output, selectors.EVENT_READ)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, grace_s: float = 0) -> None:
        """An idle runner exits by itself if it is given the time."""
        if grace_s:
            self._socket.shutdown(socket.SHUT_WR)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_s)
        self._kill()
        self._selector.close()
        self._incoming.close()
        self._socket.close()
        self._output.close()
        os.close(self._notice)
        os.close(self._tally)

    def make_room(self, batch_bytes: int) -> None:
        """Raise the limit on its memory for batches that it is to hold at one time."""
        wanted = min(self._allowance + _BATCH_COPIES * batch_bytes, memory.memory_bytes())
        self._memory.limit = max(self._memory.limit, wanted)

    def cpu_s(self) -> float:
        """Return the processor time that it has used."""
        clock = ctypes.c_int()
        if _LIBC.clock_getcpuclockid(self._process.pid, ctypes.byref(clock)) != 0:
            return 0
        return time.clock_gettime(clock.value)

    def last_printed(self) -> str:
        """Return the last line that it has printed, if any."""
        self._drain_output()
        return printable(b"".join(self._output_tail.strip().splitlines()[-1:]))[:200]

    def start_counter(self) -> None:
        self.ask(["counter", _OWN_COUNTERS.get(self._launch.tool, self._tally)])

    def announced_case(self) -> int:
        """Return the index of the timed case whose code ran last."""
        return int(_LENGTH.unpack(os.pread(self._notice, 8, 0).ljust(8, b"\0"))[0])

    def ask(
        self,
        request: Iterable[Word],
        expected_s: float = 0.0,
        draw: Draw | None = None,
    ) -> Reply:
        """Send a request and return its results, serving `draw(item, length)` meanwhile."""
        patience_s = self._launch.patience_s(expected_s)
        deadline = time.monotonic() + patience_s
        self._socket.settimeout(patience_s)
        try:
            self._send(request)
            while (kind := (reply := self._receive(deadline)).text()) == "random" and draw:
                if time.monotonic() > deadline + patience_s:
                    raise TimeoutError  # it draws without end
                self._send([draw(reply.number(), reply.number())])
        except TimeoutError:
            waited = f"no answer in {patience_s:.0f} s{self._last_words()}"
            raise RunnerError(f"hung ({waited}; see --timeout)") from None
        except (EOFError, ConnectionError):
            raise RunnerError(self._cause_of_death()) from None
        if kind == "unavailable":
            raise UnavailableError(reply.text() or "the plug-in says that it cannot run here")
        if kind == "no-counter":
            raise InputError(f"cannot count instructions: {reply.text()}; try --emulator valgrind")
        if kind == "error":
            raise RunnerError(f"failed ({reply.text()}{self._last_words()})")
        if kind != "ok":
            raise RefusalError(kind, reply)
        return reply

    def _kill(self) -> None:
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _send(self, words: Iterable[Word]) -> None:
        encoded = [word if isinstance(word, bytes) else os.fsencode(str(word)) for word in words]
        parts = [part for word in encoded for part in (_LENGTH.pack(len(word)), word)]
        self._socket.sendall(b"".join([_LENGTH.pack(len(encoded)), *parts]))

    def _receive(self, deadline: float) -> Reply:
        while not any(key.fileobj is self._socket for key, _ in self._wait(deadline)):
            self._drain_output()
        # Describing the plug-ins takes some 30,000 words, so a word costs no call of our own.
        read, unpack, words = self._incoming.read, _LENGTH.unpack, []
        try:
            for _ in range(*unpack(read(_LENGTH.size))):
                (size,) = unpack(read(_LENGTH.size))
                words.append(word := read(size) if size <= _CHUNK_BYTES else self._read_long(size))
                if len(word) < size:
                    raise EOFError
        except struct.error:  # a length was cut short
            raise EOFError from None
        return Reply(words)

    def _wait(self, deadline: float) -> list[tuple[selectors.SelectorKey, int]]:
        # One last look, since it may be we who were suspended past the deadline.
        remaining_s = deadline - time.monotonic()
        events = self._selector.select(min(max(remaining_s, 0), memory.LOOK_EVERY_S))
        if self._memory.is_exceeded():
            self._kill()
            raise RunnerError(
                f"took too much memory (over {self._memory.limit >> 20} MB; {memory.VARIABLE} "
                "allows more)"
            )
        if remaining_s <= 0 and not any(key.fileobj is self._socket for key, _ in events):
            raise TimeoutError
        return events

    def _read_long(self, size: int) -> bytes:
        """In chunks, since a length that a plug-in has spoiled must not be allocated."""
        chunks = []
        while size and (chunk := self._incoming.read(min(size, _CHUNK_BYTES))):
            chunks.append(chunk)
            size -= len(chunk)
        return b"".join(chunks)

    def _drain_output(self) -> None:
        try:
            chunk = os.read(self._output.fileno(), 1 << 16)
        except BlockingIOError:
            return
        if not chunk and self._output in self._selector.get_map():
            self._selector.unregister(self._output)
        self._output_tail = (self._output_tail + chunk)[-_KEPT_OUTPUT_BYTES:]

    def _last_words(self) -> str:
        line = self.last_printed()
        return f", after printing: {line}" if line else ""

    def _cause_of_death(self) -> str:
        try:
            code = self._process.wait(self._launch.timeout_s)
        except subprocess.TimeoutExpired:
            return "closed the runner's descriptor"
        said = self._last_words()
        if code == -signal.SIGKILL:
            return f"was killed (as happens when the machine runs out of memory{said})"
        if code < 0:
            return f"crashed ({signal.strsignal(-code)}{said})"
        return f"exited (status {code}{said})"

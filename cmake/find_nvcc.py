"""Finds an nvcc that compiles on this machine and suits its driver, for cmake/Cuda.cmake."""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import nvidia_driver

PROBE = Path(__file__).with_name("cuda_probe.cu")
SYSTEM = Path("/")
OLDEST_NVCC = (11, 8)
PINNED_MAJOR = 13  # of requirements/cuda.txt. NVIDIA's wheels of CUDA 12 have no nvcc.
OLDEST_CARD = 80
USUAL_CARDS = (80, 89, 90)
NEWER_CARDS = (100, 120)
# glibc 2.41 and 2.42 declare sinpi and rsqrt, as older CUDA headers do in another way.
WITHOUT_NEW_MATH = ["-U_GNU_SOURCE", "-D_DEFAULT_SOURCE"]
PATIENCE_S = 300


class UnusableError(Exception):
    """The message completes a sentence about an nvcc."""


@dataclass(frozen=True)
class Toolkit:
    nvcc: Path
    version: str
    headers: Path
    runtime: Path
    flags: Sequence[str]
    host_flags: Sequence[str]
    warning: str = ""


@dataclass(frozen=True)
class Refusal:
    problem: str
    remedy: str
    wants_pinned: bool = False


def installed(beyond_path: bool) -> list[Path]:
    """Return the machine's own compilers, the user's choices first."""
    folders = os.get_exec_path()
    if beyond_path:
        homes = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH")]
        versioned = sorted(SYSTEM.glob("usr/local/cuda-*"), reverse=True)
        usual = [SYSTEM / "usr/local/cuda", *versioned, SYSTEM / "opt/cuda"]
        folders += [f"{home}/bin" for home in [*homes, *usual] if home]
    found = (shutil.which("nvcc", path=folder) for folder in folders)
    return [Path(each).absolute() for each in found if each]


def run(command: Sequence[object]) -> str:
    """Return its output, or raise UnusableError with the line that says most."""
    try:
        done = subprocess.run(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnusableError(getattr(error, "strerror", "it did not finish")) from None
    if done.returncode:
        print(f"$ {' '.join(map(str, command))}\n{done.stdout[:2000]}")
        said = re.search(r"\b(?:error|fatal) *: *(?:#error )?(?:-- )?([^!\n]+)", done.stdout)
        lines = done.stdout.strip().splitlines() or [f"exit status {done.returncode}"]
        raise UnusableError((said[1] if said else lines[0]).strip()[:160])
    return done.stdout


def version_of(nvcc: Path) -> tuple[int, ...]:
    try:
        banner = re.search(r" V(\d+(?:\.\d+)+)", run([nvcc, "--version"]))
    except UnusableError as error:
        raise UnusableError(f"does not start ({error})") from None
    version = tuple(map(int, banner[1].split("."))) if banner else ()
    if version < OLDEST_NVCC:
        raise UnusableError(f"is not nvcc {dotted(OLDEST_NVCC)} or later")
    return version


def dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))


def part_of(nvcc: Path, name: str, *folders: str) -> Path:
    """Look where NVIDIA's installer and wheels, conda, and Debian's package put it."""
    top = nvcc.resolve().parent.parent
    machine = os.uname().machine
    targets = [top / "targets" / f"{each}-linux" for each in (machine, "sbsa")]
    homes = [top, *targets, nvcc.parent.parent]
    for path in (home / folder / name for home in homes for folder in folders):
        if path.is_file():
            return path
    raise UnusableError(f"has no {name}")


def host_choices(cxx: str) -> Iterator[list[str]]:
    """An nvcc refuses a compiler that is newer than itself, and there is often an older one."""
    older = (shutil.which(f"g++-{major}") for major in range(20, 8, -1))
    # With none named, nvcc takes gcc, or the one that its Debian package depends on.
    for compiler in [["-ccbin", cxx], [], *(["-ccbin", each] for each in older if each)]:
        yield compiler
        yield [*compiler, *WITHOUT_NEW_MATH]


def code_flags(nvcc: Path, cards: Sequence[int]) -> list[str]:
    """A driver compiles PTX only if it is as new as nvcc, so newer cards get machine code too."""
    newer = sorted({card // 10 * 10 for card in cards if card >= NEWER_CARDS[0]})
    known = run([nvcc, "--list-gpu-code"]).split() if newer else []
    codes = [*USUAL_CARDS, *(card for card in newer if f"sm_{card}" in known)]
    # The kernels use nothing newer than sm_80, so one PTX serves all.
    ptx = f"compute_{OLDEST_CARD}"
    return [f"-arch={ptx}", f"-code={','.join(f'sm_{code}' for code in codes)},{ptx}"]


def probe(nvcc: Path, version: Sequence[int], cxx: str, cards: Sequence[int]) -> Toolkit:
    headers = part_of(nvcc, "cuda_runtime.h", "include").parent
    multiarch = f"lib/{os.uname().machine}-linux-gnu"
    runtime = part_of(nvcc, "libcudart_static.a", "lib64", "lib", multiarch)
    flags = ["-std=c++17", "-O3", *code_flags(nvcc, cards)]
    errors = []
    with tempfile.TemporaryDirectory() as scratch:
        kernel, host = Path(scratch, "probe.o"), Path(scratch, "host.cpp")
        host.write_text("#include <cuda_runtime.h>\n#include <string>\n")
        # Debian's are the system's headers, whose order must not change.
        link = [cxx, "-std=c++17", "-shared", "-fPIC", "-Wl,-z,defs", "-idirafter", headers, host]
        link += [kernel, runtime, "-pthread", "-ldl", "-lrt", "-o", Path(scratch, "probe.so")]
        source = [f"-I{PROBE.parents[1]}", "-Xcompiler=-fPIC", "-o", kernel, "-c", PROBE]
        for host_flags in host_choices(cxx):
            try:
                run([nvcc, *flags, *host_flags, *source])
            except UnusableError as error:
                errors.append(error)
                continue
            try:
                run(link)
            except UnusableError as error:
                raise UnusableError(f"has a runtime that does not link ({error})") from None
            return Toolkit(nvcc, dotted(version), headers, runtime, flags, host_flags)
    raise UnusableError(f"cannot compile with {Path(cxx).name} ({errors[0]})")


def for_old(driver: tuple[int, int]) -> str:
    """Return the remedy for a driver that cannot run the pinned toolkit."""
    other = ", or put an nvcc 12 on the PATH (`conda install -c conda-forge cuda-nvcc-impl=12`)"
    return f"update the driver to 580 or later{other if driver[0] == 12 else ''}"


def choose(cxx: str, first: str, pinned: Path, purpose: str) -> Toolkit | Refusal:
    """With a purpose, the plug-ins may be for another machine, and this one's limits give way."""
    driver = nvidia_driver.cuda_version()
    cards = nvidia_driver.capabilities() if driver else []
    if cards and max(cards) < OLDEST_CARD and not purpose:
        return Refusal(
            f"the card has compute capability {max(cards) / 10}, and the kernels need 8.0",
            "use a newer card",
        )
    if purpose == "bundle" or (driver and not cards):  # a cluster's login node sees no card
        cards = [*cards, *NEWER_CARDS]

    ours = pinned / f"nvidia/cu{PINNED_MAJOR}/bin/nvcc"
    named = [Path(shutil.which(first) or first)] if first else []
    listed = [*named, *installed(bool(driver or purpose)), ours]
    distinct: dict[Path, Path] = {}
    for nvcc in filter(Path.is_file, listed):
        distinct.setdefault(nvcc.resolve(), nvcc)

    def is_too_new(major: int) -> bool:
        """A runtime works on every driver of its major version, and on later ones."""
        return driver is not None and major > driver[0]

    problems, versions = {}, {}
    for nvcc in distinct.values():
        try:
            versions[nvcc] = version_of(nvcc)
        except UnusableError as error:
            problems[nvcc] = f"{nvcc} {error}"
    for nvcc, version in sorted(versions.items(), key=lambda each: is_too_new(each[1][0])):
        try:
            if is_too_new(version[0]) and not purpose:
                raise UnusableError("is too new for the driver")
            toolkit = probe(nvcc, version, cxx, cards)
        except UnusableError as error:
            problems[nvcc] = f"nvcc {dotted(version[:2])} {error}"
            continue
        if driver and is_too_new(version[0]):
            warning = f"this machine's driver cannot run CUDA {version[0]}; {for_old(driver)}"
            return replace(toolkit, warning=warning)
        return toolkit

    problem = next((problems[nvcc] for nvcc in distinct.values()), "there is no nvcc")
    if driver and is_too_new(PINNED_MAJOR) and not purpose:
        limit = f"the NVIDIA driver runs only CUDA {driver[0]} or older"
        return Refusal(f"{limit}, and {problem}", for_old(driver))
    if ours.is_file():
        return Refusal(problems[distinct[ours.resolve()]], "install a g++ that this nvcc supports")
    fetch = "run `pip install --target build/nvcc -r requirements/cuda.txt`"
    return Refusal(problem, fetch, wants_pinned=True)


def survey() -> Iterator[str]:
    """Yield, without compiling, the facts whose change calls for a new search."""
    if driver := nvidia_driver.cuda_version():
        yield f"driver {dotted(driver)}"
    compilers = installed(bool(driver))
    if compilers or driver:
        compilers += [each for folder in os.get_exec_path() for each in Path(folder).glob("g++*")]
    for each in dict.fromkeys(each.resolve() for each in compilers if each.exists()):
        yield f"{each} {each.stat().st_mtime_ns}"


def as_cmake(outcome: Toolkit | Refusal) -> str:
    lines = []
    for name, value in asdict(outcome).items():
        text = ";".join(value) if isinstance(value, list) else str(value)
        lines.append(f"set(cuda_{name} [====[{text}]====])\n")
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--survey", action="store_true", help="only print what is installed")
    parser.add_argument("--out", type=Path, help="the CMake file to write")
    parser.add_argument("--cxx", help="the compiler of the host code")
    parser.add_argument("--first", default="", help="an nvcc to try before the others")
    parser.add_argument("--pinned", type=Path, help="where requirements/cuda.txt is installed")
    parser.add_argument("--for", dest="purpose", choices=["", "asked", "bundle"], default="")
    given = parser.parse_args()
    if given.survey:
        print("\n".join(survey()))
        return
    outcome = choose(given.cxx, given.first, given.pinned, given.purpose)
    given.out.parent.mkdir(parents=True, exist_ok=True)
    given.out.write_text(as_cmake(outcome), "utf-8")


if __name__ == "__main__":
    main()

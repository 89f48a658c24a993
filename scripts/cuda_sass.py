"""Reads the chain kernels' machine code, and fails if it spills or has grown too long.

Needs cuobjdump and nvdisasm on the PATH, and no card.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

# The kernel with a thread for each chain.
_CHAIN_KERNEL = re.compile(r"WalkChains.*?(Sha2|Shake)SuiteILm(\d+)E.*ThreadCore")
_INSTRUCTION_BYTES = 16
# Keccak's 22 middle rounds are a loop of two.
_KECCAK_TURNS = 11


@dataclass(frozen=True, order=True)
class Kernel:
    suite: str
    architecture: str
    registers: int
    local_bytes: int  # spills and arrays alike
    step_instructions: int


def cuobjdump(*arguments: str) -> str:
    done = subprocess.run(["cuobjdump", *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: cuobjdump failed: {done.stderr.strip()}")
    return done.stdout


def functions(dump: str) -> Iterator[tuple[str, str, str]]:
    """Yield the architecture, name and text of each function in a listing."""
    for section in re.split(r"^arch = ", dump, flags=re.MULTILINE)[1:]:
        for text in re.split(r"Function (?:: )?", section)[1:]:
            yield section.split()[0], text.split()[0].rstrip(":"), text


def step_instructions(sass: str) -> int:
    """Count one turn of the chain loop: the longest loop inside the one over tasks."""
    branches = re.findall(r"/\*([0-9a-f]+)\*/[^;]*\bBRA\b[^;]*0x([0-9a-f]+)", sass)
    jumps = [(int(target, 16), int(source, 16)) for source, target in branches]
    loops = sorted((jump for jump in jumps if jump[0] < jump[1]), key=lambda j: j[0] - j[1])
    if len(loops) < 2:
        sys.exit("error: a chain kernel has no loop over steps; was it unrolled?")
    first, last = loops[1]
    inner = [(start, end) for start, end in loops[2:] if first <= start and end <= last]
    spans = [(first, last), *inner * (_KECCAK_TURNS - 1)]
    return sum((end - start) // _INSTRUCTION_BYTES + 1 for start, end in spans)


def chain_kernels(plugin: str) -> list[Kernel]:
    usage = {
        (architecture, name): {key: int(value) for key, value in re.findall(r"(\w+):(\d+)", text)}
        for architecture, name, text in functions(cuobjdump("-res-usage", plugin))
        if _CHAIN_KERNEL.search(name)
    }
    if not usage:
        sys.exit(f"error: {plugin} has no chain kernel")
    names = ",".join({name for _, name in usage})
    kernels = []
    for architecture, name, sass in functions(cuobjdump("-sass", "-fun", names, plugin)):
        ((family, n),) = _CHAIN_KERNEL.findall(name)
        used = usage[architecture, name]
        suite = f"{family.lower()}-{8 * int(n)}"
        local_bytes = used["STACK"] + used["LOCAL"]
        kernels.append(
            Kernel(suite, architecture, used["REG"], local_bytes, step_instructions(sass))
        )
    if len(kernels) != len(usage):
        sys.exit(f"error: only {len(kernels)} of {len(usage)} chain kernels were disassembled")
    return kernels


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", help="slhdsa-cuda.so, or an object file of its kernels")
    parser.add_argument("--limit", type=int, default=1350, help="instructions a step in sha2-128")
    arguments = parser.parse_args()

    errors = []
    print("sets       target  registers  local bytes  instructions a step")
    for k in sorted(chain_kernels(arguments.plugin)):
        print(
            f"{k.suite:11}{k.architecture:6}{k.registers:11}{k.local_bytes:13}"
            f"{k.step_instructions:21}"
        )
        subject = f"error: the chain kernel of {k.suite} for {k.architecture}"
        if k.local_bytes:
            errors.append(f"{subject} has {k.local_bytes} bytes of spills or local arrays")
        if k.suite == "sha2-128" and k.step_instructions > arguments.limit:
            errors.append(
                f"{subject} takes {k.step_instructions} instructions a step; "
                f"the limit is {arguments.limit}"
            )
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())

"""Names for ARM processors, whose /proc/cpuinfo gives only numbers."""

import re

# By implementer and part, the fields of the register MIDR_EL1.
_NAMES = {
    0x41: {
        **{0xD03: "Cortex-A53", 0xD05: "Cortex-A55", 0xD07: "Cortex-A57", 0xD08: "Cortex-A72"},
        **{0xD09: "Cortex-A73", 0xD0B: "Cortex-A76", 0xD41: "Cortex-A78", 0xD42: "Cortex-A78AE"},
        **{0xD80: "Cortex-A520", 0xD81: "Cortex-A720", 0xD85: "Cortex-X925", 0xD87: "Cortex-A725"},
        **{0xD0C: "Neoverse N1", 0xD49: "Neoverse N2", 0xD8E: "Neoverse N3"},
        **{0xD40: "Neoverse V1", 0xD4F: "Neoverse V2", 0xD84: "Neoverse V3"},
    },
    0x43: {0x0AF: "ThunderX2"},
    0x46: {0x001: "A64FX"},
    0x48: {0xD01: "Kunpeng 920"},
    0x6D: {0xD49: "Azure Cobalt 100"},
    0xC0: {0xAC3: "AmpereOne", 0xAC4: "AmpereOne A"},
}
_CORE = re.compile(
    r"^CPU implementer\s*: (0x[0-9a-f]+)$.*?^CPU part\s*: (0x[0-9a-f]+)$", re.M | re.S
)


def arm_name(cpuinfo: str) -> str:
    """Return each kind of core that it lists, or nothing if it is not ARM's."""
    return " + ".join(
        f"{_NAMES.get(int(maker, 16), {}).get(int(part, 16), 'aarch64')} "
        f"(implementer {maker} part {part})"
        for maker, part in dict.fromkeys(_CORE.findall(cpuinfo))
    )


def is_imitation(architecture: str, cpu: str) -> bool:
    """Say whether qemu runs a whole container as aarch64, of which no `--emulator` tells.

    It then shows the x86 host's /proc/cpuinfo, or in later versions numbers of its own.
    """
    signs = ("(family ", "(implementer 0x00 part 0x051)")
    return architecture == "aarch64" and any(sign in cpu for sign in signs)

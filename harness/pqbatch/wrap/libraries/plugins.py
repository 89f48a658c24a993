"""Asks a built adapter for its schemes, and makes a plug-in of any of them."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pqbatch.base.text import decode, one_line
from pqbatch.errors import InputError, UnavailableError
from pqbatch.plugins import kinds
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.tools import ToolError, first_error, run_tool
from pqbatch.wrap import naming
from pqbatch.wrap.adapters import Adapter
from pqbatch.wrap.built_library import BuiltLibrary
from pqbatch.wrap.compiler import Compiler, c_string, plugin_link_flags
from pqbatch.wrap.install import Wrapped, install
from pqbatch.wrap.libraries.building import INCLUDE, BuiltAdapter, build_adapter, cache_folder

_FIELDS = ("pk", "sk", "ct", "ss", "sig")
# The bits of adapter.h, from the lowest.
_ABILITIES = (
    "LOADS_KEYS",
    "SEED_KEY",
    "TAKES_CONTEXT",
    "CAN_SIGN_DETERMINISTICALLY",
    "HAS_INTERNAL_INTERFACE",
)


@dataclass(frozen=True)
class _Scheme:
    index: int
    library: str  # with its version
    kind: kinds.Kind
    abilities: int
    sizes: dict[str, int]  # those that the adapter gave


class OpenLibrary:
    def __init__(
        self, built: BuiltAdapter, compiler: Compiler, launch: Launch, scratch: Path
    ) -> None:
        self._built, self._compiler, self._launch, self._scratch = built, compiler, launch, scratch
        self._schemes = dict(self._survey())

    @property
    def primitives(self) -> list[str]:
        return list(self._schemes)

    @property
    def title(self) -> str:
        return " and ".join(dict.fromkeys(each.library for each in self._schemes.values()))

    def _survey(self) -> Iterator[tuple[str, _Scheme]]:
        program = self._scratch / "survey"
        source = Path(__file__).with_name("survey.c")
        self._compiler.run(
            [f"-I{INCLUDE}", source, *self._built.link_flags(program), "-o", program]
        )
        try:
            printed = decode(run_tool([program]))
        except ToolError as error:
            cause = first_error(str(error)).replace(str(program), "adapter_open")
            raise InputError(f"the adapter {self._built.adapter.name} fails: {cause}") from None
        known = Catalog.schemes_only(self._launch).primitives()
        for line in re.findall(r"^scheme\t(.*)", printed, re.MULTILINE):
            name, library, version, *numbers = line.split("\t")
            index, kind, abilities, *sizes = map(int, numbers)
            if kinds.BY_NUMBER.get(kind) in (kinds.KEM, kinds.SIGNATURE):
                if not name:
                    raise InputError(f"adapter_open gives scheme {index} no name")
                title = one_line(f"{library} {version or self._built.versions.get(library, '')}")
                given = {f: size for f, size in zip(_FIELDS, sizes, strict=True) if size}
                scheme = _Scheme(index, title.strip(), kinds.BY_NUMBER[kind], abilities, given)
                yield naming.library_scheme(name, known), scheme

    def add(
        self, primitive: str, implementation: str, claims_constant_time: bool = False
    ) -> Wrapped:
        if primitive not in self._schemes:
            raise UnavailableError(f"{self.title or 'this build'} does not have {primitive}")

        def build(catalog: Catalog, output: Path) -> None:
            macros = self._macros(primitive, implementation, catalog)
            macros["CLAIMS_CONSTANT_TIME"] = int(claims_constant_time)
            lines = (f"#define SCHEME_{key} {value}\n" for key, value in macros.items())
            (self._scratch / "scheme.h").write_text("".join(lines))
            own = ["-O2", "-fPIC", f"-I{INCLUDE}", f"-I{self._scratch}"]
            linking = [*self._built.link_flags(output), *plugin_link_flags(output)]
            self._compiler.run([*own, Path(__file__).with_name("shell.c"), *linking])

        return install(naming.checked(f"{primitive}/{implementation}"), self._launch, build)

    def _macros(self, primitive: str, implementation: str, catalog: Catalog) -> dict[str, object]:
        scheme, built, machine = self._schemes[primitive], self._built, catalog.machine
        sizes = catalog.sizes_of(primitive) | scheme.sizes
        if scheme.abilities >> _ABILITIES.index("SEED_KEY") & 1 and "sk" not in scheme.sizes:
            raise InputError("a secret key that is a seed needs its sk_bytes set in adapter_open")
        made = (name for shape in scheme.kind.chain.values() for name in shape.outputs)
        for name in (name for name in made if name not in sizes):
            raise InputError(f"pqbatch does not know {primitive}: set {name}_bytes in adapter_open")
        features = set(built.adapter.cpu_features.get(machine.architecture, ()))
        if built.is_native:
            features |= self._compiler.added_features(["-march=native"], machine.features)
        texts = {
            "PRIMITIVE": primitive,
            "NAME": implementation,
            "LIBRARY": scheme.library,
            "CPU_FEATURES": " ".join(sorted(features)),
            "COMPILER": built.compiler,
            "FLAGS": built.flags,
            "SOURCE": ", ".join(filter(None, [scheme.library, built.source])),
        }
        return {
            **{key: c_string(text) for key, text in texts.items()},
            **{f"{name.upper()}_BYTES": sizes.get(name, 0) for name in _FIELDS},
            **{name: scheme.abilities >> bit & 1 for bit, name in enumerate(_ABILITIES)},
            "INDEX": scheme.index,
            "IS_KEM": int(scheme.kind is kinds.KEM),
            "HAS_OWN_RUNTIME": int(built.adapter.language == "Go"),
        }


@contextmanager
def open_library(
    adapter: Adapter,
    launch: Launch,
    compiler: Compiler,
    library: BuiltLibrary | None = None,
    flags: Sequence[str] = (),
) -> Iterator[OpenLibrary]:
    if launch.target:
        raise UnavailableError(f"it calls a whole library, so it needs a real {launch.target}")
    # The system's temporary folder may forbid running code.
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adapter-", dir=cache_folder()) as scratch:
        machine = Catalog(launch).machine
        built = build_adapter(adapter, compiler, machine, Path(scratch), library, flags)
        yield OpenLibrary(built, compiler, launch, Path(scratch))

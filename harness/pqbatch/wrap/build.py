"""Builds a PQClean folder into a plug-in, writing nothing into that folder."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.errors import InputError, unknown_name
from pqbatch.wrap.compiler import Compiler, c_string, flags_for, plugin_link_flags
from pqbatch.wrap.pqclean import PQCleanFolder

_ADAPTER = Path(__file__).with_name("pqclean_adapter.c")


def build_plugin(
    folder: PQCleanFolder, name: str, extra_flags: Sequence[str], catalog: Catalog, output: Path
) -> None:
    """Build the implementation `name` as `output`, using its folder for what is made on the way."""
    machine = catalog.machine
    for feature in set(folder.declared_features) - machine.features.keys():
        raise InputError(
            f"META.yml names an {unknown_name('CPU feature', feature, machine.features)}"
        )
    compiler, scratch = Compiler(catalog.launch.target), output.parent
    flags = ["-O3", *flags_for(folder.declared_features, machine.architecture), *extra_flags]
    features = {*folder.declared_features, *compiler.features_used(flags, machine.features)}
    primitive, _, implementation = name.partition("/")
    strings = {
        "PRIMITIVE": primitive,
        "NAME": implementation,
        "CPU_FEATURES": " ".join(sorted(features - compiler.features_used([], machine.features))),
        "KAT_SHA256": folder.kat_sha256,
        "KAT_GENERATOR": folder.kat_generator,
        "COMPILER": compiler.version(),
        "FLAGS": shlex.join(flags),
        "SOURCE": folder.provenance(),
    }
    (scratch / "wrapped.h").write_text(
        f"#define WRAPPED(name) {folder.prefix}##name\n".replace(" ##", " ")
        + f"#define WRAPPED_IS_KEM {int(folder.is_kem)}\n"
        + "".join(f"#define WRAPPED_{key} {c_string(text)}\n" for key, text in strings.items())
    )

    includes = [f"-I{folder.path}", f"-I{folder.common}"]
    # Hidden symbols are called directly, as in a static build, and not through the PLT.
    code_flags = [*flags, *includes, "-fvisibility=hidden"]
    own = compiler.compile_all(folder.sources(), code_flags, scratch / "own")
    common = compiler.compile_all(folder.common_sources(), code_flags, scratch / "common")
    shared_flags = [flag for flag in extra_flags if flag.startswith(("-D", "-U", "-I"))]
    adapter_flags = ["-O2", *shared_flags, *includes, f"-I{scratch}", f"-I{paths.NATIVE}/include"]
    adapter = compiler.compile_all([_ADAPTER], adapter_flags, scratch / "adapter")
    # Some schemes bring their own copy of a common file; theirs comes first, and is the one used.
    link_flags = [*flags, "-lm", "-Wl,-z,muldefs,--gc-sections", *plugin_link_flags(output)]
    compiler.run([*adapter, *own, *common, *link_flags])

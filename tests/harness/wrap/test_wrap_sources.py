"""wrap goes by the code that the compiler sees, and puts its generator in place of the code's."""

import platform
import shutil

import pytest

from pqbatch.errors import InputError
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.layouts import read_layout
from support import wrap_toys
from support.marks import full
from support.wrap_toys import CORE, KEM, SUPERCOP_KEM, api, loose, proof, write

add = wrap_toys.add
IDLE = ["#ifdef NEVER\n{}\n#endif\n", "/* As it was:\n{}\n*/\n"]


def layout_of(folder, *flags, **recipe):
    return read_layout(folder, platform.machine(), Hints(**recipe), flags)


@pytest.mark.parametrize("idle", [IDLE[0], full(IDLE[1])], ids=["condition", "comment"])
def test_lines_that_the_compiler_drops_decide_nothing(lab, add, idle):
    dropped = [
        '#include "crypto_kem.h"',
        '#include "zero.c"',
        "#define PQCLEAN_TOY_CRYPTO_PUBLICKEYBYTES 8",
        "#define CRYPTO_PUBLICKEYBYTES 9",
    ]
    header = idle.format("\n".join(dropped))
    folder = loose(lab, '#include "api.h"\nint zero(void);\n' + KEM.replace(" 0;", " zero();"))
    files = {"api.h": header, "old.h": idle.format(api(pk="7")), "params.h": api()}
    wrapped = add(write(folder, files | {"zero.c": "int zero(void) { return 0; }\n"}))
    assert proof(wrapped) == "roundtrip+self"
    assert "Sources: kem.c zero.c" in wrapped.notes


def test_the_users_macros_and_layout_decide_what_is_included(lab):
    header = api() + '#if defined THEIRS || defined SUPERCOP || __has_include("crypto_kem.h")\n'
    header += '#include "crypto_kem.h"\n#endif\n'
    folder = loose(lab, f'#include "api.h"\n{KEM}', header, name="a #1 $folder")
    assert layout_of(folder).layout == "nist"
    assert layout_of(folder, "-DTHEIRS").layout == "supercop"
    assert layout_of(folder, layout="supercop").api_headers == ["crypto_kem.h"]
    write(folder, {"all.c": '#ifdef WHOLE\n#include "kem.c"\n#endif\n'})
    assert [file.name for file in layout_of(folder, "-DWHOLE").parts[0].sources] == ["all.c"]
    assert layout_of(write(folder, {"goal-constbranch": ""})).layout == "supercop"


def test_a_subroutine_is_taken_only_if_it_is_included(lab, add):
    chooser = """#include "crypto_verify_8.h"
        #if crypto_verify_8_BYTES == 8 && crypto_kem_BYTES == 8
        #include "crypto_sort_int32.h"
        #endif
        #if crypto_kem_BYTES == 9
        #include "crypto_core_broken.h"
        #endif
    """
    files = {
        "crypto_kem/theirs/ref/api.h": api() + "// CRYPTO_VERSION is left out\n",
        "crypto_kem/theirs/ref/core.h": CORE,
        "crypto_kem/theirs/ref/kem.c": SUPERCOP_KEM + chooser + "char v[] = crypto_kem_VERSION;\n",
        "crypto_core/broken/ref/api.h": "",
        "crypto_core/broken/ref/core.c": "#error unfinished\n",
    }
    source = add(write(lab.folder, files) / "crypto_kem/theirs/ref").implementation.plugin.source
    assert source.endswith("with crypto_verify_8/stand-in crypto_sort_int32/stand-in")


def test_assembly_for_cortex_m_counts_only_where_it_is_assembled(lab):
    files = {"mupq/common/fips202.h": "", "crypto_kem/toy/opt/api.h": api()}
    files["crypto_kem/toy/opt/ntt.S"] = "#ifdef __thumb__\n.syntax unified\n#endif\n"
    assert layout_of(write(lab.folder, files) / "crypto_kem/toy/opt").layout == "pqm4"


def test_a_main_that_is_not_compiled_does_not_hide_its_files_error(lab, add):
    folder = loose(lab, f"{KEM}\nint broken = ;\n" + IDLE[0].format("int main(void) {}"))
    write(folder, {"aside.c": "// crypto_kem_keypair is elsewhere\n#error aside\n"})
    with pytest.raises(InputError, match=r"kem.c:\d+:\d+: error"):
        add(folder)


# Nothing that this gives comes twice, so code that still called it would fail its check.
OWN = """#include "core.h"
{storage} void {name}(byte* out, size_t n) {{ static byte next; while (n--) *out++ = ++next; }}
"""


def with_own_generator(lab, storage="", name="randombytes", file="kem.c"):
    code = OWN.format(storage=storage, name=name) + KEM.replace("randombytes", name)
    return write(lab.folder / "mine", {"api.h": api(), "core.h": CORE, file: code})


@pytest.mark.parametrize(
    ("storage", "name", "file", "compiler"),
    [
        ("", "randombytes", "kem.c", "cc"),
        ("static inline", "randombytes", "kem.c", "cc"),
        full("static", "toy_randombytes", "kem.c", "clang"),
        full("", "toy_randombytes", "kem.c", "cc"),
        full("", "randombytes", "kem.c", "clang"),
        full("", "randombytes", "kem.cpp", "gcc"),
        full("static", "fill", "kem.c", "cc"),
    ],
)
def test_our_generator_replaces_one_beside_the_scheme(lab, add, storage, name, file, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    lab.add_toy()
    functions = {"random": name} if name == "fill" else {}
    folder = with_own_generator(lab, storage, name, file)
    wrapped = add(folder, "toy/theirs", compiler=compiler, functions=functions)
    assert proof(wrapped) == "kat+roundtrip+reference:plain"


def test_a_generator_that_cannot_be_replaced_is_named(lab, add):
    with pytest.raises(InputError, match=r"kem.cpp has a randombytes of its own.*move it"):
        add(with_own_generator(lab, "static", file="kem.cpp"))
    own = OWN.format(storage="", name="randombytes").replace("(byte* out", "(int seed, byte* out")
    files = {"api.h": api(), "core.h": CORE, "kem.c": own + KEM.replace("bytes(", "bytes(1, ")}
    with pytest.raises(InputError, match=r"does not take \(bytes, length\)"):
        add(write(lab.folder / "seeded", files))

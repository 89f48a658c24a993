"""wrap on what maintainers have: built libraries, seeded functions, and no api.h."""

import shlex
import shutil
import subprocess

import pandas as pd
import pytest

from support.shortcuts import SHORT_TIMING
from support.wrap_toys import CORE, write

pytestmark = pytest.mark.shortcuts("least_check", "no_built_ins", "blank_pictures", *SHORT_TIMING)
KNOWN = "kat+roundtrip+reference:plain"

HEADER = """#include <stdint.h>
#ifndef LEVEL
#define LEVEL 8
#endif
#define JOIN(level, name) toy##level##_##name
#define AT(level, name) JOIN(level, name)
int AT(LEVEL, keypair_derand)(uint8_t pk[8], uint8_t sk[8], const uint8_t coins[2 * 4]);
int AT(LEVEL, enc_derand)(uint8_t* c, uint8_t k[8], const uint8_t* ek, const uint8_t m[8]);
int AT(LEVEL, dec)(uint8_t ss[8], const uint8_t ct[8], const uint8_t sk[8]);
"""
SEEDED = """#include "toy.h"
#include "core.h"
#ifndef NOPS
#define NOPS "0"
#endif
int AT(LEVEL, keypair_derand)(uint8_t pk[8], uint8_t sk[8], const uint8_t coins[2 * 4]) {
  __asm__ volatile(".rept " NOPS "\\nnop\\n.endr");
  memcpy(sk, coins, 8); make_pk(pk, sk); pk[0] ^= LEVEL != 8; return 0;
}
int AT(LEVEL, enc_derand)(uint8_t* c, uint8_t k[8], const uint8_t* ek, const uint8_t m[8]) {
  memcpy(c, m, 8); seal(c, k, ek); return 0;
}
int AT(LEVEL, dec)(uint8_t ss[8], const uint8_t ct[8], const uint8_t sk[8]) {
  unseal(ss, ct, sk); return 0;
}
"""
UNSEEDED = """#include "core.h"
int randombytes(byte* out, size_t n);
int own_keygen(byte* pk, byte* sk) { randombytes(sk, 8); make_pk(pk, sk); return 0; }
int own_encaps(byte* ct, byte* ss, const byte* pk) {
  randombytes(ct, 8); seal(ct, ss, pk); return 0;
}
int own_decaps(byte* ss, const byte* ct, const byte* sk) { unseal(ss, ct, sk); return 0; }
"""
UNSEEDED_H = """int own_keygen(char* pk, char* sk);
int own_encaps(char* ct, char* ss, const char* pk);
int own_decaps(char* ss, const char* ct, const char* sk);
"""


@pytest.fixture
def prefix(lab):
    lab.add_toy()
    (lab.folder / "a prefix/lib").mkdir(parents=True)
    return write(lab.folder / "a prefix", {"include/toy.h": HEADER, "core.h": CORE, "a.c": SEEDED})


def build(prefix, name, *flags, levels=(8,)):
    compiler = ["cc", "-O1", "-fPIC", "-Iinclude", *flags]
    if name.endswith(".so"):
        commands = [[*compiler, "-shared", "-Wl,-soname,libtoy.so.1", "a.c", "-o", f"lib/{name}"]]
    else:
        commands = [[*compiler, f"-DLEVEL={n}", "-c", "a.c", "-o", f"{n}.o"] for n in levels]
        commands += [["ar", "rcs", f"lib/{name}", *(f"{n}.o" for n in levels)]]
    for command in commands:
        subprocess.run(command, cwd=prefix, check=True)
    return prefix / "lib" / name


def follow(lab, *arguments):
    """Run the command that the first error gives."""
    _, _, command = lab.refuses("wrap", *arguments).partition("For example: ")
    return lab(*shlex.split(command)[1:])


def test_seeded_source_needs_no_api_h_no_randombytes_and_no_name(lab, prefix):
    done = lab("wrap", prefix)
    assert done.stdout.split()[1].startswith("toy/") and KNOWN in done.stdout
    assert "toy8_keypair_derand(pk,sk,coins) toy8_enc_derand(ct,ss,pk,coins)" in done.stderr


def test_a_library_is_found_by_file_prefix_or_pkg_config(lab, prefix):
    file = build(prefix, "libtoy.a")
    places = [file, prefix]
    if shutil.which("pkg-config"):
        text = f'Name: x\nDescription: x\nVersion: 1\nCflags: "-I{prefix}/include"\n'
        write(prefix, {"toys.pc": f'{text}Libs: "-L{prefix}/lib" -ltoy\n'})
        lab.environment["PKG_CONFIG_PATH"] = str(prefix)
        places.append("toys")
    for place in places:
        assert f"toy/library-toy  {KNOWN}" in lab("wrap", "--library", place).stdout
    assert "--source does not apply" in lab.refuses("wrap", "--library", file, "--source=a.c")
    two_builds = ["--cflags=-O0", "--cflags=-O3"]
    assert "as it was built" in lab.refuses("wrap", "--library", file, *two_builds)
    assert "no file or folder" in lab.refuses("wrap", "--library", "absent")
    assert "not a library" in lab.refuses("wrap", "--library", prefix / "a.c")
    assert "no lib*.a" in lab.refuses("wrap", "--library", prefix / "include")


def test_the_name_chooses_among_the_parameter_sets_of_a_library(lab, prefix):
    file = build(prefix, "libtoy.a", f"-I{prefix}", levels=(16, 8))
    write(prefix, {"include/toy.h": HEADER.replace("LEVEL 8", "LEVEL 16")})
    done = lab("wrap", "--library", file, "--name", "other-8/mine")
    assert "toy8_dec" in done.stderr and "reference:toy/plain" in done.stdout


def test_a_cxx_library_with_a_generator_and_inner_functions_of_its_own(lab, prefix):
    """Its header's seeded functions count, whatever else it defines."""
    inner = """
        int randombytes(byte* out, size_t n) { return 0; }
        int toy8_keypair(byte* pk, byte* sk) { return randombytes(pk, 8); }
        int inner64_dec(byte* ss, const byte* ct, const byte* sk) { return 1; }
    """
    header = f"#include <cstdint>\n{HEADER}int toy8_keypair(uint8_t* pk, uint8_t* sk);"
    write(prefix, {"a.c": SEEDED + inner})
    file = build(prefix, "libtoy.a")
    (prefix / "include/toy.h").unlink()
    write(prefix, {"include/toy.hpp": header})
    assert "reference:toy/plain" in lab("wrap", "--library", file, "--name", "other-64/a").stdout


def test_a_known_primitive_gives_the_sizes_and_a_shared_library_gets_our_randomness(lab, prefix):
    write(prefix, {"include/toy.h": UNSEEDED_H, "a.c": UNSEEDED})
    file = build(prefix, "libown.so")
    assert "--name" in lab.refuses("wrap", "--library", file)
    assert KNOWN in lab("wrap", "--library", file, "--name", "toy/own").stdout


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_two_builds_of_one_shared_library_stay_apart_and_outlive_it(lab, prefix):
    for name, nops in (("before", 7), ("before", 0), ("after", 3000)):
        file = build(prefix, "libtoy.so", f'-DNOPS="{nops}"')
        lab("wrap", "--library", file, "--name", f"toy/{name}")
    file.unlink()
    assert len(list(lab.plugins.glob("*.library"))) == 2
    cases = ["toy/before", "toy/after", "--op", "keygen", "--batch", 1]
    lab("run", *cases, "--metric", "instructions", "--out", "out")
    counts = pd.read_csv(lab.folder / "out/summary.csv", index_col=1).instructions_per_item
    assert counts["after"] - counts["before"] == pytest.approx(3000, abs=2)
    lab("profile", *cases, "--format", "csv", "--out", "p.csv")
    code = pd.read_csv(lab.folder / "p.csv", index_col=1).text_bytes
    assert code["after"] - code["before"] >= 3000
    lab("unwrap", "toy/before", "toy/after")
    assert not list(lab.plugins.glob("toy+*"))


def test_the_first_error_gives_a_command_that_works(lab, prefix):
    file = build(prefix, "libtoy.a")
    assert KNOWN in follow(lab, file).stdout
    # Two doubts, of which the second shows only once the first is settled.
    shutil.copy(file, file.with_name("libtoys.a"))
    shutil.copy(prefix / "include/toy.h", prefix / "include/twin.h")
    assert f"toy/mine  {KNOWN}" in follow(lab, "--library", prefix, "--name", "/mine").stdout


def test_the_pq_code_packages_layout_gets_its_set_and_its_native_code(lab):
    lab.add_toy()
    unit = """#include "toy_native_config.h"
        #if !defined TOY_CONFIG_USE_NATIVE_BACKEND_ARITH || TOY_CONFIG_PARAMETER_SET != WANTED
        #error not as it should be built
        #endif
        #include "src/a.c"
    """
    configuration = """#if TOY_CONFIG_PARAMETER_SET == 8
        #endif
        #ifndef TOY_CONFIG_PARAMETER_SET
        #define TOY_CONFIG_PARAMETER_SET \\
          16
        #endif
        /* #define TOY_CONFIG_USE_NATIVE_BACKEND_ARITH */
    """
    files = {"toy_native.c": unit, "toy_native_config.h": configuration, "toy_native.h": HEADER}
    files |= {"src/a.c": SEEDED, "src/toy.h": HEADER, "src/core.h": CORE}
    root = write(lab.folder / "theirs/toy", files).parent
    assert KNOWN in lab("wrap", root, "--cflags=-DWANTED=16").stdout
    lab("wrap", root, "--name", "other-8/mine", "--cflags=-DWANTED=8")
    assert "which are 8, 16" in lab.refuses("wrap", root, "--name", "toy-17/mine")
    off = "--cflags=-DWANTED=16 -UTOY_CONFIG_USE_NATIVE_BACKEND_ARITH"
    assert "not as it should be built" in lab.refuses("wrap", root, off)


def test_coins_are_drawn_for_each_lane(lab):
    lab.add_toy()
    code = """#include "core.h"
        #define EACH for (size_t i = 0; i < 8 * n; i += 8)
        void pairs(byte* pk, byte* sk, const byte* seeds, size_t n) {
          EACH { memcpy(sk + i, seeds + i, 8); make_pk(pk + i, sk + i); }
        }
        void seals(byte* ct, byte* ss, const byte* pk, const byte* coins, size_t n) {
          EACH { memcpy(ct + i, coins + i, 8); seal(ct + i, ss + i, pk + i); }
        }
        void opens(byte* ss, const byte* ct, const byte* sk, size_t n) {
          EACH unseal(ss + i, ct + i, sk + i);
        }
    """
    folder = write(lab.folder / "x4", {"api.h": "", "core.h": CORE, "kem.c": code})
    options = ["--name=toy/x4", "--lanes=4", "--function=keygen=pairs", "--function=encaps=seals"]
    options += ["--function=decaps=opens", "--size=keygen-coins=8"]
    assert "--size encaps-coins=BYTES" in lab.refuses("wrap", folder, *options)
    assert KNOWN in lab("wrap", folder, *options, "--size=encaps-coins=8").stdout

"""wrap on toys laid out as SUPERCOP's, pqm4's and NIST's code is."""

import ctypes
import hashlib
import json
import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from models import toy as toy_model
from pqbatch.check.kat import digests
from pqbatch.errors import InputError, UnavailableError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.randomness import NistGenerator
from pqbatch.plugins.runner import Launch
from pqbatch.wrap import supercop_support
from support import wrap_toys
from support.wrap_toys import CORE, KEM, NIST_KEM, RNG_H, SUPERCOP_KEM, api, loose, proof, write

add = wrap_toys.add
SUPPORT = Path(supercop_support.__file__).with_name("support")

# A function that returns its argument, in both instruction sets.
ASSEMBLY = """#include "crypto_asm_hidden.h"
.text
.globl CRYPTO_NAMESPACE(same)
ASM_HIDDEN CRYPTO_NAMESPACE(same)
CRYPTO_NAMESPACE(same):
#ifdef __x86_64__
  mov %rdi, %rax
#endif
  ret
"""
CALLER = """#include "crypto_core_toy.h"
#include "crypto_declassify.h"
#include "crypto_kem.h"
#include "crypto_uint64.h"
#include "randombytes.h"
#include <vector>
extern "C" crypto_uint64 CRYPTO_NAMESPACE(same)(crypto_uint64);
#define make_pk unused
#include "core.h"
#undef make_pk
static void make_pk(byte* pk, const byte* sk) {
  std::vector<byte> copy(crypto_kem_SECRETKEYBYTES);
  put(copy.data(), CRYPTO_NAMESPACE(same)(get(sk)));
  crypto_core_toy(pk, copy.data(), 0, 0);
  crypto_declassify(pk, crypto_core_toy_OUTPUTBYTES);
}
"""
SUBROUTINE = """#include "crypto_core.h"
#include "core.h"
int crypto_core(byte* out, const byte* in, const byte* k, const byte* c) {
  make_pk(out, in); return 0;
}
"""


@pytest.fixture
def checksum(lab, add):
    """The toy's checksumsmall, from the plug-in that tests/support/plugins/toy_kem.c is."""
    plugin = lab.add("toy_kem")
    plain = Catalog.discover(Launch()).implementations["toy/plain"]
    with Executor(Launch()) as executor:
        digest = digests.make_digest(executor, plain.configure(), digests.SMALL)
    plugin.unlink()
    return digest


@pytest.fixture
def tree(lab, checksum):
    files = {
        "crypto_kem/theirs/checksumsmall": f"{checksum.upper()}\r\n",
        "crypto_kem/theirs/opt/c++/api.h": api(),
        "crypto_kem/theirs/opt/c++/architectures": "amd64\r\naarch64\r\n",
        "crypto_kem/theirs/opt/c++/kem.cpp": CALLER + KEM,
        "crypto_kem/theirs/opt/c++/same.S": ASSEMBLY,
        "crypto_core/toy/ref/api.h": "#define CRYPTO_OUTPUTBYTES 8\n",
        "crypto_core/toy/ref/core.c": SUBROUTINE,
        "crypto_core/toy/ref/core.h": CORE,
        "crypto_core/toy/wrong/api.h": "#define CRYPTO_OUTPUTBYTES 8\n",
        "crypto_core/toy/wrong/core.c": SUBROUTINE.replace("return", "out[0] ^= 1; return"),
        "crypto_core/toy/wrong/core.h": CORE,
    }
    folder = write(lab.folder / "super cop", files) / "crypto_kem/theirs/opt/c++"
    (folder / "core.h").symlink_to("../../../../crypto_core/toy/ref/core.h")
    return folder


@pytest.mark.shortcuts("least_check", "no_built_ins")
def test_supercops_rules_serve_cxx_assembly_links_and_subroutines(lab, add, tree):
    before = sorted(lab.folder.glob("super cop/**/*"))
    wrapped = add(tree)
    assert str(wrapped.implementation) == "theirs/supercop-opt-cplusplus"
    assert "with crypto_core/toy/ref" in wrapped.implementation.plugin.source
    assert sorted(lab.folder.glob("super cop/**/*")) == before
    assert "checksum+roundtrip+self" in lab("check", "theirs").stdout
    assert add(tree, subroutines=("crypto_core/toy/wrong",)).path is None


def test_code_that_passes_round_trips_is_still_held_to_its_checksum(lab, add, checksum):
    other = SUPERCOP_KEM.replace("make_pk(pk", "sk[0] ^= 1; make_pk(pk")
    files = {"checksumsmall": checksum, "ref/api.h": api(), "ref/kem.c": other, "ref/core.h": CORE}
    folder = write(lab.folder / "alone", files) / "ref"
    assert "disagrees with its checksumsmall" in add(folder).verdict.detail
    assert proof(add(folder, kat="none")) == "roundtrip+self"


def test_supercops_folder_says_what_it_lacks(add, tree):
    (tree / "architectures").write_text("armeabi\n")
    with pytest.raises(UnavailableError, match="is for armeabi, and not for"):
        add(tree)
    (tree / "architectures").unlink()
    shutil.rmtree(tree.parents[3] / "crypto_core")
    with pytest.raises(InputError, match=r"core.h is a link to .*, which is missing"):
        add(tree)


STAND_INS = """#include <algorithm>
#include <cassert>
#include <random>
#include <vector>
#include "crypto_sort_int32.h"
#include "crypto_sort_uint64.h"
#include "crypto_int8.h"
#include "crypto_uint16.h"
#include "crypto_verify_3.h"
#define AGREES(n) for (int i = 0; i < 9999; ++i) { \\
  n x = random() >> random() % 64, y = i % 3 ? random() : x; unsigned char b[8]; \\
  assert(n##_smaller_mask(x, y) == n(-(x < y)) && n##_leq_01(x, y) == (x <= y)); \\
  assert(n##_equal_01(x, y) == (x == y) && n##_nonzero_mask(x) == n(-!!x)); \\
  assert(n##_positive_01(x) == (x > 0) && n##_max(x, y) == std::max(x, y)); \\
  assert(n##_bitmod_01(x, 3 + 8 * sizeof x) == (x >> 3 & 1)); \\
  assert(n##_bottomzeros_num(x) == (x ? __builtin_ctzll(x) : 8 * sizeof x)); \\
  n##_store_bigendian(b, x); assert(b[sizeof x - 1] == (x & 255) && n##_load_bigendian(b) == x); }
#define SORTS(n, sort_) for (int size = 0; size < 70; ++size) { \\
  std::vector<n> a(size); for (n& x : a) x = random(); auto b = a; \\
  sort_(a.data(), size); std::sort(b.begin(), b.end()); assert(a == b); }
int main() {
  std::mt19937_64 random(1);
  AGREES(crypto_int8) AGREES(crypto_uint16) AGREES(crypto_int32) AGREES(crypto_uint64)
  SORTS(crypto_int32, crypto_sort_int32) SORTS(crypto_uint64, crypto_sort_uint64)
  const unsigned char x[] = "abcd", y[] = "abce";
  assert(crypto_verify_3(x, y) == 0 && crypto_verify_3(x + 1, y + 1) == -1);
}
"""


def test_the_stand_ins_for_supercops_headers_agree_with_the_standard_library(tmp_path):
    for name in ("sort_int32", "sort_uint64", "int8", "uint16", "verify_3"):
        write(tmp_path, supercop_support.stand_in(f"crypto_{name}.h").headers)
    write(tmp_path, {"main.cpp": STAND_INS})
    subprocess.run(["c++", f"-I{SUPPORT}", "main.cpp"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)


@pytest.mark.skipif(not Path("/usr/include/openssl/evp.h").exists(), reason="needs libssl-dev")
def test_the_stand_ins_on_openssl_take_supercops_arguments(tmp_path):
    for name in ("hash_sha3256", "stream_aes256ctr"):
        write(tmp_path, supercop_support.stand_in(f"crypto_{name}.h").headers)
    code = """#include "crypto_hash_sha3256.h"
    #include "crypto_stream_aes256ctr.h"
    int both(unsigned char* out, const unsigned char* in) {
      return crypto_hash_sha3256(out, in, 48) | crypto_stream_aes256ctr(out + 32, 50, in, in + 16);
    }"""
    write(tmp_path, {"both.c": code})
    command = ["cc", "-shared", "-fPIC", f"-I{SUPPORT}", "both.c", "-lcrypto"]
    subprocess.run(command, cwd=tmp_path, check=True)
    given, out = bytes(range(48)), ctypes.create_string_buffer(b"\1" * 82, 82)
    assert ctypes.CDLL(tmp_path / "a.out").both(out, given) == 0
    stream = Cipher(algorithms.AES(given[16:]), modes.CTR(given[:16])).encryptor().update(bytes(50))
    assert out.raw == hashlib.sha3_256(given).digest() + stream


def test_pqm4s_portable_folder_gets_mupqs_common_code(lab, add):
    lab.add_toy()
    uses_common = '#include "fips202.h"\n#include "randombytes.h"\n'
    files = {
        "mupq/common/fips202.h": "int zero(void);\n",
        "mupq/common/fips202.c": "int zero(void) { return 0; }\n",
        "mupq/common/aes.c": "#error for the board only\n",
        "crypto_kem/their-toy/opt/api.h": api(),
        "crypto_kem/their-toy/opt/core.h": CORE,
        "crypto_kem/their-toy/opt/kem.c": uses_common + KEM.replace("return 0", "return zero()"),
    }
    folder = write(lab.folder / "pqm4", files) / "crypto_kem/their-toy/opt"
    wrapped = add(folder)
    assert str(wrapped.implementation) == "toy/pqm4-opt"
    assert proof(wrapped) == "kat+roundtrip+reference:plain"
    (folder / "ntt.S").write_text(".syntax unified\n.thumb\n")
    with pytest.raises(UnavailableError, match="assembly for Cortex-M"):
        add(folder)


@pytest.fixture
def submission(lab):
    files = {
        "api.h": '#include "params.h"\n#define CRYPTO_ALGNAME "Toy 64"\n',
        "params.h": api(pk="sizeof(uint64_t)") + "int clock_in_a_header;\n",
        "core.h": CORE,
        "rng.h": RNG_H,
        "kem.c": '#include "api.h"\n#include "rng.h"\nint zero(void);\n#include "steps.c"\n',
        "steps.c": KEM.replace("return 0", "return zero() + seedexpander()"),
        "arith/zero.c": '#include "api.h"\nint zero(void) { return 0; }\n',
        # Schemes use the rest of NIST's rng.c, and must not get its generator with it.
        "rng.c": "int seedexpander(void) { return 0; }\nint randombytes() { return 1; }\n",
        "PQCgenKAT_kem.c": "int zero(void) { return 1; }\nint main(void) { return 0; }\n",
        "speed.c": "#include <absent.h>\nint main(void) { return 0; }\n",
    }
    files["rng.h"] += "int seedexpander(void);\n"
    answers = {"toy64": toy_model.rsp(2).replace("\n", "\r\n"), "a-toy": "count = 0\n"}
    write(lab.folder / "Toy Round 3/KAT", {f"{k}/PQCkemKAT_8.rsp": v for k, v in answers.items()})
    return write(lab.folder / "Toy Round 3/Optimized_Implementation/crypto_kem/toy64", files)


def test_a_nist_submission_is_built_without_its_programs_and_held_to_its_own_file(add, submission):
    wrapped = add(submission)
    assert str(wrapped.implementation) == "toy-64/nist-optimized"
    assert proof(wrapped) == "kat+roundtrip+self"
    assert "Sources: kem.c rng.c arith/zero.c" in wrapped.notes
    (answers,) = submission.parents[2].glob("KAT/toy64/*")
    answers.write_text(toy_model.rsp(1).replace("ss = ", "ss = 00"))
    assert "disagrees with the known answer" in add(submission).verdict.detail


def test_rival_sources_are_not_chosen_between(add, submission):
    write(submission, {"arith/zero_fast.c": "int zero(void) { return 0; }\n"})
    with pytest.raises(
        InputError, match=r"zero.c and arith/zero_fast.c each define zero.*--source"
    ):
        add(submission)
    assert add(submission, sources=("kem.c", "rng.c", "*/*fast.c")).path


def test_cxx_functions_and_keys_of_megabytes(lab, add):
    big = NIST_KEM.replace("make_pk(pk", "memset(pk, sk[0], 2 << 20); make_pk(pk")
    files = {"api.h": api(pk="(2 << 20)"), "core.h": CORE, "rng.h": RNG_H, "kem.cc": big}
    assert proof(add(write(lab.folder / "big", files))) == "roundtrip+self"


@pytest.mark.shortcuts("least_check", "no_built_ins")
def test_a_plainer_newcomer_must_agree_with_what_is_there(lab, add):
    add(loose(lab, KEM), "mine/b")
    wrapped = add(loose(lab, KEM.replace("make_pk(pk", "sk[0] ^= 1; make_pk(pk")), "mine/a")
    assert "mine/a disagrees with mine/b, and either may be wrong" in wrapped.verdict.detail
    assert "--name mine-other/a" in wrapped.notes[-1]
    assert "0 ok, 2 failed" in lab("check", "mine", status=1).stdout
    lab("unwrap", "mine/a")
    lab("check", "mine")


def test_with_no_known_answer_rivals_may_split_their_requests_differently(lab, add):
    add(loose(lab, KEM), "mine/whole")
    halves = KEM.replace("randombytes(sk, 8);", "randombytes(sk, 4); randombytes(sk + 4, 4);")
    assert proof(add(loose(lab, halves), "mine/x")) == "roundtrip+reference:whole"


# The signature is 1 to 8 bytes of salt, drawn in a loop, and a tag. Three macros place the message.
SIGNER = """typedef unsigned long long length;
int crypto_sign_keypair(byte* pk, byte* sk) { randombytes(sk, 8); make_pk(pk, sk); return 0; }
int crypto_sign(byte* sm, length* smlen, const byte* m, length mlen, const byte* sk) {
  byte sig[16]; size_t n = 8;
  do randombytes(&sig[n++], 1); while (n < 16 && sig[n - 1] > 99);
  put(sig, tag(tag(mix(get(sk), 1), m, mlen), sig + 8, n - 8));
  memcpy(sm, sig, AT); memcpy(sm + AT + mlen, sig + AT, n - AT); *smlen = n + mlen;
  for (size_t i = 0; i < mlen; ++i) sm[AT + i] = m[i] ^ HIDE;
  return 0;
}
int crypto_sign_open(byte* m, length* mlen, const byte* sm, length smlen, const byte* pk) {
  for (size_t n = 9; n <= 16 && n <= smlen; ++n) {
    byte sig[16]; *mlen = smlen - n;
    memcpy(sig, sm, AT); memcpy(sig + AT, sm + AT + *mlen, n - AT);
    for (size_t i = 0; i < *mlen; ++i) m[i] = sm[AT + i] ^ HIDE;
    if (get(sig) == tag(tag(get(pk), m, *mlen), sig + 8, n - 8)) return 0;
  }
  return -1;
}
"""


def test_a_signature_is_the_same_wherever_the_signed_message_keeps_the_message(lab, add):
    folder = loose(lab, SIGNER, api(ct="", other="16"))
    signatures = set()
    for index, place in enumerate(("n", "0", "5")):
        wrapped = add(folder, f"s{index}/x", [f"-DAT={place}", "-DHIDE=0"])
        assert proof(wrapped) == "roundtrip+self"
        (signer,) = Catalog.discover(Launch()).of_primitive(f"s{index}")
        item, source = {"sk": bytes(8), "msg": b"a message" * 9}, NistGenerator(bytes(48))
        with Executor(Launch()) as executor:
            (done,) = executor.run(signer.configure(), signer.operations["sign"], [item], [source])
        signatures.add(done.outputs["sig"])
    assert len(signatures) == 1
    assert 9 <= len(signatures.pop()) <= 16
    assert proof(add(folder, "hidden/x", ["-DAT=n", "-DHIDE=1"])) == "roundtrip+self"


@pytest.mark.parametrize("used", ["0x80", "0x01"])
def test_a_signature_may_end_in_padding_bits_that_nothing_reads(lab, add, used):
    padded = SIGNER.replace("put(sig, tag(", f"sig[n - 1] &= {used}; put(sig, tag(")
    padded = padded.replace("if (get(sig)", f"sig[n - 1] &= {used}; if (get(sig)")
    wrapped = add(loose(lab, padded, api(ct="", other="16")), "", ["-DAT=n", "-DHIDE=0"])
    assert proof(wrapped) == "roundtrip+self"


def test_a_verifier_that_accepts_anything_is_caught_by_tampering(lab, add):
    lax = SIGNER.replace("return -1", "*mlen = smlen - 16; memcpy(m, sm, *mlen); return 0")
    lax = lax.replace(" && sig[n - 1] > 99", "")
    wrapped = add(loose(lab, lax, api(ct="", other="16")), "", ["-DAT=0", "-DHIDE=0"])
    assert "takes no notice of a spoiled input" in wrapped.verdict.detail


@pytest.mark.parametrize(
    ("code", "phrases"),
    [
        ('#warning "error: no"\n#include "absent.h"\n' + KEM, ["kem.c:4:", "--cflags=-IDIR"]),
        ("int lost(void);\n" + KEM.replace("return 0", "return lost()"), ["lost", "--source"]),
        (KEM.replace("crypto_kem_dec", "dec_it"), ["--function decaps=NAME (it has dec_it)"]),
        (KEM.replace("randombytes(", "memset(").replace(", 8);", ", 1, 8);"), ["random=NAME"]),
    ],
    ids=["header", "link", "function", "generator"],
)
def test_a_failed_build_gives_the_first_real_error_and_what_to_try(lab, add, code, phrases):
    with pytest.raises(InputError) as caught:
        add(loose(lab, code))
    assert all(phrase in str(caught.value) for phrase in phrases)
    assert list(lab.plugins.iterdir()) == []


@pytest.mark.shortcuts("least_check")
def test_each_compiler_and_set_of_flags_makes_a_build_and_unwrap_removes_them(lab):
    other = write(lab.folder, {"other cc": '#!/bin/sh\nexec cc "$@"\n'}) / "other cc"
    other.chmod(0o755)
    options = ["--cc", "cc", "--cc", f"'{other}'", "--cflags=-O1", "--cflags=-Os -g"]
    lab("wrap", loose(lab, KEM), "--name", "mine/a", *options)
    listed = json.loads(lab("list", "mine", "--json").stdout)
    flags = {each["implementation"]: each["flags"].split()[-1] for each in listed}
    names = ["a-cc-o1", "a-cc-os-g", "a-other-cc-o1", "a-other-cc-os-g"]
    assert flags == dict(zip(names, ["-O1", "-g"] * 2, strict=True))

    assert "saber/portable" in lab.refuses("unwrap", "mine", "saber/portable")
    (lab.plugins / "mine+a-cc-o1.so").write_text("no longer a plug-in")
    assert lab("unwrap", "mine/a-cc-*").stdout == "removed mine/a-cc-o1\nremoved mine/a-cc-os-g\n"
    left = [f"mine+{name}.{end}" for name in names[2:] for end in ("own", "recipe.json", "so")]
    assert sorted(file.name for file in lab.plugins.iterdir()) == left


@pytest.mark.shortcuts("least_check")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulators cannot run the sanitizers")
@pytest.mark.parametrize(
    ("fault", "phrase", "status"),
    [
        ("", "found nothing", 0),
        ("volatile int n = 9; byte t[8]; memset(t, 0, n); sk[0] = t[0];", "buffer-overflow", 1),
        ("volatile int n = 33; sk[0] = 1 << n;", "kem.c:4:", 1),
    ],
    ids=["sound", "overrun", "undefined"],
)
def test_the_sanitizers_find_what_right_answers_hide(lab, fault, phrase, status):
    folder = loose(lab, KEM.replace("randombytes(sk", f"{fault} randombytes(sk"))
    assert phrase in lab("wrap", folder, "--sanitize", status=status).stderr
    assert list(lab.plugins.iterdir()) == []

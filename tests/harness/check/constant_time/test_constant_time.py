"""check --constant-time, on planted leaks. scripts/constant_time.sh runs it on our own code."""

import json
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pqbatch.check.constant_time import llvm_ir
from support import ROOT, TOYS, wrap_toys
from support.marks import full

pytestmark = [
    pytest.mark.skipif(
        platform.machine() != "x86_64" or not (shutil.which("valgrind") and shutil.which("clang")),
        reason="needs x86-64, valgrind and clang",
    ),
    pytest.mark.shortcuts("no_built_ins"),
]

TOOLS = ["valgrind", "msan"]
VECTOR_FLAGS = ("-DVECTORS", "-mavx512f", "-mavx512ifma", "-msha")
add = wrap_toys.add


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQBATCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def add_leaks(lab, *flags):
    """Return the recipe's file."""
    recipe = lab.add("toy_leaks", *flags).with_suffix(".recipe.json")
    flags = ["-O1", f"-I{ROOT}/harness/include", *flags]
    unit = {"sources": [str(TOYS / "toy_leaks.c")], "flags": flags}
    recipe.write_text(json.dumps({"format_version": 1, "units": [unit]}))
    return recipe


def follow(lab, *arguments, status=0):
    """Return each row's status and remark, by its implementation and knobs."""
    done = lab("check", "--constant-time", "--seed", 1, *arguments, status=status)
    rows = re.findall(r"^(\w+) +\S+?/(.+?)  +(.*)", done.stdout, re.MULTILINE)
    return {name: f"{verdict} {remark}" for verdict, name, remark in rows}


@pytest.mark.parametrize("tool", TOOLS)
def test_each_planted_leak_fails_and_nothing_else_does(lab, tool):
    add_leaks(lab)
    rows = follow(lab, "leaky", "--follow-with", tool, "--batch", 2, status=1)
    name = "valgrind" if tool == "valgrind" else "MemorySanitizer"
    branch, address = ["secret branch", "secret address"]
    if tool == "msan":
        branch = address = "secret branch, choice or address"
    leaks = {"index": address, "division": "secret division", "divisor": "secret .*"}
    leaks |= dict.fromkeys(["branch", "carry", "tail", "half_declassified"], branch)
    for planted, what in leaks.items():
        assert re.match(f"failed {name}: {what} in run_{planted}", rows[planted])
    assert re.match(r"failed .* in \w*(memcmp|bcmp)", rows["compare"])
    assert rows["unclaimed"].startswith(f"vartime {name}: {branch} in run_unclaimed")
    assert rows["sound"] == f"ok {name}: apply; public divisions: 1"
    assert rows["declassified"] == f"ok {name}: apply"
    assert re.match("skipped .* too much is declassified", rows["all_declassified"])


def test_leaks_from_avx512_and_sha_ni_fail(lab):
    if not {"avx512ifma", "sha_ni"} <= set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip("needs AVX-512 IFMA and SHA-NI")
    add_leaks(lab, *VECTOR_FLAGS)
    rows = follow(lab, "leaky", "--batch", 1, status=1)
    assert rows.pop("sound") == "ok MemorySanitizer: apply"
    assert len(rows) == 3
    for planted, row in rows.items():
        assert re.match(f"failed MemorySanitizer: secret .* in run_{planted}", row)


@pytest.mark.shortcuts(without="no_built_ins")
def test_the_binary_gcd_is_variable_time(lab):
    rows = follow(lab, "fp2inv-p64/single-portable", "--batch", 1)
    (gcd,) = (name for name in rows if "gcd-vartime" in name)
    assert rows.pop(gcd).startswith("vartime valgrind: secret branch")
    assert list(rows.values()) == ["ok valgrind: invert"] * 2


def test_an_allowance_excuses_its_function_alone(lab):
    add_leaks(lab)
    allow = ["--allow", "run_b*=a parity bit", "--allow", "nowhere=no reason", "--batch", 1]
    done = lab("check", "--constant-time", "leaky/branch", "leaky/index", *allow, status=1)
    assert re.search(r"^ok +leaky/branch .*allowed: run_b\*", done.stdout, re.MULTILINE)
    assert re.search(r"^failed +leaky/index", done.stdout, re.MULTILINE)
    assert "allowed run_b*: a parity bit" in done.stdout
    assert "--allow nowhere excused nothing" in done.stderr


# `expand` ends by jumping to `sample`, which is DEPTH calls above what `decide` does with a secret.
HELPERS = """#define APART __attribute__((noinline))
static volatile unsigned sink, three = 3;
APART void decide(const byte* secret) { DECISION; }
#define RELAY(name, next) APART void name(const byte* secret) { next(secret); sink = __LINE__; }
RELAY(above1, decide)
RELAY(above2, above1)
RELAY(above3, above2)
RELAY(above4, above3)
RELAY(sample, DEPTH)
EXPAND void expand(const byte* secret) { sink = 7; sample(secret); }
static const byte public[1];
"""
BRANCH, DIVISION = "if (*secret & 1) sink = 1", "sink = *secret / three"
INLINED = "static inline __attribute__((always_inline))"


@pytest.mark.parametrize(
    ("tool", "decision", "depth", "expand", "harmless"),
    [
        ("valgrind", BRANCH, "decide", "APART", "sample(public)"),
        ("msan", BRANCH, "above4", "APART", "sample(public)"),
        full("valgrind", BRANCH, "above4", "APART", ""),
        full("valgrind", BRANCH, "above1", INLINED, "sample(public)"),
        full("valgrind", DIVISION, "above1", "APART", ""),
        full("msan", BRANCH, "decide", INLINED, ""),
    ],
    ids=["near", "msan", "far", "inlined", "division", "msan inlined"],
)
def test_an_allowance_covers_what_its_function_calls_and_no_other_caller(
    lab, add, tool, decision, depth, expand, harmless
):
    macros = f"#define DECISION {decision}\n#define DEPTH {depth}\n#define EXPAND {expand}\n"
    through_a_table = "static void (*volatile table[])(const byte*) = {sample}; table[0](sk + 1)"
    leaky = "sample(sk + 1)" if harmless else through_a_table
    for name, also in {"only": harmless, "shared": leaky}.items():
        code = wrap_toys.KEM.replace("unseal(", f"expand(sk); {also}; unseal(")
        folder = wrap_toys.loose(lab, macros + HELPERS + code, name=name)
        add(folder, f"{name}/{name}", ["-Os", "-march=x86-64"], claims_constant_time=True)
    options = ["--follow-with", tool, "--batch", 1, "--op", "decaps", "--allow", "expand=public"]
    rows = follow(lab, "only", "shared", *options, status=1)
    assert re.match("ok .*allowed: expand", rows["only"])
    assert re.match("failed .* in decide", rows["shared"])


@pytest.mark.parametrize("tool", TOOLS)
def test_wrapped_code_is_followed(lab, add, tool):
    branch = "static volatile int seen; if (sk[3] & 4) seen = 1; unseal("
    public = "crypto_declassify(pk, 8); static volatile int odd; if (*pk & 1) odd = 1;"
    code = wrap_toys.SUPERCOP_KEM.replace("make_pk(pk, sk);", f"make_pk(pk, sk); {public}")
    files = {"api.h": wrap_toys.api(), "core.h": wrap_toys.CORE}
    files |= {"goal-constbranch": "", "goal-constindex": ""}
    files["kem.c"] = '#include "crypto_declassify.h"\n' + code.replace("unseal(", branch)
    folder = wrap_toys.write(lab.folder / "crypto_kem/theirs/ref", files)
    add(folder, flags=["-march=x86-64"])
    done = lab("check", "--constant-time", "theirs", "--follow-with", tool, "--batch", 1, status=1)
    (leak,) = re.findall(r"^  (\w+): secret .* \((kem.c:\d+)\)", done.stderr, re.MULTILINE)
    assert leak == ("decaps", f"kem.c:{files['kem.c'].count(chr(10))}")

    (folder / "core.h").write_text("")
    (row,) = follow(lab, "theirs", "--follow-with", tool, status=4).values()
    assert re.match("skipped .*core.h has changed", row)


def test_what_cannot_be_followed_is_skipped_with_the_reason(lab):
    recipe = add_leaks(lab)
    recipe.write_text('{"format_version": 1, "units": [{"source": "a.c"}]}')
    assert "unknown key" in follow(lab, "leaky/declassified", status=4)["declassified"]
    recipe.write_text(
        '{"format_version": 1, "compiler": ["false"], "units": [{"sources": ["toy_leaks.so"]}]}'
    )
    assert (
        "false ended with status 1" in follow(lab, "leaky/declassified", status=4)["declassified"]
    )
    recipe.unlink()
    rows = follow(lab, "leaky/declassified", "leaky/sound", "--batch", 1, status=4)
    assert re.match("skipped .* there is no", rows["declassified"])
    assert rows["sound"].startswith("ok")


def test_code_for_another_cpu_is_inconclusive_only_if_nothing_else_was_shown(lab, catalog):
    lacking = min(catalog.machine.foreign_features)  # this CPU may have all of its own kind's
    add_leaks(lab)
    lab.add("toy_kem", "-DONLY=sound", f'-DFEATURES="{lacking}"')
    assert set(follow(lab, "toy", status=4).values()) == {f"skipped this CPU lacks {lacking}"}
    lab.add("toy_others")
    rows = follow(lab, "toy", "toysig/plain", "leaky/unclaimed", "--op", "apply", "--batch", 1)
    assert [rows[name].split()[0] for name in ("unclaimed", "plain")] == ["vartime", "skipped"]


def test_an_empty_secret_message_is_spoiled_too(lab):
    lab.add("toy_others", "-DMSG_FLAGS=PQBATCH_FIELD_SECRET")
    assert follow(lab, "toysig/plain", "--op", "verify")["plain"].startswith("vartime")


def test_a_tool_that_sees_nothing_is_not_believed(lab):
    add_leaks(lab)
    blind = lab.folder / "valgrind"
    blind.write_text('#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec "$@"\n')
    blind.chmod(0o755)
    lab.environment["PATH"] = f"{lab.folder}:{lab.environment['PATH']}"
    assert follow(lab, "leaky/branch", status=4) == {
        "branch": "skipped valgrind did not report a planted leak"
    }


@pytest.mark.parametrize(
    ("instruction", "gap"),
    [
        ('call void asm "movq $$0, ($0)", "r"(i64 %a)', "uses memory"),
        ("%v = call <2 x i64> @llvm.x86.avx2.gather.q.q(ptr %p, <2 x i64> %i)", "the memory that"),
    ],
)
def test_what_memory_sanitizer_would_lose_is_named(instruction, gap):
    (found,) = llvm_ir.rewrite(f"  {instruction}\n").gaps
    assert gap in found


def test_only_assembly_that_may_be_code_is_a_gap():
    assert not llvm_ir.rewrite('module asm ".weak randombytes"\n').gaps
    assert llvm_ir.rewrite('module asm ".weak f; f: ret"\n').gaps


def test_declassifying_leaves_no_trace_in_a_normal_build():
    def assembly(call):
        source = f"""#include "batching/base/declassify.h"
            int f(unsigned char* p, int* q) {{ *q = *p + 1; {call}; return *p + *q; }}"""
        command = ["c++", "-std=c++17", "-O2", f"-I{ROOT}", "-S", "-o-", "-xc++", "-"]
        done = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
        return done.stdout

    assert assembly("pqbatch::declassify(p, 1)") == assembly("")


def test_bad_options_are_refused(lab):
    assert "need --constant-time" in lab.refuses("check", "--op", "sign")
    assert "FUNCTION=REASON" in lab.refuses("check", "--constant-time", "--allow", "f")
    assert "valgrind" in lab.refuses("check", "--constant-time", "--follow-with", "valgrin")

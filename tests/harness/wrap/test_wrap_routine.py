"""wrap --routine: one function with its buffers."""

import platform
import shutil

import pandas as pd
import pytest

from pqbatch.errors import InputError
from pqbatch.wrap.routine_spelling import Routine
from support.shortcuts import SHORT_TIMING
from support.wrap_toys import write

pytestmark = pytest.mark.shortcuts("least_check", "no_built_ins", "blank_pictures", *SHORT_TIMING)

CODE = """#include <stdint.h>
#include <stdlib.h>
const int16_t ns_factors[4] = {2, 3, 5, 7};
void ns_scale(int16_t* a) {
  if ((uintptr_t)a % 64 || a[0] < 0 || a[3] >= 100) abort();
  for (int i = 0; i < 4; ++i) a[i] *= ns_factors[i];
}
int randombytes(uint8_t* out, size_t length);
void ns_poly_scale(uint8_t* a) { randombytes(a, 8); }
void scale_into(int16_t* to, const int16_t* from, const int16_t* factors, int n) {
  for (int i = 0; i < n; ++i) to[i] = from[i] * factors[i];
}
void scale_x2(int16_t* a) { for (int i = 0; i < 8; ++i) a[i] *= ns_factors[i / 2]; }
void reversed(int16_t* a) { for (int i = 0; i < 4; ++i) a[i] *= ns_factors[3 - i]; }
void tiny(uint64_t* a) { __asm__ volatile(".rept 10\\nnop\\n.endr"); ++*a; }
"""
VECTOR = "inout int16[4] < 100"


@pytest.fixture
def wrap(lab):
    folder = write(lab.folder / "src", {"a.c": CODE})
    return lambda routine, name, *more, **options: lab(
        "wrap", folder, "--routine", routine, "--name", name, *more, **options
    )


def test_routines_are_compared_only_where_the_user_says_so(lab, wrap):
    assert "Calls ns_scale." in wrap(f"scale({VECTOR})", "scale/a").stderr
    assert "  self" in wrap(f"reversed({VECTOR})", "scale/other").stdout
    into = "scale_into(out i16[4], in int16_t from[4] < 100, factors, 4)"
    assert "reference:a" in wrap(into, "scale/0into", "--same-as=a").stdout
    lanes = ["--lanes=2", "--same-as=0into"]
    assert "reference:a" in wrap(f"scale_x2({VECTOR} interleaved)", "scale/x2", *lanes).stdout
    lab("run", "scale", "--baseline", "a", "--out", "out")
    rows = pd.read_csv(lab.folder / "out/summary.csv")
    assert set(rows.status) == {"ok"} and rows.speedup.notna().all()

    assert "output byte" in wrap(f"reversed({VECTOR})", "scale/z", "--same-as=a", status=1).stderr
    longer = wrap("tiny(inout u64[2])", "scale/long", "--same-as=a", status=2)
    assert "has 16 bytes and scale/a's has 8" in longer.stderr
    lab("unwrap", "scale")
    assert list(lab.plugins.iterdir()) == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_the_cost_of_entering_the_plugin_is_no_batching_gain(lab, wrap):
    wrap("tiny(inout uint64[1])", "tiny/a", "--cflags=-march=x86-64")  # which valgrind can run
    lab("run", "tiny", "--batch", "1,64", "--metric", "instructions", "--out", "out")
    rows = pd.read_csv(lab.folder / "out/summary.csv")
    assert (rows.instructions_per_item / rows.blocks_per_item).between(12, 20).all()
    assert rows.gain.between(1, 1.01).all()


@pytest.mark.full
def test_the_sanitizers_see_a_routine_read_past_its_buffer(wrap):
    routine = "scale_into(out int16[4], in int16[{}], factors, 4)"
    assert "found nothing" in wrap(routine.format(4), "a/b", "--sanitize").stderr
    assert "use-after-poison" in wrap(routine.format(2), "a/b", "--sanitize", status=1).stderr


def test_a_routine_that_cannot_be_timed_leaves_nothing_behind(lab, wrap):
    assert "past the end of buffer 1" in wrap("reversed(inout int16[3])", "a/b", status=1).stderr
    swapped = "scale_into(in int16[4], out int16[4], factors, 4)"
    assert "writes to the input in buffer 1" in wrap(swapped, "a/b", status=1).stderr
    assert "did you mean tiny" in wrap("tinny(out u8[8])", "a/b", status=2).stderr
    assert list(lab.plugins.iterdir()) == []
    lab.add_toy()
    assert "--name toy-tiny/b" in wrap("tiny(inout u64[1])", "toy/b", status=2).stderr


@pytest.mark.parametrize(
    "spelling", ["f(INOUT Int16_t a [ 0004 ]<0x64 , -1,&t);", " f (in-out u16[4] < 100,-1, t)"]
)
def test_any_usual_spelling_is_the_same_routine(spelling):
    assert Routine.parse(spelling) == Routine.parse(f"f({VECTOR}, -1, t)")


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("f", "a function and its buffers"),
        ("f(in u8[4])", "out or inout"),
        ("f(int16_t a[256])", "write in, out or inout"),
        ("f(out u8[0])", "1 byte to 1 MB"),
        ("f(out u64[999999999])", "1 byte to 1 MB"),
        ("f(inout u8[4] < 256)", "must fit its type"),
        ("f(out u8[4], 1); g(2)", "cannot read"),
    ],
)
def test_a_bad_spelling_names_its_cause(spelling, cause):
    with pytest.raises(InputError, match=cause):
        Routine.parse(spelling)

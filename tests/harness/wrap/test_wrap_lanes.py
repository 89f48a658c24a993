"""wrap --lanes on batched toys, each lane held to the toy's own plug-in and known answer."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqbatch.errors import InputError
from pqbatch.wrap.prototypes import ORDERS, Argument, find_prototype, infer_arguments
from support import wrap_toys
from support.shortcuts import SHORT_TIMING
from support.wrap_toys import KEM, api, loose, proof

add = wrap_toys.add

EACH = "for (int i = 0; i < 4; ++i)"
# Its lanes draw one after another in keygen, and from one large request in encaps.
CONCATENATED = f"""
int crypto_kem_keypair(byte* pk, byte* sk) {{
  {EACH} {{ randombytes(sk + 8 * (3 - i), 8); }}
  {EACH} make_pk(pk + 8 * i, sk + 8 * i);
  return 0;
}}
int crypto_kem_enc(byte* ct, byte* ss, const byte* pk) {{
  randombytes(ct, 32); {EACH} seal(ct + 8 * i, ss + 8 * i, pk + 8 * i); return 0;
}}
int crypto_kem_dec(byte* ss, const byte* ct, const byte* sk) {{
  {EACH} unseal(ss + 8 * i, ct + 8 * i, sk + 8 * i); return 0;
}}
"""
FOURFOLD = api("8*4", "8*4", "8*4", "8*4")
PER_LANE = """int randombytes0(byte*, size_t), randombytes1(byte*, size_t);
int crypto_kem_keypair(byte* pk0, byte* sk0, byte* pk1, byte* sk1) {
  randombytes1(sk1, 8); randombytes0(sk0, 8); make_pk(pk0, sk0); make_pk(pk1, sk1); return 0;
}
void crypto_kem_enc(byte* c0, byte* c1, byte* k0, byte* k1, const byte* pk0, const byte* pk1) {
  randombytes0(c0, 8); randombytes1(c1, 8); seal(c0, k0, pk0); seal(c1, k1, pk1);
}
int crypto_kem_dec(byte* k0, const byte* c0, const byte* sk0,
                   byte* k1, const byte* c1, const byte* sk1) {
  unseal(k0, c0, sk0); unseal(k1, c1, sk1); return 0;
}
"""
COUNTED = """
int toy_batch_keygen(byte pk[][8], byte (*sk)[8], unsigned count) {
  for (int i = count; i--;) { randombytes(sk[i], 8); make_pk(pk[i], sk[i]); } return 0;
}
int toy_batch_encaps(int n, byte** ct, byte* ss[], const byte* const* pk) {
  for (int i = 0; i < n; ++i) { randombytes(ct[i], 8); seal(ct[i], ss[i], pk[i]); } return 0;
}
int toy_batch_decaps(byte* ss, const byte* ct, const byte* sk, size_t how_many) {
  for (int i = 0; i < how_many; ++i) unseal(ss + 8 * i, ct + 8 * i, sk + 8 * i); return 0;
}
"""


@pytest.mark.parametrize(
    ("code", "header", "lanes"),
    [(CONCATENATED, FOURFOLD, 4), (PER_LANE, None, 2), (KEM + COUNTED, None, 3)],
    ids=["concatenated", "per-lane", "counted"],
)
def test_each_convention_is_told_from_the_code(lab, add, code, header, lanes):
    lab.add_toy()
    wrapped = add(loose(lab, code, header), "toy/", lanes=lanes)
    assert proof(wrapped) == "kat+roundtrip+reference:plain"
    assert (wrapped.implementation.lanes, wrapped.implementation.baseline) == (lanes, "plain")


@pytest.mark.shortcuts(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
def test_timed_batches_lie_back_to_back_and_gain_against_its_own_single_code(lab, add):
    add(loose(lab, CONCATENATED, FOURFOLD), "old/authors-x4", lanes=4)
    add(loose(lab, KEM), "old/authors")
    lab("run", "old/authors-x4", "--op", "encaps", "--batch", "9", "--budget", "1s", "--out", "o")
    with (lab.folder / "o/summary.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["batch"] == "9")
    assert row["status"] == "ok"
    assert row["proof"] == "reference:authors"  # decaps was neither timed nor checked
    assert row["baseline"].startswith("old/authors encaps batch=1")


def test_a_wrong_lane_that_passes_the_round_trip_differs_from_lane_0(lab, add):
    wrong = PER_LANE.replace("make_pk(pk1", "sk1[0] ^= 1; make_pk(pk1")
    wrapped = add(loose(lab, wrong), lanes=2)
    assert "keygen disagrees with itself at batch size 2; item 1" in wrapped.verdict.detail


def test_options_name_what_cannot_be_told(lab, add):
    lab.add_toy()
    code = """int entropy(byte*, size_t);
    void one(byte* a, byte* b, byte* c, byte* d) {
      entropy(a, 8); entropy(b, 8); make_pk(c, a); make_pk(d, b);
    }"""
    folder = loose(lab, code + COUNTED, "#define WORD 8\n")
    recipe = {
        "lanes": 2,
        "sizes": dict.fromkeys(("pk", "sk", "ct", "ss"), "WORD"),
        "functions": {"keygen": "one", "random": "entropy"},
    }
    with pytest.raises(InputError, match=r"parameter of one\(a, b, c, d\) is.*--arguments keygen="):
        add(folder, "toy/", **recipe)
    wrapped = add(folder, "toy/", **recipe, arguments={"keygen": "SK0, sk1, pk0, pk1"})
    assert proof(wrapped) == "kat+roundtrip+reference:plain"


@pytest.mark.parametrize(
    ("code", "header", "lanes", "phrase"),
    [
        (PER_LANE, None, 1, "give --lanes 2"),
        (CONCATENATED, FOURFOLD, 1, "or give --lanes 4"),
        (KEM, None, 4, "or give --lanes 1"),
        (CONCATENATED, FOURFOLD, 3, "cannot be 3 items"),
        (
            CONCATENATED.replace("{ rand", "{ do rand").replace(
                "i), 8);", "i), 8); while (sk[8 * (3 - i)] & 1);"
            ),
            FOURFOLD,
            4,
            "a varying number of times",
        ),
    ],
    ids=range(5),
)
def test_lanes_that_do_not_fit_are_refused(lab, add, code, header, lanes, phrase):
    lab.add_toy()
    with pytest.raises(InputError, match=phrase):
        add(loose(lab, code, header), "toy/", lanes=lanes)


def test_the_neighbours_of_a_bad_key_keep_their_randomness(lab, add):
    lab.add_toy()
    with (lab.plugins / "toy.toml").open("a") as data:
        data.write(
            '[[primitives.toy.crafted]]\nwhat = "zeros"\noperations = ["encaps"]\n'
            'edit = { field = "pk", count = 1, width = 64, values = [0] }\n'
            'outcome = "rejected"\ninput_check = "zero"\n'
        )
    sealing = "seal(ct + 8 * i, ss + 8 * i, pk + 8 * i); return 0;"
    checking = f"{EACH} if (!get(pk + 8 * i)) return -1; randombytes(ct, 32);"
    late = CONCATENATED.replace(
        sealing, sealing.replace("return", f"{EACH} if (!get(pk + 8 * i)) return -1; return")
    )
    for code in (late, CONCATENATED.replace("randombytes(ct, 32);", checking)):
        wrapped = add(loose(lab, code, FOURFOLD), "toy/x4", lanes=4)
        assert wrapped.verdict.input_checks == {"encaps": {"zero": True}}, wrapped.verdict.detail


def test_a_batch_verifier_with_one_result_is_asked_which_item_is_bad(lab, add):
    code = """
    int keypair_x4(byte* pk, byte* sk, int n) {
      for (int i = 0; i < n; ++i) { randombytes(sk + 8 * i, 8); make_pk(pk + 8 * i, sk + 8 * i); }
      return 0;
    }
    int sign_x4(byte sig[][8], size_t* siglen, const byte** m, const size_t* mlen, byte* sk,
                int n) {
      while (n--) { put(sig[n], tag(mix(get(sk + 8 * n), 1), m[n], mlen[n])); siglen[n] = 8; }
      return 0;
    }
    _Bool verify_x4(byte* pks[], byte* sigs[], size_t siglens[], byte* ms[], size_t mlens[],
                    int n) {
      while (n--) {
        if (siglens[n] != 8 || get(sigs[n]) != tag(get(pks[n]), ms[n], mlens[n])) return 0;
      }
      return 1;
    }"""
    assert proof(add(loose(lab, code, api(ct="")), lanes=4)) == "roundtrip+self"


@given(st.data(), st.sampled_from(["keygen", "encaps", "decaps"]), st.integers(2, 8))
def test_any_order_and_spelling_of_per_lane_parameters_is_read(data, operation, lanes):
    wanted = [Argument(role, lane) for role in ORDERS[operation] for lane in range(lanes)]
    wanted = data.draw(st.permutations(wanted))
    first = data.draw(st.integers(0, 1))
    form = st.sampled_from(["unsigned char *{}{}", "const u8*\n {}_{}", "u8 {}{}[f(1, 2) * 3]"])
    listed = " ,".join(data.draw(form).format(each.role, each.lane + first) for each in wanted)
    text = f"int g(void) {{ return f(x); }} int not_f(int n); int f(char*);\nint f({listed}) {{ }}"
    assert infer_arguments(operation, find_prototype("f", text).parameters, True) == wanted

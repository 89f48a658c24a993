"""Records as other projects write them: partial, mixed, with coins, or to be rejected."""

import bz2
import functools
import gzip
import hashlib
import json

import pytest

from models import toy as toy_model
from models.mlkem import MlKem
from pqbatch.check.kat import file_kinds
from pqbatch.check.kat.acvp_file import read_acvp
from pqbatch.check.kat.records import official_requests, respond
from pqbatch.check.kat.rsp import read_rsp
from pqbatch.errors import FaultError, InputError, UnavailableError
from pqbatch.plugins.execution import Executor
from pqbatch.plugins.randomness import NistGenerator, Supply, derive

pytestmark = pytest.mark.shortcuts("no_built_ins")

KEM, SIGNER = "ml-kem-512/portable", "slh-dsa-sha2-128f/portable"


@functools.cache
def item(number):
    """An honest ML-KEM-512 exchange from the Python model, and an altered ciphertext."""
    model, seed = MlKem(512), derive(48, "seed", number)
    generator = NistGenerator(seed)
    dz, m = generator.draw(64), generator.draw(32)
    ek, dk = model.keygen(dz[:32], dz[32:])
    c, k = model.encaps(ek, m)
    altered = bytes([c[0] ^ 1]) + c[1:]
    return {
        **{"drbg": seed, "d": dz[:32], "z": dz[32:], "dz": dz, "m": m, "dzm": dz + m},
        **{
            "ek": ek,
            "dk": dk,
            "c": c,
            "k": k,
            "bad_c": altered,
            "bad_k": model.decaps(dk, altered),
        },
        **{"bad_ek": b"\xff\xff" + ek[2:], "bad_dk": dk[:-33] + bytes([dk[-33] ^ 1]) + dk[-32:]},
        **{"short_c": c[:-1], "zeros": bytes(32), "short_m": m[:31], "nothing": b""},
        **{
            f"hash_{n}": hashlib.shake_256(v).digest(16)
            for n, v in {"ek": ek, "dk": dk, "c": c}.items()
        },
    }


def write(layout, values=item, separator=" = "):
    """Expand `pk=ek ct=c | ...`: records of NAME=WHAT, where WHAT is a value's name or text."""
    records = []
    for number, record in enumerate(layout.split("|")):
        known, lines = values(number), []
        for word in record.split():
            name, _, what = word.partition("=")
            value = known.get(what or name.lower(), what)
            lines.append(f"{name}{separator}{value if isinstance(value, str) else value.hex()}\n")
        records.append("".join(lines))
    return "\n".join(records)


@pytest.fixture
def check(catalog, tmp_path):
    def check(text, name=KEM, file_name="file.txt"):
        (tmp_path / file_name).write_text(text)
        configuration = catalog.implementations[name].configure()
        run = file_kinds.rsp_check([configuration], catalog, tmp_path / file_name)
        with Executor(catalog.launch) as executor:
            return run(executor, configuration)

    return check


ALL = "1 record: keygen, encaps, decaps"
LAYOUTS = {
    "d z m ek dk c K": ALL,
    "z d msg=m seed=drbg pk=ek sk=dk ct_n=bad_c ss_n=bad_k ct=c ss=k": (
        f"{ALL}; not used: seed of 48 bytes"
    ),
    "KEYPAIR_COINS=dz ENC_COINS=m PUBLIC_KEY=ek SECRET_KEY=dk CIPHERTEXT=c SHARED_SECRET=k": ALL,
    "coins=dzm pk=ek sk=dk ct=c ss=k": ALL,
    "seed=dz coins=m ct=c ss=k": ALL,
    "Seed=drbg SS=k PK=hash_ek SK=hash_dk CT=hash_c": ALL,
    "seed=dz public_key=ek private_key=dk": "1 record: keygen alone",
    "seed=drbg pk=ek sk=dk": "1 record: keygen alone",
    "entropy=m public_key=ek ciphertext=c shared_secret=k": "1 record: encaps alone",
    "dk c K": "1 record: decaps alone",
    "dk=dz c=bad_c K=bad_k": "1 record: keygen, decaps",
    "pk=ek sk=dk ct=c ss=k": "1 record: decaps, a round trip with its keys",
    "d z ek dk | m ek c K | dk c K": "3 records: keygen (1), encaps (1), decaps (1)",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_a_record_allows_is_run_and_every_field_of_it_counts(check, layout):
    assert check(write(layout)) == check(write(layout, separator=": ")) == LAYOUTS[layout]
    lines = write(layout).split("\n")
    for index, line in enumerate(lines):
        name, _, value = line.partition(" = ")
        if value and f"not used: {name}" not in LAYOUTS[layout]:
            wrong = f"{name} = {bytes(byte ^ 1 for byte in bytes.fromhex(value)).hex()}"
            # A digest's function is a guess, so a mismatch that shows in one is no verdict.
            with pytest.raises(
                UnavailableError if "hash" in layout and name != "SS" else FaultError
            ):
                check("\n".join([*lines[:index], wrong, *lines[index + 1 :]]))


@pytest.mark.parametrize(
    ("layout", "result"),
    [
        ("reason=honest dk c K message=fine k_bits=256", "not used: reason, message, k_bits"),
        ("dk c K rho=zeros", "decaps alone; not used: rho"),
        ("dk c K ek m=short_m", "round trip with its keys; not used: m of 31 bytes"),
        ("seed=zeros ek dk c K", "encaps not run for record 0: seed is not its randomness"),
        ("dk c K | ek c K | dk c K", "record 1 not run: no operation can be checked with ek, c, K"),
        ("tcId=7 dk c K | dk c=short_c result=fail tcId=8", "record 8 not run: its ct has a len"),
    ],
)
def test_the_result_names_what_was_not_used(check, layout, result):
    assert result in check(write(layout))


def test_a_field_that_is_not_understood_never_yields_a_verdict(check):
    with pytest.raises(UnavailableError, match=r"record 1 \(line 7\), but label \(line 8\) could"):
        check(write("dk c K | dk c K=zeros label=d"))
    with pytest.raises(UnavailableError, match=r"but result \(line 4\)"):
        check(write("dk c K=zeros result=0"))
    with pytest.raises(FaultError):
        check(write("dk c K=zeros origin=ours comment=cafe level=10"))


def test_a_field_excuses_nothing_where_the_reference_agrees_with_the_record(lab):
    lab.add_toy("split_draw")
    (lab.folder / "toy.rsp").write_text(toy_model.rsp(2).replace("ss =", "salt = 00ff\nss ="))
    done = lab("kat", "check", "toy", "toy.rsp", status=1)
    assert done.stdout.count("not used: salt") == 2
    assert "failed  toy/split_draw" in done.stdout


@pytest.mark.parametrize(
    "layout",
    [
        "entropy=m public_key=bad_ek ciphertext=nothing shared_secret=nothing result=fail",
        "ek=bad_ek testPassed=false",
        "dk=bad_dk c valid=0",
        "dk=bad_dk Result=F",
        "dk c=bad_c K should_fail=true",
        "dk c=bad_c K=bad_k result=invalid",
        "d z c=bad_c result=reject",
    ],
)
def test_a_record_that_must_be_rejected_passes_only_if_it_is(check, layout):
    assert check(write(layout)).startswith("1 record, 1 rightly rejected: ")
    with pytest.raises(FaultError, match="which must be rejected, status: got OK"):
        check(write(layout.replace("bad_", "")))


@pytest.mark.parametrize("name", ["saber/portable", "sike-p434/portable"])
def test_the_data_of_a_scheme_tells_its_implicit_rejection(catalog, check, name):
    configuration = catalog.implementations[name].configure()
    with Executor(catalog.launch) as executor:
        requests = official_requests(configuration.implementation, 1)
        values = next(respond(executor, configuration, requests)).values
    values["altered"] = values["ct"][:-1] + bytes([values["ct"][-1] ^ 1])
    assert "rightly rejected" in check(write("sk ct=altered valid=no", lambda _: values), name)
    with pytest.raises(FaultError, match="must be rejected"):
        check(write("sk ct valid=no", lambda _: values), name)


def test_a_verdict_belongs_to_the_record_that_it_stands_in(check):
    for counts in (["", "", ""], ["count=0", "count=1", "count=2"]):
        layout = "{} dk c K | result=fail {} dk c=bad_c K | {} dk c K".format(*counts)
        assert check(write(layout)).startswith("3 records, 1 rightly rejected: decaps alone")
    with pytest.raises(InputError, match="put a blank line or a count between records"):
        check(write("ek m c K | d z ek dk | ek m c K").replace("\n\n", "\n"))


def test_a_key_in_a_heading_serves_the_records_below_it(check):
    def under_one_key(number, heading):
        return heading.format(item(number)["dk"].hex()) + write(
            "c K | c=bad_c K=bad_k", lambda _: item(number)
        )

    assert check(under_one_key(0, "dk = {}\n\n")) == "2 records: decaps alone"
    text = "\n".join(under_one_key(number, "[dk = {}]\n\n") for number in (0, 1))
    assert check(text) == "4 records: decaps alone"


def test_a_file_of_several_parameter_sets_gives_each_its_own(check):
    other = "dk = 00ff\nc = 00ff\nK = 00ff\n"
    text = f"[ML-KEM-768]\n{other}\n[ML-KEM-512]\n{write('dk c K')}\n[Kyber-512-r3]\n{other}"
    assert check(text).endswith("decaps alone; 2 records not run: for ML-KEM-768, Kyber-512-r3")
    with pytest.raises(InputError, match="no record for ml-kem-512; it is for ML-KEM-768"):
        check(f"parameterSet = ML-KEM-768\n{write('dk c K')}")


def test_openssls_stanzas_for_a_kem(check):
    keygen = (
        "KeyGen = ML-KEM-512\nCtrl = hexseed:{dz}\nCtrlOut = hexpub:{ek}\nCtrlOut = hexpriv:{dk}\n"
    )
    text = f"Title = ours\n\n{keygen.format(**{n: v.hex() for n, v in item(0).items()})}\n" + write(
        "FIPSversion=>=3.5.0 Kem=ML-KEM-512 Entropy=m EncodedPublicKey=ek Ciphertext=c Output=k |"
        "Kem=ML-KEM-512 EncodedPrivateKey=dk Input=c Output=k |"
        "Kem=ML-KEM-512 EncodedPublicKey=bad_ek Result=TEST_PARSE_PUBLIC_KEY_ERROR"
    )
    expected = "4 records, 1 rightly rejected: keygen (1), encaps (1), decaps (1), check-pk (1)"
    assert check(text) == expected


@pytest.fixture(scope="module")
def signed(catalog):
    """Signatures through the internal interface, of messages encoded here as FIPS 205 says."""
    configuration = catalog.implementations[SIGNER].configure()
    operations, seed, rnd = configuration.implementation.operations, derive(48), derive(16, "rnd")
    oid = bytes.fromhex("0609608648016503040201")
    with Executor(catalog.launch) as executor:
        keys = executor.run(configuration, operations["keygen"], [{}], [Supply(seed)])[0].outputs

        def sign(encoded, coins=rnd):
            items = [{**keys, "msg": encoded}]
            run = executor.run(configuration, operations["sign-internal"], items, [Supply(coins)])
            return run[0].outputs["sig"]

        values = {
            **{**keys, "seed": seed, "rnd": rnd, "msg": b"note", "ctx": b"lab", "long": bytes(256)},
            "with_ctx": sign(b"\0\3labnote"),
            "internal": sign(b"note"),
            "hashed": sign(b"\1\0" + oid + hashlib.sha256(b"note").digest()),
            "fixed": sign(b"\0\0note", keys["pk"][:16]),
        }
    return lambda _: values | {"sm": values["with_ctx"] + b"note", "nothing": b""}


@pytest.mark.parametrize(
    ("layout", "result"),
    [
        ("seed rnd pk sk msg mlen=4 sm ctx", "1 record: keygen, sign-context, verify-context"),
        (
            'pub=pk message="note" context="lab" signature=with_ctx',
            "1 record: verify-context alone",
        ),
        ("pk msg sig=internal signatureInterface=INTERNAL", "1 record: verify-internal alone"),
        ("pk msg sig=hashed hashAlg=SHA2-256", "1 record: verify-prehash alone"),
        ("sk msg ctx=nothing sig=fixed", "1 record: sign alone"),
        ("pk msg sig=with_ctx testPassed=false", "1 record, 1 rightly rejected: verify alone"),
        (
            "pk msg ctx=long sig=fixed valid=no",
            "1 record, 1 rightly rejected: verify-context alone",
        ),
    ],
    ids=range(7),
)
def test_a_signature_is_checked_through_the_interface_that_it_names(check, signed, layout, result):
    assert check(write(layout, signed), SIGNER) == result


def test_a_wrong_signature_record_fails_unless_something_could_explain_it(check, signed):
    for layout in ("pk msg ctx=msg sig=with_ctx", "pk msg sig=fixed result=fail"):
        with pytest.raises(FaultError):
            check(write(layout, signed), SIGNER)
    with pytest.raises(UnavailableError, match="no randomness is given"):
        check(write("sk msg ctx sig=with_ctx", signed), SIGNER)
    with pytest.raises(UnavailableError, match="the interface in the file's name"):
        check(write("pk msg sig=internal", signed), SIGNER, "hedged_raw.rsp")


def test_openssls_stanzas_for_a_signature(check, signed):
    text = (
        "PublicKeyRaw = one:SLH-DSA-SHA2-128f:{pk}\n\n"
        "Verify-Message-Public = SLH-DSA-SHA2-128f:one\nInput = {msg}\nOutput = {with_ctx}\n"
        "Ctrl = message-encoding:1\nCtrl = hexcontext-string:{ctx}\n"
    ).format(**{name: value.hex() for name, value in signed(0).items()})
    assert check(text, SIGNER) == "1 record: verify-context alone"


def test_code_that_takes_no_context_is_not_blamed_for_one(lab):
    lab.add("toy_others")
    text = lab("kat", "generate", "toysig", "--count", "2").stdout
    (lab.folder / "empty.rsp").write_text(text.replace("smlen", "ctx =\nsmlen"))
    said = lab("kat", "check", "toysig/wide", "empty.rsp").stdout
    assert said.endswith("2 records: keygen, sign, verify\n")
    (lab.folder / "ctx.rsp").write_text(text.replace("smlen", "ctx = 01\nsmlen"))
    said = lab("kat", "check", "toysig/wide", "ctx.rsp").stdout
    assert "keygen alone; sign, verify not run for 2 records" in said
    assert "this code takes no context; not used: msg, ctx, sm" in said


@pytest.mark.parametrize(
    ("name", "kept", "alone"),
    [("sidh-p434", ("sk_a", "pk_b", "ss"), "agree-a"), ("keccak-f1600", None, None)],
)
def test_other_kinds_run_from_a_seed_or_from_their_inputs(catalog, check, name, kept, alone):
    configuration = catalog.implementations[f"{name}/portable"].configure()
    with Executor(catalog.launch) as executor:
        requests = official_requests(configuration.implementation, 1)
        (record,) = respond(executor, configuration, requests)
    assert "not used" not in check(record.text(), str(configuration))
    record.values = {n: v for n, v in record.values.items() if n != "seed" and n in (kept or [n])}
    assert check(record.text(), str(configuration)).endswith(f"{alone or ''} alone")
    last = list(record.values)[-1]
    record.values[last] = record.values[last][::-1]
    with pytest.raises(FaultError):
        check(record.text(), str(configuration))


HEX = "0123456789abcdef" * 4
FORMATS = {
    "a gzip archive; unpack it": gzip.compress(b"pk = 00"),
    "a bzip2 archive": bz2.compress(b"pk = 00"),
    "a zip archive": b"PK\3\4" + bytes(26),
    "binary data": bytes(range(256)),
    "CSV": f"count,pk,sk\n0,{HEX},{HEX}\n",
    "a table with tabs": f"pk\tsk\n{HEX}\t{HEX}\n",
    "YAML": f"tests:\n  - name: one\n    pk: {HEX}\n",
    "XML or HTML": f"<!DOCTYPE html>\n<pre>\npk = {HEX}\n</pre>",
    "PEM": "-----BEGIN PUBLIC KEY-----\nMIIDMjAL\n-----END PUBLIC KEY-----\n",
    "source code": "static const uint8_t pk[] = {\n  0x01, 0x02, 0x03,\n};\n",
    "a Markdown table": f"| pk | sk |\n| --- | --- |\n| {HEX} | {HEX} |\n",
    "hexadecimal with no names": f"{HEX * 2}\n{HEX * 2}\n",
    "a Git LFS pointer": f"version https://git-lfs.github.com/spec/v1\noid sha256:{HEX}\n",
    "in Wycheproof's JSON format": json.dumps({"numberOfTests": 0, "testGroups": []}),
    "JSON Lines": '{"pk": "00"}\n{"pk": "01"}\n',
    "JSON, but it is not ACVP": json.dumps([{"pk": HEX}]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_another_format_is_named_and_not_called_cut_short(tmp_path, name):
    content, path = FORMATS[name], tmp_path / "vectors"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    for read in [lambda file: read_acvp(file, None)] + [read_rsp] * ("JSON" not in name):
        with pytest.raises(InputError, match=f"vectors is {name}") as refusal:
            read(path)
        assert "cut short" not in str(refusal.value)


def test_the_command_names_a_format_whatever_the_file_is_called(lab):
    lab.add_toy()
    for file, name in (("a.yml", "YAML"), ("a.req", "CSV"), ("a", "hexadecimal with no names")):
        (lab.folder / file).write_text(FORMATS[name])
        assert f"{file} is {name}" in lab.refuses("kat", "check", "toy", file)

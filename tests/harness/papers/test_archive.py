"""The archive that contributes a machine: what it holds, who takes it, and what is refused."""

import gzip
import io
import json
import shutil
import subprocess
import tarfile
import tempfile

import pandas as pd
import pytest

from pqbatch import analysis
from pqbatch.errors import InputError
from pqbatch.papers import privacy
from pqbatch.papers.contribution import write_archive
from pqbatch.papers.stored import Reproduction
from support import ROOT
from support.shortcuts import SHORT_TIMING

PAPER = """format_version = 1
citation = "A toy paper, https://example.org/toy/paper.pdf"
[[tables]]
title = "Four"
needs = "a toy"
claims = [
  { baseline = "toy/plain keygen", case = "toy/wide keygen batch=4", ratio = 1000 },
  { baseline = "toy/plain keygen", case = "toy/absent keygen", ratio = 2 },
]
"""


@pytest.fixture(scope="module")
def maker(new_lab):
    lab = new_lab(*SHORT_TIMING, "least_check", "blank_pictures", "no_built_ins")
    lab.add_toy()
    (lab.folder / "mine.toml").write_text(PAPER)
    lab.said = lab("reproduce", lab.folder / "mine.toml", "--out", "out").stderr
    lab.out = lab.folder / "out"
    (lab.archive,) = lab.out.glob("*.tar.gz")
    return lab


@pytest.fixture
def out(maker, tmp_path):
    return shutil.copytree(maker.out, tmp_path / "out")


@pytest.fixture
def private(monkeypatch):
    monkeypatch.setenv("LOGNAME", "alice")
    monkeypatch.setenv("HOME", "/home/liddell")
    monkeypatch.setenv("PQBATCH_COMMAND", "/srv/secret/run_bench.sh")
    monkeypatch.setattr("socket.gethostname", lambda: "graviton.secret.example")


def files_of(path):
    with tarfile.open(path) as tar:
        return {each.name.partition("/")[2]: tar.extractfile(each).read() for each in tar}


def verdicts(*places):
    return analysis.papers(*places).frame().query("paper == 'mine'").drop(columns="run")


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def test_the_last_lines_name_an_archive_that_gives_the_folders_verdicts(maker):
    name, what_to_do, elsewhere = maker.said.splitlines()[-3:]
    assert name == f"Archive: out/{maker.archive.name}"
    assert "results/reference/" in what_to_do
    assert f"reproduce --with {maker.archive.name}" in elsewhere
    assert sorted(files_of(maker.archive)) == [
        *("archive.json", "environment.json", "papers/mine.toml", "reproduction.json"),
        *("samples.csv", "summary.csv"),
    ]
    assert list(verdicts(maker.out)["verdict"]) == ["not reproduced", "not measurable here"]
    pd.testing.assert_frame_equal(verdicts(maker.archive), verdicts(maker.out))
    rows, stored = (
        analysis.load(each).drop(columns=["run", "folder"]) for each in (maker.archive, maker.out)
    )
    pd.testing.assert_frame_equal(rows, stored)


@pytest.mark.shortcuts("blank_pictures", "no_built_ins")
def test_every_command_takes_it(maker, lab):
    name = maker.archive.name.removesuffix(".tar.gz")
    done = lab("reproduce", maker.folder / "mine.toml", "--with", maker.archive, "--out", "out")
    filled = pd.read_csv(lab.folder / "out/verdicts.csv").iloc[0]
    assert (filled["verdict"], filled["run"]) == ("not reproduced", name)
    assert "Archive" not in done.stderr  # this machine timed nothing
    assert f"Run {name} on" in lab("report", maker.archive).stdout
    assert " 1.000" in lab("compare", maker.archive, maker.out).stdout
    lab("merge", maker.archive, "--out", "merged")
    assert len(pd.read_csv(lab.folder / "merged/samples.csv")) > 0
    assert "count twice" in lab.refuses("merge", maker.archive, maker.out, "--out", "twice")


def test_the_same_folder_gives_the_same_bytes_anywhere_and_at_any_time(maker, out, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert write_archive(Reproduction.load([out])).read_bytes() == maker.archive.read_bytes()
    with tarfile.open(maker.archive) as tar:
        assert {(m.uid, m.gid, m.uname, m.gname, m.mtime) for m in tar} == {(0, 0, "", "", 0)}
    assert bytes(maker.folder) not in gzip.decompress(maker.archive.read_bytes())


@pytest.mark.usefixtures("private")
def test_nothing_in_it_tells_who_made_it(out):
    def plant(content):
        content |= {"command": "/srv/secret/x --with secret", "budget_s": 9, "host": "secret"}
        content["machine"] |= {"cpu": "AWS Graviton(R) 3", "kernel": "6.1.0-secret"}
        content["machine"]["clocks"]["cycles"] = "none: ask alice@graviton"
        for plugin in content.get("plugins", {}).values():
            plugin["flags"] = "-O3 -I secret/x -DBY=secret -ffile-prefix-map=/secret=. -mavx2"
            plugin |= {"source": "secret/avx2", "compiler": "cc 9 (/opt/my secret/cc)"}
        content.get("obstacles", {})["x"] = "`/srv/secret/run_bench.sh peers` adds it"

    edit(out / "environment.json", plant)
    edit(out / "reproduction.json", plant)
    (out / "papers/mine.toml").write_text(f"{PAPER}# from /home/liddell/my secret.pdf\n")
    summary = pd.read_csv(out / "summary.csv")
    summary = summary.assign(detail="crashed, after printing: secret", setup="card of liddell")
    summary.to_csv(out / "summary.csv", index=False)

    path = write_archive(Reproduction.load([out]))
    assert path.name.startswith("aws-graviton-3-")
    text = b"".join(files_of(path).values()).decode()
    assert [word for word in ("secret", "alice", "liddell", "graviton") if word in text] == []
    kept = ["-O3 -mavx2", "pqbatch reproduce mine --budget 9s", "`pqbatch peers` adds it", PAPER]
    assert [each for each in [*kept, "6.1.0", "crashed", "cc 9"] if each not in text] == []


@pytest.mark.usefixtures("private")
@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("saber/neon and */avx2 differ, 1 / 2", "saber/neon and */avx2 differ, 1 / 2"),
        ("malice", "malice"),
        ("by alice_2 on graviton.secret.example", "by [left out]_2 on [left out]"),
        ("cannot read '/a b/c': no", "cannot read '[left out]"),
        ("see ~bob/x", "see [left out]"),
        ("see ../x", "see [left out]"),
        ("cc -I/x/y", "cc -I[left out]"),
        ("PATH=x:/y", "PATH=x:[left out]"),
        ("at file:///x/y", "at file:[left out]"),
    ],
)
def test_a_message_ends_at_its_first_path(text, public):
    assert privacy.message(text) == public


def test_it_is_named_for_the_card_if_that_was_timed(out):
    edit(out / "environment.json", lambda c: c["machine"].update(gpu=["NVIDIA H100 80GB HBM3"]))
    assert "nvidia" not in write_archive(Reproduction.load([out])).name
    summary = pd.read_csv(out / "summary.csv").assign(device_ns_per_item=5)
    summary.to_csv(out / "summary.csv", index=False)
    assert write_archive(Reproduction.load([out])).name.startswith("nvidia-h100-80gb-hbm3-")


@pytest.mark.full
def test_a_reproduction_of_an_earlier_version_packs_with_its_verdicts(tmp_path):
    folder = shutil.copytree(ROOT / "results/reference/sapphire-rapids", tmp_path / "old")
    edit(folder / "environment.json", lambda content: content.pop("id"))
    path = write_archive(Reproduction.load([folder]))
    assert path.name.startswith("intel-xeon-")
    assert path.stat().st_size < 1 << 20
    packed = analysis.papers(path).frame()
    assert list(packed["verdict"]) == list(analysis.papers(folder).frame()["verdict"])


def test_a_larger_archive_may_hold_the_reproduction_anywhere(maker, tmp_path):
    shutil.copytree(maker.out, tmp_path / "check" / ("deep" * 30) / "papers")
    (tmp_path / "check/summary.csv").write_text("of another step\n")
    tar = ["tar", "czf", tmp_path / "all.tgz", "-C", tmp_path, "./check"]
    subprocess.run(tar, check=True)
    pd.testing.assert_frame_equal(verdicts(tmp_path / "all.tgz"), verdicts(maker.out))
    shutil.copytree(maker.out, tmp_path / "check/again")
    subprocess.run(tar, check=True)
    with pytest.raises(InputError, match=r"must hold one reproduction.* holds 2"):
        analysis.load(tmp_path / "all.tgz")


def member(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info.tobuf()


def with_first(*headers):
    return lambda whole: gzip.compress(b"".join(headers) + gzip.decompress(whole), 1)


def with_file(name, content):
    def change(whole):
        with tarfile.open(fileobj=io.BytesIO(whole)) as tar:
            files = {each.name.partition("/")[2]: tar.extractfile(each).read() for each in tar}
        files = {key: each for key, each in (files | {name: content}).items() if each is not None}
        blocks = (member(k, size=len(v)) + v + bytes(-len(v) % 512) for k, v in files.items())
        return gzip.compress(b"".join(blocks) + bytes(1024))

    return change


DAMAGE = {
    "outside its folder": with_first(member("a/../../escaped")),
    "'/escaped', which lies outside": with_first(member("/escaped")),
    "'a', which is a link": with_first(member("a", type=tarfile.SYMTYPE, linkname="..")),
    "'b', which is a link": with_first(member("b", type=tarfile.LNKTYPE, linkname="a")),
    "'c', which is a link or other special": with_first(member("c", type=tarfile.FIFOTYPE)),
    "'./a' twice": with_first(member("a"), member("./a")),
    "limit of 5000 files": with_first(member("a", type=tarfile.DIRTYPE) * 5000),
    "limit of 128 MB": lambda _: gzip.compress(bytes(1 << 20)) * 10_000,
    "a header is longer than": with_first(member("a" * 5000)),
    "no whole tar archive: unexpected end": with_first(member("a", size=1 << 32)),
    "no whole tar archive": lambda _: gzip.compress(b"some text\n"),
    "cut short": lambda whole: whole[: len(whole) // 2],
    "or damaged": lambda whole: whole[:-8] + bytes(8),
    "and no .tar.gz": lambda _: b"PK\3\4",
    "is a file, and no": lambda _: b"",
    "holds 0": with_file("reproduction.json", None),
    "gz/archive.json has format_version 2": with_file("archive.json", b'{"format_version": 2}'),
    "gz/samples.csv has no header": with_file("samples.csv", b"nothing"),
    "'papers/mine.toml': No such file": with_file("papers/mine.toml", None),
    "has no samples.csv": with_file("samples.csv", None),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_archive_is_refused_by_name_and_leaves_nothing(maker, tmp_path, monkeypatch, message):
    path = tmp_path / "sent.tar.gz"
    path.write_bytes(DAMAGE[message](maker.archive.read_bytes()))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError) as refusal:
        verdicts(path)
    assert str(refusal.value).startswith(str(path))
    assert message in str(refusal.value)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("environment.json", lambda c: c["machine"].update(gpu=5), "gpu must be a list"),
        ("environment.json", lambda c: c["machine"].update(features=5), "features must be a list"),
        (
            "environment.json",
            lambda c: c.update(plugins={"p": {"knob_defaults": {"a": 1}}}),
            "a must",
        ),
        ("environment.json", lambda c: c.update(failed=[{}]), "1 of failed must be text"),
        ("reproduction.json", lambda c: c["machine"].update(gpu=5), "gpu must be a list"),
    ],
)
def test_values_of_the_wrong_kind_are_refused(out, file, change, message):
    edit(out / file, change)
    with pytest.raises(InputError, match=message):
        verdicts(out)


def test_scattered_rounds_are_refused_before_they_fill_the_memory(out):
    samples = pd.concat([pd.read_csv(out / "samples.csv")] * 40, ignore_index=True)
    samples.assign(process=samples.index, round=samples.index).to_csv(out / "samples.csv")
    with pytest.raises(InputError, match="processes do not share their rounds"):
        verdicts(out)

"""Bad input gets one clear line and status 2, and nothing is written."""

import pytest

REFUSALS = {
    "run sabre": "unknown primitive 'sabre'; did you mean saber",
    "check saber/portabel": "did you mean saber/portable",
    "list portable": "write '*/portable'",
    "run saber --op encap": "unknown operation 'encap'; did you mean encaps",
    "run saber --baseline pqclean-avx2": "`pqbatch peers` adds",
    "run saber --baseline firesaber/portable": "an implementation alone",
    "run toy --knob stile=plain": "did you mean style",
    "run toy --knob style=fancey": "did you mean fancy",
    "run toy --knob style": "NAME=VALUE",
    "run saber --batch 0": "at least 1",
    "run saber --batch=-4": "not '-4'",
    "run saber --batch 1.5": "not '1.5'",
    "run saber --batch ,": "needs a value",
    "run saber --batch 100000000000": "the limit for saber keygen is",
    "check saber --batch 100000000000": "the limit for checking saber is",
    "run saber --threads 0": "at least 1",
    "run saber --budget soon": "like 90s",
    "run saber --budget 0": "like 90s",
    "run saber --seed x": "--seed",
    "run saber --bacth 4": "--batch",
    "run saber --resume": "no unfinished run",
    "run saber --out /proc/pqbatch": "cannot write to the folder /proc/pqbatch",
    "run saber --out /dev/null": "it is a file",
    "run saber --emulator no-such-qemu": "not installed",
    "run saber --metric instruction": "did you mean instructions",
    "list --target arch64": "did you mean aarch64",
    "report nowhere": "there is no such folder",
    "report .": "has no environment.json",
    "kat check saber nothing.rsp": "nothing.rsp: No such file",
    "kat generate *saber": "name one implementation",
    "wrap .": "has no api.h",
    "peers sabre": "did you mean saber",
    "list ML-KEM": "for the whole family, write 'ml-kem-*'",
    "lsit": "did you mean list",
    "export": "Missing command",
}


@pytest.mark.parametrize("command", REFUSALS)
def test_bad_usage(lab, command):
    lab.add_toy()
    assert REFUSALS[command] in lab.refuses(*command.split())
    assert list(lab.folder.iterdir()) == [lab.plugins]


def test_a_file_that_is_no_plugin(lab):
    (lab.plugins / "notes.so").write_text("not a library, though long enough to be one " * 9)
    done = lab("list", status=1)
    assert "notes.so is not a usable plug-in: invalid ELF header" in done.stderr
    assert "*saber*" in done.stdout


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["-Dpqbatch_plugin_entry=other"], "it has no pqbatch_plugin_entry"),
        (["-DABI_MAJOR=2"], "it has ABI version 2, and this pqbatch has version 1"),
        (["-DONLY=sound", '-DFEATURES="avx3"'], "unknown CPU feature 'avx3'"),
    ],
)
def test_a_plugin_that_breaks_the_abi(lab, flags, phrase):
    lab.add("toy_kem", *flags)
    assert phrase in lab.refuses("run", "toy_kem" if "sound" not in flags[0] else "toy")


def test_two_plugins_with_one_name(lab):
    lab.add_toy()
    lab.add("toy_kem", name="twin")
    assert "toy/plain is already in" in lab("list", "toy", status=1).stderr


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("format_version = 2", "this pqbatch reads 1"),
        ("format_version = true", "format_version must be the number 1"),
        ('format_version = 1\n[primitives.x]\nkind = "kem"\nbatches = [true]', "whole number"),
        ('format_version = 1\n[primitives.x]\nkind = "map"\nblocks_per_item = true', "not true"),
        ("format_version = ", "not valid TOML"),
        (
            'format_version = 1\n[primitives.x]\nkind = "kem"\nrefrence = "a"',
            "did you mean reference",
        ),
        ('format_version = 1\n[primitives.x]\nkind = "kem"\nkat_sha256 = "ab"', "64 hexadecimal"),
        ('format_version = 1\n[primitives.x]\nkind = "kem"\nfamily = "y"', "a part of the name"),
        ('format_version = 1\n[primitives.saber]\nkind = "map"', "already described"),
    ],
)
def test_mistakes_in_a_schemes_data(lab, text, phrase):
    (lab.plugins / "mine.toml").write_text(text)
    line = lab.refuses("list")
    assert "mine.toml" in line
    assert phrase in line

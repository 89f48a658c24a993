"""Other tools' result files, written from known figures, and fixtures that import them."""

import json

import pytest

from pqbatch.formats.importing.source import Source
from pqbatch.formats.importing.store import import_file, read_source

PREFIX = "20260330 host amd64 20260401 crypto_kem saber2/timingleaks"
SUPERCOP = f"""{PREFIX} try 7d/b8 ok 1 2 3 crypto_kem/saber2/avx2 gcc
{PREFIX} try 00 fails 1 2 3 crypto_kem/saber2/ref clang
{PREFIX} fromcompiler crypto_kem/saber2/ref gcc kem.c warning: 5 cycles
{PREFIX} implementation crypto_kem/saber2/opt/avx2 - \n{PREFIX} cpuid GenuineIntel-0005_
{PREFIX} cpucycles_implementation amd64-pmc
{PREFIX} compiler gcc_-O3 12.2
{PREFIX} enc_cycles - 101 -1+0
{PREFIX} enc_randombytes - 32 +0+0
{PREFIX} enc_cycles - 103 +0-1
+ the build log
20260330 host amd64 20260401 crypto_hash sha256/timingleaks cycles 64 900 +0+1
"""
PQM4 = """Speed Evaluation,,,,
Signature Schemes,,,,
Scheme,Implementation,Sign [cycles] (mean),Sign [cycles] (min),Sign [cycles] (max)
toy (100 executions),m4f,2000,1500,9000
Memory Evaluation,,,,
Scheme,Implementation,Sign [bytes],,
toy,m4f,512,,
huge,ref,99999,,
Hashing Evaluation,,,,
Scheme,Implementation,Sign [%],,
toy,m4f,61.5,,
Size Evaluation,,,,
Scheme,Implementation,.text [bytes],.data [bytes],.bss [bytes]
toy,m4f,4096,0,8
"""
LIBOQS = """Target platform:  x86_64-Linux
OQS version:      0.16.0 (major: 0)
Started at 2026-01-02 03:04:05
Operation | Iterations | Total (s) | Time (us): mean | pop. stdev | CPU cycles: mean | pop. stdev
--------- | ----------:| ---------:| ---------------:| ----------:| ----------------:| ---------:
Toy-512   |            |           |                 |            |                  |
keypair   |       1000 |     3.000 |           8.250 |      0.500 |            21000 |       1300
public key bytes: 800, secret key bytes: 1632
Ended at 2026-01-02 03:04:08
"""
HISTORY = """date,commit,name,cycles
2025-07-14,bbb,Toy keygen,120
2025-07-14,aaa,Toy keygen,150
2025-06-11,ccc,Toy keygen,100
"""


def gbench(*entries):
    return json.dumps({"context": {"host_name": "box"}, "benchmarks": list(entries)})


def entry(name, time, unit="ns", **more):
    return {"name": name, "real_time": time, "cpu_time": 1, "time_unit": unit, **more}


GBENCH = gbench(entry("toy/avx2/enc/batch:4/real_time", 8, "us", CYCLES=400), entry("b_mean", 2))
GBENCH_CSV = """2026-01-02T03:04:05+00:00
Running ./bench
name,iterations,real_time,cpu_time,time_unit,label,error_occurred,error_message,"CYCLES"
"toy/enc/batch:4",900,8.5,1,us,"a, b",,,400
"toy/enc/batch:4",900,7.5,1,us,"a, b",,,400
"toy/enc/batch:4_mean",2,8,1,us,,,,400
"toy/enc/batch:4_stddev",2,0.7,1,us,,,,0
"ntt_mean",3,12,1,ns,,,,
"ntt_median",3,11,1,ns,,,,
"ntt_stddev",3,2,1,ns,,,,
"ntt_min",3,10,1,ns,,,,
"ntt_inverse",5000,1.5e+06,1,ns,,,,
"ntt_BigO",,0.9,1,N,,,,
"rolling_mean",5000,7,1,ns,,,,
"bad",,,,,,true,"KAT, mismatch"
"absent",,,,,,false,"no AVX2"
"""
PQM4_MARKDOWN = """# Speed Evaluation
## Signature Schemes
| scheme | implementation | sign [cycles] |
| ------ | -------------- | ------------- |
| toy (100 executions) | m4f | AVG: 2,000 <br /> MIN: 1,500 <br /> MAX: 9,000 |
# Memory Evaluation
| Scheme | Implementation | Sign [bytes] |
| --- | --- | --- |
| toy | m4f | 512 |
| huge | ref | 99,999 |
# Hashing Evaluation
| Scheme | Implementation | Sign [%] |
| --- | --- | --- |
| toy | m4f | 61.5% |
# Size Evaluation
| Scheme | Implementation | .text [bytes] | .data [bytes] | .bss [bytes] |
| --- | --- | --- | --- | --- |
| toy | m4f | 4,096 | 0 | 8 |
"""
FILES = {"gbench": GBENCH, "supercop": SUPERCOP, "pqm4": PQM4, "liboqs": LIBOQS, "ci": HISTORY}
OTHER_FORMS = {"gbench-csv": GBENCH_CSV, "pqm4-md": PQM4_MARKDOWN}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("import") / "file"

    def read(text, format_name="", **options):
        path.write_text(text, newline="")
        source = Source(path, **options)
        read_source(source, format_name)
        return list(source.rows.values())

    read.folder = path.parent
    return read


@pytest.fixture
def run_of(tmp_path):
    def make(text, name="run", **options):
        (tmp_path / f"{name}.txt").write_text(text)
        return import_file(tmp_path / f"{name}.txt", tmp_path / name, **options)

    return make


def holds(row, **cells):
    assert {name: row.get(name) for name in cells} == cells

BIN := .venv/bin
# One worker more than the cores, since some tests wait: for a timeout, or for Slurm.
WORKERS ?= $$(($$(nproc) + 1))
PYTEST := $(BIN)/python -m pytest --numprocesses $(WORKERS) --maxprocesses 8 --dist worksteal
PIN := uv pip compile --quiet --universal --generate-hashes --no-header --no-annotate \
       --python-version 3.10
FUZZ = PYTHONPATH=tests $(BIN)/python -m fuzz $(if $(PATTERN),--pattern '$(PATTERN)') \
       $(if $(JOBS),--jobs '$(JOBS)')
# `arm`, where its tools are installed, or unpacked in the environment.
export PATH := $(PATH):$(CURDIR)/$(BIN)
ARM := $(shell PATH="$$PATH:$(BIN)"; command -v aarch64-linux-gnu-g++ >/dev/null \
               && command -v qemu-aarch64 >/dev/null && echo arm)

.PHONY: build install test test-long test-full lint format wrap-crates notebooks
.PHONY: speed bench harness-bench scaling-bench gate-bench accuracy-bench advise-bench check-bench
.PHONY: card-rehearsal arm-rehearsal
.PHONY: sanitize sanitize-quick fuzz
.PHONY: arm cuda gpu-bundle gpu-check first-run pins clean

build:
	@scripts/setup.sh

# The C libraries. Takes PREFIX, DESTDIR and TARGET=aarch64; see docs/link-the-libraries.md.
install:
	@scripts/install_library.sh

test:
	@scripts/setup.sh test
	@scripts/native_tests.sh
	$(PYTEST)

# The walks through whole guides and outside tools, which CI runs after `test`.
test-long:
	@scripts/setup.sh test
	$(PYTEST) -m 'long and not full'

# Both, and then every vector on every implementation, and the slow cases of other tests.
test-full: $(ARM) test test-long
	$(PYTEST) -m full

# Every kernel under ASan, UBSan and TSan. These three need clang; see tests/README.md.
sanitize: build
	$(FUZZ) sanitize

# Takes DURATION, or REPLAY=FILE. Like `sanitize`, it also takes PATTERN and JOBS.
fuzz: build
	$(FUZZ) fuzz $(if $(DURATION),--duration '$(DURATION)') $(if $(REPLAY),--replay '$(REPLAY)')

# What CI runs: the cheap sets, a short seeded fuzz, and faults planted to see that they are found.
sanitize-quick:
	@scripts/setup.sh test
	$(FUZZ) quick
	$(BIN)/python -m pytest tests/fuzz/planted_faults.py

lint:
	@scripts/setup.sh test lint
	scripts/lint.sh

format:
	@scripts/setup.sh lint
	scripts/lint.sh --fix

# The README's table: our code against the fastest library. Takes PATTERN; needs an idle machine.
speed: build
	@$(BIN)/python benchmarks/speed.py $(if $(PATTERN),'$(PATTERN)')

# The speed targets, against the wrapped peers. Needs cargo, and an idle machine.
bench: build $(ARM)
	$(BIN)/python benchmarks/targets.py

harness-bench: build
	$(BIN)/python benchmarks/overhead.py

scaling-bench: build
	$(BIN)/python benchmarks/scaling.py

# The gate's error rates, idle and then loaded; see docs/figures.md.
gate-bench: build
	$(BIN)/python benchmarks/gate.py idle
	$(BIN)/python benchmarks/gate.py loaded

# Intervals and advice against known costs, and `advise` against a real server; see docs/figures.md.
accuracy-bench advise-bench: build
	$(BIN)/python benchmarks/$(@:-bench=).py idle
	$(BIN)/python benchmarks/$(@:-bench=).py loaded

# The day on a card and on an ARM machine, with stand-ins. ONLY names a part of the first.
card-rehearsal: build
	PYTHONPATH=tests $(BIN)/python benchmarks/card_rehearsal.py $(if $(ONLY),--only '$(ONLY)')

arm-rehearsal: build
	PYTHONPATH=tests $(BIN)/python benchmarks/arm_rehearsal.py

# Which planted bugs the check catches, over 10 seeds; SAMPLE=--quick is what CI runs.
check-bench: build
	$(BIN)/python benchmarks/check.py $(SAMPLE)

# Every family of the two pinned crates, wrapped and checked; SETS=--all for every parameter set.
wrap-crates: build
	$(BIN)/python scripts/wrap_crates.py $(SETS)

notebooks:
	@scripts/setup.sh test
	$(BIN)/python scripts/notebooks.py

# Cross-builds for `--target aarch64`; see docs/other-machines.md.
arm:
	@scripts/setup.sh arm

# These two need no card. WHEELS names what the card's machine lacks; see docs/other-machines.md.
cuda:
	@scripts/cuda_build.sh

gpu-bundle:
	@scripts/cuda_build.sh bundle
	@scripts/gpu_bundle.sh $(WHEELS)

gpu-check:
	@scripts/gpu_check.sh

# The README's commands in fresh systems. Needs root; takes SYSTEMS and AGAIN. See tests/README.md.
first-run:
	@scripts/first_run.sh $(SYSTEMS)

# Needs uv.
pins:
	$(PIN) pyproject.toml --group build -o requirements/run.txt
	$(PIN) --group test -c requirements/run.txt -o requirements/test.txt
	$(PIN) --group lint -c requirements/run.txt -c requirements/test.txt -o requirements/lint.txt
	$(PIN) --group cuda -o requirements/cuda.txt

clean:
	rm -rf build .venv harness/pqbatch/native

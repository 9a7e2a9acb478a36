# `make demo` and `make test` work on a fresh machine: `make llvm` installs what they need, or says what to install.

LLVM ?= $(or $(MLIR_SYS_220_PREFIX),/usr/lib/llvm-22)
BIN ?= target/release
LIT_FILTER ?= .
TRANSPORT ?= threads
SEEDS ?= 0..100000
FUZZ_SECONDS ?= 600
# Cargo features, such as hlo/mpi.
FEATURES ?=
# For test-jax: a checkout of JAX, and the flags of test/against_jax.py.
JAX ?=
JAX_FLAGS ?=
PYTHON := target/python/bin/python
FIRST_RELEASE := 285e173

export MLIR_SYS_220_PREFIX := $(LLVM)
export TABLEGEN_220_PREFIX ?= $(LLVM)
export LIBCLANG_PATH ?= $(LLVM)/lib

.PHONY: build wheel demo bench cliffs test test-python test-jax test-torch test-mpi test-install lit lint semver dist soak fuzz valgrind llvm

build: llvm
	cargo build --release --locked --features "$(FEATURES)"

# With FEATURES, the libraries that they need stay outside the wheel.
wheel: llvm target/python/bin/maturin
	rm -f target/wheels/hlo-*.whl
	PATH="$(abspath target/python/bin):$$PATH" maturin build --release --interpreter $(PYTHON) \
	    $(if $(FEATURES),--features "$(FEATURES)" --auditwheel skip)

demo: build
	@BIN=$(BIN) bash examples/demo.sh

test: build
	cargo test --release --locked --features "$(FEATURES)"
	$(MAKE) lit test-python

test-python: target/python/has-wheel
	$(PYTHON) -m pytest --quiet --numprocesses 2

test-jax: target/python/has-wheel
	$(PYTHON) test/against_jax.py $(or $(JAX),$(error set JAX to a checkout of jax-ml/jax at jax-v0.10.2)) $(JAX_FLAGS)

test-torch: target/python/has-wheel
	$(PYTHON) -m pip install --quiet "$$(ls target/wheels/hlo-*.whl)[torch]" transformers
	$(PYTHON) -m pytest --quiet test/python/test_torch.py

# Needs Open MPI. The tools in $(BIN) are rebuilt with it.
test-mpi:
	$(MAKE) build FEATURES=hlo/mpi
	$(MAKE) lit LIT_FILTER=hlo-run/processes TRANSPORT=mpi

# Runs the tools that are in $(BIN) already.
lit:
	PATH="$(LLVM)/bin:$$PATH" lit --succinct --verbose --filter '$(LIT_FILTER)' \
	    --param bin=$(abspath $(BIN)) --param llvm=$(LLVM) --param transport=$(TRANSPORT) test

lint: llvm target/lint/bin/mypy
	cargo fmt --check
	cargo clippy --all-targets --locked -- -D warnings
	target/lint/bin/ruff check .
	target/lint/bin/mypy $$(git ls-files '*.py' '*.pyi' ':!test')

# No public item of the first release may be lost.
semver: llvm target/semver/bin/cargo-semver-checks
	target/semver/bin/cargo-semver-checks semver-checks --package hlo --default-features \
	    --baseline-rev $(FIRST_RELEASE) --release-type minor

bench: build target/peers/bin/iree-compile target/python/has-wheel
	target/peers/bin/python bench/peers.py --bin $(BIN)
	cargo bench --locked --bench device
	$(PYTHON) bench/from_python.py

cliffs: target/python/has-wheel
	$(PYTHON) bench/cliffs.py

dist: build
	bash packaging/dist.sh $(BIN)

# These four take too long for CI. docs/testing.md says what each does.
test-install: dist
	bash packaging/test.sh $(LLVM) $$(ls -t target/dist/*.tar.xz | head -n 1)

soak: build
	HLO_SEEDS=$(SEEDS) cargo test --release --locked --test integration generated
	cargo test --release --locked --test integration -- --ignored --nocapture

fuzz: build
	python3 fuzz/seed.py $(BIN)
	for target in $$(cargo fuzz list); do \
	    cargo fuzz run --sanitizer none --codegen-units 16 $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

valgrind: build
	bash test/valgrind.sh $(BIN)

target/python/bin/maturin:
	python3 -m venv target/python
	$(PYTHON) -m pip install --quiet 'maturin[patchelf]>=1.9.4,<2'

target/python/is-ready: test/python/requirements.txt target/python/bin/maturin
	$(PYTHON) -m pip install --quiet --requirement $<
	touch $@

target/python/has-wheel: wheel target/python/is-ready
	$(PYTHON) -m pip install --quiet --force-reinstall --no-deps target/wheels/hlo-*.whl

target/lint/bin/mypy:
	python3 -m venv target/lint
	target/lint/bin/pip install --quiet ruff mypy numpy

target/peers/bin/iree-compile:
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet jax==0.10.2 flatbuffers iree-base-compiler iree-base-runtime

# Unoptimised, it builds in half the time.
target/semver/bin/cargo-semver-checks:
	cargo install --quiet --locked --debug --root target/semver cargo-semver-checks --version 0.51.0

llvm:
	@bash cmake/install-llvm.sh $(LLVM)

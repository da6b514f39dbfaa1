PYTHON ?= $(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
# uv finds that Python, or downloads it.
UV := .uv/bin/uv

.PHONY: book lab test lint notebooks benchmarks test-install pins

book: $(VENV)/.installed-audio
	$(BIN)/affectlib build $(ARGS)

lab: $(VENV)/.installed-audio,lab
	test -d my-notebooks || $(BIN)/affectlib notebooks my-notebooks
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter-lab my-notebooks $(ARGS)

# Two workers with one BLAS thread each. nbval's is the only full run of the book.
test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -rfEs -n 2 --dist loadfile --nbval $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

notebooks: $(VENV)/.installed-audio
	$(BIN)/python -m affectlib.build.refresh $(ARGS)

# The peer librosa needs an older NumPy than our pin, so it gets an environment of its own.
benchmarks: | $(UV)
	$(UV) venv -q --clear --python $(PYTHON) .venv-benchmarks
	grep -v '^numpy=' requirements.txt \
	| $(UV) pip install -q --compile-bytecode --python .venv-benchmarks -c - -e ".[audio,test]" librosa
	.venv-benchmarks/bin/python -m tests.benchmarks $(ARGS)

# The whole book as a user gets it: from the last commit, in a new environment, far from here.
test-install: | $(UV)
	cd "$$(mktemp -d)" && "$(CURDIR)/$(UV)" venv -q --seed --python $(PYTHON) env \
	&& env/bin/pip install -q "affectlib[audio] @ git+file://localhost$(CURDIR)" \
	&& env/bin/affectlib build

pins: | $(UV)
	$(UV) pip compile -q pyproject.toml --all-extras --universal --python-version $(PYTHON) \
		--no-annotate --custom-compile-command "make pins" -o requirements.txt $(ARGS)

# Outside this folder, pyenv's python3 does not insist on the version that we may still lack.
$(UV):
	cd / && python3 -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install -q uv

$(VENV)/.created: .python-version | $(UV)
	$(UV) venv -q --clear --seed --python $(PYTHON) $(VENV)
	@touch $@

.PRECIOUS: $(VENV)/.installed-%
$(VENV)/.installed-%: pyproject.toml requirements.txt $(VENV)/.created | $(UV)
	$(UV) pip install -q --compile-bytecode --python $(VENV) -c requirements.txt -e ".[$*]"
	@touch $@

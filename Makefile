PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: book lab test lint notebooks benchmarks test-install pins

book: $(VENV)/.installed-audio
	$(BIN)/affectlib build $(ARGS)

lab: $(VENV)/.installed-audio,lab
	test -d my-notebooks || $(BIN)/affectlib notebooks my-notebooks
	$(BIN)/jupyter-lab my-notebooks $(ARGS)

# Two workers with one BLAS thread each. nbval's is the only full run of the book.
test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -rfEs -n 2 --dist loadfile --nbval $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

notebooks: $(VENV)/.installed-audio
	$(BIN)/python -m affectlib.build.refresh $(ARGS)

benchmarks: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

# The whole book as a user gets it: from the last commit, in a new environment, far from here.
test-install:
	cd "$$(mktemp -d)" && $(PYTHON) -m venv env \
	&& env/bin/pip install -q "affectlib[audio] @ git+file://localhost$(CURDIR)" \
	&& env/bin/affectlib build

pins: $(VENV)/.installed-dev
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" -o requirements.txt $(ARGS)

.PRECIOUS: $(VENV)/.installed-%
$(VENV)/.installed-%: pyproject.toml requirements.txt
	@$(PYTHON) -c "import sys; sys.exit('affectlib needs Python 3.11 or later: try make PYTHON=python3.11' if sys.version_info < (3, 11) else 0)"
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -c requirements.txt -e ".[$*]"
	@touch $@

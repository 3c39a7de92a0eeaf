PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
BIN := .venv/bin
VENV := $(BIN)/python$(PYTHON_VERSION)
INSTALL_OPTIONS := --quiet --constraint constraints.txt --editable
# uv compiles no bytecode, so without a cache every test process would compile torch and Ray again.
unexport PYTHONDONTWRITEBYTECODE

define MISSING_PYTHON
oonp needs Python $(PYTHON_VERSION), and `$(PYTHON)` is missing or is another version. Install it in one of these ways:
  uv python install $(PYTHON_VERSION)
  pyenv install $(PYTHON_VERSION)
  brew install python@$(PYTHON_VERSION)
  https://www.python.org/downloads/
If it is not on the PATH, run `make PYTHON=/path/to/python$(PYTHON_VERSION)`.
endef
export MISSING_PYTHON

.PHONY: demo test lint pytest test-wheel

demo: .venv/.installed
	$(BIN)/oonp parse corpora/demo --json

test: lint pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A file's tests stay in one process, where they share its trained models and servers.
pytest: .venv/.installed-dev
	$(BIN)/pytest -q --numprocesses logical --maxprocesses 4 --dist loadfile --durations 10

# Tests the ranges in pyproject.toml: installs the wheel without constraints.txt, as a user does, and parses with it.
test-wheel: | $(VENV)
	$(VENV) -m venv --clear build/wheel-venv
	build/wheel-venv/bin/pip install --quiet --no-compile .
	build/wheel-venv/bin/oonp parse corpora/demo -o build/demo.jsonl --overwrite
	grep -q '"class":"Person"' build/demo.jsonl

$(VENV):
	@$(PYTHON) --version 2>/dev/null | grep -qF 'Python $(PYTHON_VERSION).' || { echo "$$MISSING_PYTHON" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/.installed: pyproject.toml constraints.txt | $(VENV)
	$(BIN)/pip install $(INSTALL_OPTIONS) .
	touch $@

# uv downloads and unpacks torch's gigabytes in parallel.
.venv/.installed-dev: pyproject.toml constraints.txt | $(VENV)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --system-certs --python $(VENV) $(INSTALL_OPTIONS) '.[dev]'
	touch $@ .venv/.installed

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
PIP := $(BIN)/pip.exe
else
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip
endif
# The tests start many commands, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

# The files with such tests. Importing all the others would take seconds in each process.
marked = $(shell grep -rl --include='test_*.py' mark.$(1) tests)

.PHONY: run test test-browser test-local test-neo4j test-servers lint constraints

run: .venv/installed
	$(BIN)/synergy run lean-startup $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-browser: .venv/installed-dev
	$(BIN)/pytest -m browser -n 2 $(call marked,browser) $(ARGS)

test-local: .venv/installed-dev
	$(BIN)/pytest -m local_model $(call marked,local_model) $(ARGS)

test-servers: .venv/installed-dev
	$(BIN)/pytest -m "servers and not neo4j" -n 2 $(call marked,servers) $(ARGS)

test-neo4j: .venv/installed-dev
	scripts/neo4j --fetch
	$(BIN)/pytest -m neo4j $(shell grep -rlwE --include='test_*.py' 'neo4j|engine' tests) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes down the versions in .venv as the tested ones.
constraints:
	$(PIP) freeze --exclude-editable > constraints.txt

$(PIP):
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(PIP)
	$(PIP) install -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(PIP)
	$(PIP) install -c constraints.txt -e '.[all,dev]'
	@touch $@ .venv/installed

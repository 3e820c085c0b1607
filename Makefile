# Each target sets up what it needs. Python 3.11 to 3.13: make test PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow lint gpu-check

demo: $(VENV)/.installed
	$(BIN)/cdec-demo

test: lint
	$(BIN)/pytest -q -n 2 --dist worksteal

test-slow: $(VENV)/.installed-slow
	$(BIN)/pytest -q -m slow

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gpu-check: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks.gpu $(FLAGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.py constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/.installed-dev: setup.py constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/.installed

$(VENV)/.installed-slow: setup.py constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev-slow]'
	touch $@ $(VENV)/.installed-dev $(VENV)/.installed

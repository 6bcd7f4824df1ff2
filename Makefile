PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/with-core
	@$(BIN)/formbook forecast asian-cup-2027

test: .venv/with-test
	$(BIN)/pytest -q -rs

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/with-bench
	for script in benchmarks/bench_*.py; do $(BIN)/python $$script || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@

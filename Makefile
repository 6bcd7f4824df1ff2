PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data/international

.PHONY: demo test lint bench snapshot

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

snapshot: .venv/with-core
	$(BIN)/formbook snapshot $(DATA)/results.csv $(DATA)/results_supplement.csv $(DATA)/shootouts.csv \
		--pool men-international --checkpoint 2026-06-11 \
		--out src/formbook/catalog/snapshots/men-international.npz

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@

PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data/international
LEAGUES ?= $(DATA)/../leagues
EUROPE ?= $(DATA)/../europe

# The results of 2026/27 ship with the competitions, and the snapshot takes them from there.
SEASONS = $(filter-out %/2627/E1.csv,$(sort $(wildcard $(LEAGUES)/football-data/*/*.csv)))
# Each summer, and the end of the Champions League's league phase.
CHECKPOINTS := 2024-07-01 2025-01-30 2025-07-01 2026-01-29 2026-06-01
# Vietnam 4-0 Myanmar is listed on 18 July too, and this is probably its repeat.
DOUBTFUL := 2026-09-18,Vietnam,Myanmar,
COVERAGE := all that one source lists for the 24 teams of the Asian Cup, most of the UEFA Nations \
	League, African Cup of Nations qualifying, and little else
WINTER ?= ../shared/data/winter
TSC := npx --yes --package typescript@5.9.3 tsc --project src/formbook/site/assets/what-if

.PHONY: demo test lint wheel bench reference kernels snapshot europe-snapshot race-snapshots

demo: .venv/with-core
	@$(BIN)/formbook forecast asian-cup-2027

test: .venv/with-test
	$(BIN)/pytest -q -rs --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	@if command -v npx >/dev/null || [ -n "$$CI" ]; then echo $(TSC); $(TSC); \
	else echo "Skipped the types of the what-if page: they need npx, from Node.js."; fi

wheel: .venv/with-wheel
	$(BIN)/python .ci/wheel.py

# Without bytecode the bare import takes three times as long, which would flatter every ratio.
bench: .venv/with-bench
	@-$(BIN)/python -m compileall -qq -j0 src .venv/lib
	@$(BIN)/python benchmarks/speed.py $(CASES)

kernels: .venv/with-core
	$(BIN)/python tools/usual_kernels.py

reference: .venv/with-core
	$(BIN)/python tools/reference.py

snapshot: .venv/with-core europe-snapshot
	grep -v '^$(DOUBTFUL)' $(DATA)/recent/results.csv > .venv/recent.csv
	$(BIN)/formbook snapshot $(DATA)/results.csv $(DATA)/results_supplement.csv $(DATA)/shootouts.csv \
		--pool men-international --checkpoint 2026-06-11 --odds $(DATA)/odds/average_odds_2014_2026.csv \
		--recent .venv/recent.csv --recent $(DATA)/recent/shootouts.csv --coverage "$(COVERAGE)" \
		--out src/formbook/catalog/snapshots/men-international.npz
	$(BIN)/formbook snapshot $(addprefix $(DATA)/../women/,results.csv results_supplement.csv shootouts.csv) \
		--pool women-international --checkpoint 2023-07-20 \
		--out src/formbook/catalog/snapshots/women-international.npz

europe-snapshot: .venv/with-core
	$(BIN)/python tools/europe_history.py $(EUROPE) $(LEAGUES) .venv/europe
	@$(BIN)/formbook snapshot $(SEASONS) $(LEAGUES)/football-data/POL.csv .venv/europe/*.csv \
		--pool europe $(CHECKPOINTS:%=--checkpoint %) --odds .venv/uefa-odds.csv \
		--out src/formbook/catalog/snapshots/europe.npz

race-snapshots: .venv/with-core
	for sport in alpine biathlon cross_country nordic_combined ski_jumping; do \
		pool=$$(echo $$sport | tr _ -); \
		files=$$(ls $(WINTER)/$$sport/* | grep -Ev '/(calendar|elevation|roster)'); \
		$(BIN)/formbook backtest $$files --from 2022-07-01 --model dynamic --model gam --json \
			> src/formbook/catalog/snapshots/races/$$pool.json || exit; \
		awk -F, 'NR == 1 || $$1 < "2026-07"' $(WINTER)/recent/$$sport.csv > .venv/recent.csv; \
		awk -F, -v s=$$sport 'NR == 1 || $$1 == s' $(WINTER)/recent/standings_2025_26.csv > .venv/scorers.csv; \
		$(BIN)/formbook snapshot $$files .venv/recent.csv --roster 2025-12-01=.venv/scorers.csv \
			--roster 2026-02-07=$(WINTER)/$$sport/roster_olympics_2026.csv --pool $$pool \
			--out src/formbook/catalog/snapshots/races/$$pool.npz || exit; \
	done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@

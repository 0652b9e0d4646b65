# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint docs replicate replicate-rl bench

run: .venv/.with-test
	$(BIN)/abm serve $(ARGS)

# One process per core. The tests of a file stay together, since they share servers and results.
test: .venv/.with-test
	$(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist loadfile $(ARGS)

lint: .venv/.with-test .venv/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# A warning, such as a broken link, is an error.
docs: .venv/.with-docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs . build/site
	@echo "Open build/site/index.html in your browser, or serve it with: $(BIN)/python -m http.server --bind 127.0.0.1 -d build/site"

replicate: .venv/.with-test
	$(BIN)/python analysis/replicate.py $(ARGS)

replicate-rl: .venv/.with-rl
	$(BIN)/python analysis/replicate_rl.py $(ARGS)

# What we are timed against: NDlib, which imports six, and Mesa's stock page, which imports altair.
bench: .venv/.with-test
	$(BIN)/pip install --quiet ndlib six altair
	$(BIN)/python benchmarks/all.py $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=/path/to/python3")'
	$(PYTHON) -m venv .venv

# One stamp per extra of pyproject.toml.
.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

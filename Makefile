PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test test-integrations soak lint format schema

# Pass flags like this: make run ARGS="--port 9000"
run: .venv/.run
	$(BIN)/engram serve --demo $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

# The TypeScript client, the framework examples and single sign-on. It needs Node 22.18 or later.
test-integrations: .venv/.dev
	bash scripts/check_integrations.sh $(ARGS)

# Kills, load and refusals: about an hour. ARGS=--small only shows that they run.
soak: .venv/.dev
	$(BIN)/python -m benchmarks.faults $(ARGS)
	$(BIN)/python -m benchmarks.load $(ARGS)
	$(BIN)/python -m benchmarks.refusals $(ARGS)
	$(BIN)/python -m benchmarks.stalls $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# Regenerates the files that are derived from the code.
schema: .venv/.dev
	$(BIN)/python -m scripts.generate

$(BIN)/python:
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -q -c constraints.txt -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/.run

PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-database test-rest test-postgresql lint

run: .venv/installed
	$(BIN)/turnmark serve --demo

test-database test-rest test-postgresql lint: .venv/installed-dev node_modules/.package-lock.json

# In two parts, so that `make --jobs 2` can run them side by side.
test: test-database test-rest

test-database:
	$(BIN)/pytest -m database

test-rest:
	$(BIN)/pytest -m 'not database'

# The tests that use the database, again on a throwaway PostgreSQL, but for those of the editor's own behaviour.
test-postgresql:
	$(BIN)/python -m tests.on_postgresql $(BIN)/pytest -m database --ignore tests/browser/editor

lint:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent lint
	npm run --silent types

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/installed

# Only the checks need Node. Without it, the tests that use it are skipped and say so.
node_modules/.package-lock.json: package-lock.json
	if command -v npm >/dev/null; then npm ci --no-audit --no-fund; fi

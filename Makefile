PYTHON ?= python3
PORT ?= 8080
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable

# The tests start many short processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: install demo test lint airflow test-package test-floors test-warehouses test-distributed

install: .venv/base.installed

demo: .venv/base.installed
	@$(BIN)/python -m examples.demo.story

# In the folders' order, Airflow's long group starts first and the quickest tests come last.
test: .venv/dev.installed
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

airflow: .venv/airflow.installed
	$(BIN)/python scripts/local_airflow.py $(PORT)

test-package: .venv/base.installed
	scripts/check_package.sh

test-floors: | $(BIN)/uv
	scripts/check_floors.sh

# Needs PostgreSQL's programs. It starts a server of its own on loopback.
test-warehouses: .venv/dev.installed .venv/dbt/bin/dbt
	$(BIN)/python -m pytest -q tests/warehouses

# Needs PostgreSQL's and Redis's programs. It starts servers of its own on loopback.
test-distributed: .venv/dev.installed .venv/distributed.installed
	$(BIN)/python -m pytest -q tests/airflow/distributed.py

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

# dbt pins other versions of our dependencies, so it stands apart. To install 1.12 takes more than a package index.
.venv/dbt/bin/dbt: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/dbt
	$(BIN)/uv pip install --quiet --python .venv/dbt dbt-duckdb 'dbt-core<1.12'

.venv/base.installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/%.installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[$*]'
	@touch $@

#!/usr/bin/env bash
# Installs the lowest allowed version of each dependency, the extras' too, and runs the demo and some tests on them.
# Arguments name other tests.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(($#)) || set -- tests/cli/test_{run,queries}.py tests/storage/test_{current,object_store}.py tests/crawling/test_bookshop.py

uv venv --quiet --python "$(command -v python)" "$work/env"
uv pip compile --quiet --python "$work/env" --resolution lowest-direct pyproject.toml \
  --extra={airflow,browser,delta,postgres,s3} >"$work/floors.txt"
uv pip install --quiet --python "$work/env" -r "$work/floors.txt" --editable . hypothesis jsonschema 'moto[server]' pytest
export PATH=$work/env/bin:$PATH
python -m examples.demo.story >/dev/null
python -m pytest -q "$@"

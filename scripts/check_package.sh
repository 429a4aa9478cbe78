#!/usr/bin/env bash
# Installs untemplate with no extras, from its wheel and from the git repository, and runs it outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$checkout/dags/sites/bookshop" pages
uv build --quiet --wheel --out-dir dist "$checkout"

for source in dist/*.whl "git+file://$checkout"; do
  rm -rf env home
  uv venv --quiet --python "$(command -v python)" env
  uv pip install --quiet --python env "$source"
  env/bin/untemplate run pages --home home >/dev/null
  rows=$(env/bin/untemplate sql 'SELECT count(*) FROM pages.records' --home home --format csv | tail -n 1 | tr -d '\r')
  [[ $rows == 36 ]] || { echo "$source gave $rows rows, not 36" >&2; exit 1; }
  env/bin/untemplate report --home home >/dev/null
  env/bin/python - <<'PYTHON'
from pathlib import Path

import untemplate

untemplate.learn(Path("pages")).save("pages.json")
assert untemplate.load("pages.json").table(Path("pages")).num_rows == 36
PYTHON
  refusal=$(env/bin/python -c 'import untemplate.airflow as dags; dags.site_dags(".")' 2>&1 || true)
  [[ $refusal == *"[airflow]"* ]] || { echo "$source doesn't say how to install the extra: $refusal" >&2; exit 1; }
  echo "$source: ok"
done

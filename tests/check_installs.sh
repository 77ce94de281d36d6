#!/usr/bin/env bash
# Installs at both ends of what we support, and runs the tests there. Arguments go to pytest.
# Needs uv, a package index, and Python 3.11 and 3.14 where uv can find or fetch them.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "The lower bounds on Python 3.11, beside a TensorFlow that was there first"
uv venv --quiet --no-config --seed --python 3.11 "$work/oldest"
install=(uv pip install --quiet --no-config --python "$work/oldest")
"${install[@]}" tensorflow==2.22.0
"${install[@]}" --upgrade --resolution lowest-direct --editable .
"${install[@]}" --constraint requirements.txt hatchling hypothesis polars pypdf pyrenn pytest \
    pytest-xdist snakemake-executor-plugin-cluster-generic
if "$work/oldest/bin/pip" show --quiet tensorflow-cpu 2>/dev/null; then
    echo "tensorflow-cpu was installed over tensorflow." >&2 && exit 1
fi
"$work/oldest/bin/pip" list | grep -E '^(numpy|pandas|snakemake|tensorflow) '
"$work/oldest/bin/pytest" "$@"

echo "The lock file on Python 3.14"
uv venv --quiet --no-config --seed --python 3.14 "$work/newest"
"$work/newest/bin/pip" install --quiet --requirement requirements.txt
"$work/newest/bin/pip" install --quiet --no-deps --editable .
"$work/newest/bin/pytest" "$@"

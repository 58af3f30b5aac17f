#!/usr/bin/env bash
# Installs Engram away from the checkout, and writes and recalls one memory with it.
# It installs a freshly built wheel, or else its argument, such as git+file:///path/to/checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; }; rm -rf "$work"' EXIT
cd "$work"

if [ $# = 0 ]; then
  "$checkout/.venv/bin/python" -m build --outdir dist "$checkout" >/dev/null
  set -- dist/*.whl
fi
"$checkout/.venv/bin/python" -m venv venv
venv/bin/pip install --disable-pip-version-check -q -c "$checkout/constraints.txt" "$1"

unset NEO4J_URI ENGRAM_URL ENGRAM_KEY
export ENGRAM_DATA_DIR=$work/data
venv/bin/engram serve --port 0 --demo >serve.log 2>&1 &
server=$!
for _ in $(seq 600); do
  grep -q 'is ready' serve.log && break
  kill -0 "$server" || { server=; cat serve.log; exit 1; }
  sleep 1
done

venv/bin/engram remember "The wheel ships its queries and templates."
venv/bin/engram recall --json "what is in the package" | grep 'ships its queries' >/dev/null
venv/bin/python - <<'PYTHON'
import json, os, urllib.request

url = json.load(open(os.environ["ENGRAM_DATA_DIR"] + "/credentials.json"))["url"]
assert b"Engram" in urllib.request.urlopen(url + "/login").read()
PYTHON
echo "The installed package works."

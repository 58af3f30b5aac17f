#!/usr/bin/env bash
# Installs the TypeScript client and the frameworks away from the checkout, as their users would,
# and runs tests/integrations with them. It needs Node 22.18 or later. Arguments go to pytest.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-$checkout/.venv/bin/python}
if ! node -e 'process.exit(process.features.typescript ? 0 : 1)' 2>/dev/null; then
  echo "These tests need Node 22.18 or later." >&2
  exit 1
fi
work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
export npm_config_{audit,fund,package_lock,update_notifier}=false npm_config_loglevel=error

mkdir "$work/app"
cd "$work/app"
cp "$checkout"/examples/frameworks/{with_*,package.json} "$checkout"/tests/integrations/typescript/* .

install_frameworks() {
  # The OpenAI Agents SDK needs an older websockets.
  grep -v '^websockets==' "$checkout/constraints.txt" >constraints.txt
  cat "$checkout/tests/integrations/constraints.txt" >>constraints.txt
  "$python" -m venv venv
  venv/bin/pip install --disable-pip-version-check --no-compile -q -c constraints.txt \
    -r "$checkout/examples/frameworks/requirements.txt" "$checkout"
}
install_frameworks &
frameworks=$!

cp -R "$checkout/clients/typescript" "$work/client"
(cd "$work/client" && rm -rf dist && npm install && npm pack --pack-destination "$work")
npm install "$work"/*.tgz @biomejs/biome@2.6.12 @types/node@22.20.8 typescript@7.1.2 \
  oidc-provider@9.16.1

cd "$checkout"
"$work/app/node_modules/.bin/biome" ci --error-on-warnings
wait "$frameworks"
ENGRAM_TEST_INSTALLED=$work/app "$python" -m pytest tests/integrations "$@"

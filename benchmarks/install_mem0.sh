#!/bin/sh
# Build the environment that the speed benchmark runs mem0 in. Needs micromamba.
# Usage: benchmarks/install_mem0.sh FOLDER
set -eu

folder=${1:?Name the folder to install into.}

micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
    python=3.12 pip postgresql pgvector
"$folder/bin/python" -m pip install --quiet "mem0ai==2.2.1" "psycopg[binary,pool]" fastembed

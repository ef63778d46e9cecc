#!/usr/bin/env bash
# check_install.sh pip|pipx PYTHON WHEEL|GIT-URL
# Installs Truewhite by itself in a scratch folder, and tries it with no network. Linux only.
set -euo pipefail
installer=$1 python=$2 source=$3
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ "$installer" = pipx ]; then
  PIPX_HOME=$scratch PIPX_BIN_DIR=$scratch/bin PIPX_MAN_DIR=$scratch/man pipx install -q --python "$python" "$source"
  python=$scratch/venvs/truewhite/bin/python
else
  "$python" -m venv "$scratch"
  python=$scratch/bin/python
  "$python" -m pip install -q "$source"
fi
"$python" -I -c 'import importlib.util, sys; sys.exit(importlib.util.find_spec("torch") and "it brought torch")'
TRUEWHITE_HOME=$scratch "$python" -I - "$here/../sample_jpegs" <<'REVIEW'
import sys, truewhite, urllib.request
with truewhite.review(sys.argv[1]) as review:
    page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(review.url).read()
sys.exit(b'"#editing/review.js":' not in page and "the review page lacks its scripts")
REVIEW
unshare --net --map-root-user "$here/check_command.sh" "$scratch/bin/truewhite"

#!/usr/bin/env bash
# Fails if `make generate` changes or adds a file.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() { git ls-files -z --cached --others --exclude-standard | sort -z | xargs -0 sha256sum 2>/dev/null || true; }

before=$(checksums)
make generate
if ! diff <(echo "$before") <(checksums); then
  echo "These generated files were out of date. They are current now: commit them." >&2
  exit 1
fi

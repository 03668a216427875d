#!/usr/bin/env bash
# Fails if a name that a release exported is gone, or has changed so that a program which uses it would not compile.
set -euo pipefail
cd "$(dirname "$0")/.."
releases=(8f96a19)

module=$(go list -m)
apidiff=$(go tool -modfile=hack/tools/go.mod -n apidiff)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$apidiff" -m -w "$work/now" "$module"
for release in "${releases[@]}"; do
  mkdir "$work/$release"
  git archive "$release" | tar -x -C "$work/$release"
  (cd "$work/$release" && "$apidiff" -m -w ../released "$module")
  broken=$("$apidiff" -m -incompatible "$work/released" "$work/now" 2>/dev/null)
  if [ -n "$broken" ]; then
    printf 'These changes break programs written against %s:\n%s\n' "$release" "$broken" >&2
    exit 1
  fi
done

#!/usr/bin/env bash
# Fails if a name that a release exported is gone, or has changed so that a program which uses it would not compile.
set -euo pipefail
cd "$(dirname "$0")/.."
releases=(8f96a19)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for release in "${releases[@]}"; do
  mkdir "$work/$release"
  git archive "$release" | tar -x -C "$work/$release"
  go run ./hack/releasedapi "$work/$release" > "$work/uses.go"
  if ! go build -gcflags=-e "$work/uses.go"; then
    echo "These changes break programs written against $release." >&2
    exit 1
  fi
done

#!/usr/bin/env bash
# Builds each example of a folder into the current one, by the command at the top of its file.
set -euo pipefail

for example in "$1"/*.c "$1"/*.cpp; do
  command=$(sed --quiet '1,/^#/ s,^// *\(\(cc\|c++\) .*\),\1,p' "$example")
  if [[ $command != *pkg-config* ]]; then
    echo "$example does not say how to build it with pkg-config" >&2
    exit 1
  fi
  cp "$example" .
  echo "$command"
  bash -c "$command"
done

#!/usr/bin/env bash
# image.sh NAME builds the image of a search, with no base image. ENGINE=podman uses Podman.
set -euo pipefail
(($# == 1)) || { echo "usage: $0 NAME" >&2 && exit 2; }
cd "$(dirname "$0")"
context=$(mktemp -d)
trap 'rm -rf "$context"' EXIT

build() { go build -ldflags="-s -w ${1-}" -o "$context/" ../cmd/seatrial ./shard; }

# With cgo left as it is, Go's cache already has all that seatrial was built from.
if [[ $(go env GOHOSTOS) != linux ]] || ! build '-linkmode=external -extldflags=-static' 2>/dev/null; then
	CGO_ENABLED=0 GOOS=linux build
fi
cp Containerfile "$context/"
"${ENGINE:-docker}" build --quiet --file "$context/Containerfile" --tag "$1" "$context"

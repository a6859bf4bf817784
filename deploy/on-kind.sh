#!/usr/bin/env bash
# on-kind.sh SHARDS OUT [ARGUMENT OF EXPLORE]... tries the image and the Job on a kind cluster that it makes and deletes.
set -Eeuo pipefail
(($# >= 2)) || { echo "usage: $0 SHARDS OUT [ARGUMENT OF EXPLORE]..." >&2 && exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
image=localhost/seatrial:dev name=seatrial-search-$$ work=$(mktemp -d)
export PATH=$here/../bin:$PATH SEATRIAL_KIND_HOME=$work
trap 'exit 2' ERR
trap 'rm -rf "$work"' EXIT

# seatrial makes and deletes its clusters around a run, so it gets a short one.
cluster() { seatrial run --cluster kind --kind-name "$name" --out "$work/out" "$@" at-rest >&2; }

"$here/image.sh" "$image"
"${ENGINE:-docker}" save --output "$work/image.tar" "$image"
trap '[[ ! -d $work/$name ]] || cluster || true; rm -rf "$work"' EXIT
SEATRIAL_IMAGE_ARCHIVES=$work/image.tar${SEATRIAL_IMAGE_ARCHIVES:+:$SEATRIAL_IMAGE_ARCHIVES} cluster --keep
"$here/search.sh" "$work/$name/kubeconfig" "$image" "$@" || exit

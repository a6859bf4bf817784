# shellcheck shell=bash
# Sourced by every script here.
set -euo pipefail
shopt -s inherit_errexit

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CACHE=${SEATRIAL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/seatrial}/offline
CACHE=$(realpath -m "$CACHE")
# shellcheck source=versions.sh
. "$HERE/versions.sh"

# Leave through the EXIT trap, whatever the signal.
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

say() { echo "offline: $*" >&2; }
die() { say "$*" && exit 2; }

need() {
	local program
	for program; do
		command -v "$program" >/dev/null || die "$program is not on PATH; docs/guides/kind.md lists what the offline route needs"
	done
}

# contained COMMAND... runs a command whose mounts and processes end with it.
contained() { unshare --mount --pid --kill-child -- "$@"; }

# module_version PATH prints the version that the repository's go.mod requires.
module_version() {
	go mod edit -json "$HERE/../../../go.mod" | jq -er --arg path "$1" '.Require[] | select(.Path == $path).Version'
}

# module_dir PATH@VERSION downloads a Go module and prints its folder.
module_dir() {
	local answer
	answer=$(cd / && go mod download -json "$1") || die "cannot download $1: $(jq -r .Error <<<"$answer")"
	jq -r .Dir <<<"$answer"
}

# cached INPUT... prints the cache folder of the calling script, whose function
# build fills it first if need be. The folder's name depends on the script and on
# the inputs, and it appears only when build has succeeded. build starts in a
# scratch folder and writes to $OUT.
cached() {
	local name folder
	name=$(basename "$0" .sh)
	folder=$CACHE/$name-$({ cat "$HERE/$name.sh" && echo "$@"; } | sha256sum | cut -c1-12)
	if [[ ! -d $folder ]]; then
		mkdir -p "$CACHE"
		exec 9>"$CACHE/$name.lock"
		flock 9
	fi
	if [[ ! -d $folder ]]; then
		say "building $name"
		SCRATCH=$CACHE/$name.partial
		OUT=$SCRATCH/out
		trap 'rm -rf --one-file-system "$SCRATCH"' EXIT
		rm -rf --one-file-system "$SCRATCH"
		mkdir -p "$OUT"
		cd "$SCRATCH"
		build >&2
		cd /
		mv "$OUT" "$folder"
	fi
	echo "$folder"
}

#!/usr/bin/env bash
# Prints the Debian mirror that this machine's apt uses.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need apt-get
# shellcheck disable=SC2016 # apt expands these
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $DEBIAN" 'Component: main' | sed -n 1p)
[[ $mirror ]] || die "apt has no source for Debian $DEBIAN, which the offline route runs on"
echo "$mirror"

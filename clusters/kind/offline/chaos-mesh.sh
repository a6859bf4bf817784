#!/usr/bin/env bash
# Builds Chaos Mesh's controller and daemon from its Go module, and takes its chart.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

module=github.com/chaos-mesh/chaos-mesh
api=$(module_version $module/api)

build() {
	need gcc
	cp -r --no-preserve=mode "$(module_dir "$module@$CHAOS_MESH")" source
	cd source
	# The API is a module of its own, so it is missing from this one's archive.
	go mod edit -replace "$module/api=$module/api@$api"
	# Neither program is ever busy, and they compile much sooner without optimisation.
	CGO_ENABLED=1 GOWORK=off go build -mod=mod -trimpath -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' \
		-o "$OUT/" ./cmd/chaos-controller-manager ./cmd/chaos-daemon
	cp -r helm/chaos-mesh "$OUT/chart"
}

cached "$CHAOS_MESH" "$api"

#!/usr/bin/env bash
# Builds CoreDNS from its Go module, with only the plugins that kubeadm configures.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

build() {
	cp -r --no-preserve=mode "$(module_dir "github.com/coredns/coredns@$COREDNS")" source
	cd source
	sed -i -E '/^\s_ /{/plugin\/(errors|health|ready|kubernetes|metrics|forward|cache|loop|reload|loadbalance)"/!d}' core/plugin/zplugin.go
	GOWORK=off go build -trimpath -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "$OUT/coredns" .
}

cached "$COREDNS"

#!/usr/bin/env bash
# Builds etcd from its Go module: the packaged ones are too old for kubeadm.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

build() {
	export GOWORK=off
	go mod init etcd
	go get "go.etcd.io/etcd/server/v3@$ETCD"
	go build -ldflags='-s -w' -o "$OUT/etcd" go.etcd.io/etcd/server/v3
}

cached "$ETCD"

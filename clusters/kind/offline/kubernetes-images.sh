#!/usr/bin/env bash
# Makes the images that kubeadm expects, under the names that it expects.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=image.sh
. "$HERE/image.sh"

debian=$("$HERE/debian.sh")
programs=$("$HERE/programs.sh")
etcd=$("$HERE/etcd.sh")
coredns=$("$HERE/coredns.sh")

build() {
	need gcc
	local image name config
	"$programs/kubeadm" config images list --kubernetes-version "v$KUBERNETES" >names
	while read -r image; do
		name=$(basename "${image%:*}") config='{}'
		small_tree "$debian" "$name"
		case $name in
		pause)
			gcc -static -Os -o pause/pause "$HERE/pause.c"
			config='{"Entrypoint": ["/pause"]}'
			echo "$image" >"$OUT/pause-image"
			;;
		etcd) cp "$etcd/etcd" etcd/usr/local/bin/ ;;
		coredns)
			cp "$coredns/coredns" coredns/
			config='{"Entrypoint": ["/coredns"]}'
			;;
		*) cp "$programs/$name" "$name/usr/local/bin/" ;;
		esac
		[[ $name != kube-proxy ]] || add_iptables "$debian" "$name"
		archive "$image" "$name" "$OUT/$name.tar" "$config"
	done <names
}

cached "$(basename -a "$debian" "$programs" "$etcd" "$coredns")" "$(cat "$HERE"/{image.sh,pause.c})"

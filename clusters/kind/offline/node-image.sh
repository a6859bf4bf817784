#!/usr/bin/env bash
# Makes a node image for kind.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=image.sh
. "$HERE/image.sh"

debian=$("$HERE/debian.sh")
programs=$("$HERE/programs.sh")
images=$("$HERE/kubernetes-images.sh")
kind=sigs.k8s.io/kind@$(module_version sigs.k8s.io/kind)

add_kubernetes() {
	cp -r --no-preserve=mode "$(module_dir "$kind")/images/base/files/." tree/
	chmod 755 tree/usr/local/bin/* tree/kind/bin/*
	cp "$programs"/{kubeadm,kubelet,kubectl} tree/usr/bin/
	cp "$HERE/node/entrypoint" tree/kind/bin/offline-entrypoint
	mkdir -p tree/etc/kubernetes/manifests tree/kind/manifests
	printf 'v%s' "$KUBERNETES" >tree/kind/version
}

# The entrypoint does the work of a network daemon, but kind wants a manifest to apply.
add_pod_network() {
	mkdir -p tree/opt/cni/bin
	cp tree/usr/lib/cni/{host-local,loopback,ptp,portmap} tree/opt/cni/bin/
	rm -r tree/usr/lib/cni
	install -m 644 "$HERE/node/pod-network.conflist" tree/kind/
	echo '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "kube-system", "name": "pod-network"}}' \
		>tree/kind/manifests/default-cni.yaml
}

configure_systemd() {
	rm -f tree/etc/systemd/system/*.wants/* tree/usr/lib/sysctl.d/* \
		tree/usr/lib/systemd/system/{multi-user,local-fs,basic}.target.wants/* \
		tree/usr/lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup.service
	echo ReadKMsg=no >>tree/etc/systemd/journald.conf
	chroot tree systemctl --quiet enable kubelet containerd undo-mount-hacks
	chroot tree systemctl --quiet mask systemd-binfmt getty.target systemd-random-seed systemd-modules-load
}

configure_containerd() {
	ln -s /usr/bin/containerd tree/usr/local/bin/containerd
	sed -i -e 's/restrict_oom_score_adj = false/restrict_oom_score_adj = true/' \
		-e "s|sandbox_image = .*|sandbox_image = \"$(cat "$images/pause-image")\"|" tree/etc/containerd/config.toml
	chroot tree ctr oci spec |
		jq 'del(.process.rlimits) | .hooks.createContainer = [{path: "/kind/bin/mount-product-files.sh"}]' \
			>tree/etc/containerd/cri-base.json
	mkdir tree/images
	cp "$images"/*.tar "$HERE/node/preload" tree/images/
	contained chroot tree /images/preload
	rm -r tree/images
}

build() {
	cp -a "$debian" tree
	add_kubernetes
	add_pod_network
	configure_systemd
	configure_containerd
	echo "seatrial-node:v$KUBERNETES" >"$OUT/name"
	archive "$(cat "$OUT/name")" tree "$OUT/node.tar" \
		'{"Env": ["container=docker"], "StopSignal": "SIGRTMIN+3", "Entrypoint": ["/kind/bin/offline-entrypoint", "/sbin/init"]}'
}

cached "$(basename -a "$debian" "$programs" "$images")" "$kind" "$(cat "$HERE"/image.sh "$HERE"/node/*)"

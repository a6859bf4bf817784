#!/usr/bin/env bash
# Makes the Debian tree that the node image starts from, and that the small images take their tools from.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

packages=systemd,systemd-sysv,dbus,conntrack,iptables,nftables,iproute2,ipset,ethtool,kmod,libseccomp2,pigz
packages+=,ca-certificates,curl,jq,procps,containerd,runc,containernetworking-plugins,busybox-static

build() {
	local engine mirror
	engine=$("$HERE/engine.sh")
	mirror=$("$HERE/debian-mirror.sh")
	DEBOOTSTRAP_DIR=$engine/usr/share/debootstrap contained \
		"$engine/usr/sbin/debootstrap" --variant=minbase --include="$packages" "$DEBIAN" "$OUT" "$mirror" >log ||
		{ tail log "$OUT/debootstrap/debootstrap.log" && die "debootstrap failed"; }
	rm -rf "$OUT"/var/cache/apt/* "$OUT"/var/lib/apt/lists/* "$OUT"/usr/share/{doc,man,locale}
}

cached "$DEBIAN"

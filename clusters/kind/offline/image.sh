# shellcheck shell=bash
# Sourced by the scripts that make images. No engine is involved.

# take ROOT TREE PROGRAM... copies programs of the Debian tree ROOT, with their libraries, into TREE.
take() {
	local root=$1 tree=$2 program
	shift 2
	for program; do
		echo "$program"
		chroot "$root" ldd "$program" | grep -o '/[^ ]*'
	done | sort -u | while read -r file; do
		mkdir -p "$tree$(dirname "$file")"
		chroot "$root" cat "$file" >"$tree$file"
		chmod 755 "$tree$file"
	done
}

# small_tree ROOT TREE starts an image with a shell and the C library.
small_tree() {
	local root=$1 tree=$2
	mkdir -p "$tree"/{bin,etc,run,usr/local/bin}
	install -d -m 1777 "$tree/tmp"
	cp "$root/usr/bin/busybox" "$tree/bin/"
	ln -s busybox "$tree/bin/sh"
	take "$root" "$tree" /usr/bin/env /lib/x86_64-linux-gnu/lib{m.so.6,resolv.so.2,pthread.so.0,dl.so.2}
}

# add_iptables ROOT TREE adds legacy iptables and the other tools that change a network.
add_iptables() {
	local root=$1 tree=$2 name
	take "$root" "$tree" /usr/sbin/{xtables-legacy-multi,ipset,conntrack,tc} /usr/bin/{ip,nsenter}
	for name in ip{,6}tables{,-save,-restore}; do
		ln -s xtables-legacy-multi "$tree/usr/sbin/$name"
	done
	mkdir -p "$tree/usr/lib/x86_64-linux-gnu"
	cp -a "$root/usr/lib/x86_64-linux-gnu/xtables" "$tree/usr/lib/x86_64-linux-gnu/"
	cp "$root/etc/protocols" "$tree/etc/"
}

# archive NAME TREE FILE [CONFIG] writes TREE as an image that `docker load` and `ctr import` read. CONFIG is JSON.
archive() {
	local name=$1 tree=$2 file=$3 config=${4:-'{}'} parts digest
	parts=$(mktemp -d -p .)
	tar -C "$tree" --numeric-owner -cf "$parts/layer.tar" .
	digest=$(sha256sum "$parts/layer.tar" | cut -d' ' -f1)
	jq -n --arg layer "sha256:$digest" --argjson config "$config" '{
		os: "linux", architecture: "amd64", rootfs: {type: "layers", diff_ids: [$layer]},
		config: ($config | .Env += ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"])
	}' >"$parts/config.json"
	jq -n --arg name "$name" '[{Config: "config.json", RepoTags: [$name], Layers: ["layer.tar"]}]' >"$parts/manifest.json"
	tar -C "$parts" -cf "$file" manifest.json config.json layer.tar
	rm -r "$parts"
}

#!/usr/bin/env bash
# Unpacks Docker, iptables and debootstrap from Debian's packages, installing nothing.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

build() {
	local mirror package name
	mirror=$("$HERE/debian-mirror.sh")
	# Package lists of its own: the machine's may be stale, and are not ours to change.
	mkdir -p lists/partial
	echo "deb $mirror $DEBIAN main" >sources.list
	local apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User=root
		-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-)
	"${apt[@]}" update
	"${apt[@]}" download docker.io containerd runc tini debootstrap iptables \
		libip4tc2 libip6tc2 libxtables12 libnetfilter-conntrack3 libnfnetlink0 libnftnl11 libmnl0
	for package in *.deb; do
		dpkg -x "$package" "$OUT"
	done
	for name in ip{,6}tables{,-save,-restore}; do
		ln -s xtables-legacy-multi "$OUT/usr/sbin/$name"
	done
}

cached "$DEBIAN"

#!/usr/bin/env bash
# serve-engine.sh ENGINE STATE runs Docker with all of its files in STATE. run.sh starts
# it as the first process of new network, mount and process namespaces.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

engine=$1 state=$2
[[ $$ == 1 ]] || die "serve-engine.sh is for run.sh to start"

export PATH=$engine/usr/sbin:$engine/usr/bin:$engine/sbin:$PATH
export LD_LIBRARY_PATH=$engine/usr/lib/x86_64-linux-gnu
export XTABLES_LIBDIR=$LD_LIBRARY_PATH/xtables

ip link set lo up
echo 'nameserver 127.0.0.1' >"$state/resolv.conf"
mount --bind "$state/resolv.conf" /etc/resolv.conf
mount -t tmpfs tmpfs /run
[[ -e /etc/resolv.conf ]] || install -D "$state/resolv.conf" "$(readlink -m /etc/resolv.conf)" # it was a link into /run
# kind mounts /lib/modules, which Docker would otherwise create on the machine.
if [[ ! -d /lib/modules ]]; then
	mkdir -p "$state/lib/modules"
	mount -t overlay -o "lowerdir=$state/lib:$(realpath /lib)" overlay /lib
fi

cat >"$state/containerd.toml" <<TOML
version = 2
root = "$state/containerd"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
TOML
containerd --config "$state/containerd.toml" &

# A relative cgroup parent keeps containers inside the limits of whoever started them.
jq -n --arg state "$state" --arg runtime "$HERE/runc-without-sys-resource" --arg cgroup "$(basename "$state")" '{
	"hosts": ["unix://\($state)/docker.sock"], "group": "root",
	"data-root": "\($state)/docker", "deprecated-key-path": "\($state)/key.json",
	"containerd": "/run/containerd/containerd.sock",
	"cgroup-parent": $cgroup, "exec-opts": ["native.cgroupdriver=cgroupfs"],
	"runtimes": {"restricted": {"path": $runtime}}, "default-runtime": "restricted"
}' >"$state/daemon.json"
dockerd --config-file "$state/daemon.json" &
wait -n

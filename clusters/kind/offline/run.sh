#!/usr/bin/env bash
# run.sh COMMAND... runs a command beside a container engine of its own, which has a
# node image and Chaos Mesh but no route out. It builds what the cache lacks.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

(($#)) || die "usage: $0 COMMAND..."
[[ $(uname -sm) == 'Linux x86_64' && $EUID == 0 ]] || die "the offline route needs root on Linux x86_64"
need go jq ip flock unshare nsenter setpriv setsid

engine=$("$HERE/engine.sh")
programs=$("$HERE/programs.sh")
node=$("$HERE/node-image.sh")
chaos=$("$HERE/chaos-mesh-images.sh")

# With cgroup v1 a frozen process cannot die, and runc leaves one behind if it is killed at the wrong moment.
thaw() {
	find /sys/fs/cgroup/freezer -path "*/$(basename "$state")/*" -name freezer.state -exec tee {} + <<<THAWED >/dev/null 2>&1 || true
}

# The kernel ends every process of a namespace with its first one, and the mounts
# and the network go with them. That leaves files and cgroups.
tear_down() {
	trap '' HUP INT TERM
	local first
	while [[ ${holder-} ]] && kill -0 "$holder" 2>/dev/null; do
		first=$(cat "/proc/$holder/task/$holder/children" 2>/dev/null) || true
		kill -KILL "${first% }" 2>/dev/null || true
		thaw
		sleep 0.1
	done
	find /sys/fs/cgroup -ignore_readdir_race -depth -type d -path "*/$(basename "$state")*" -delete || say "some cgroups are left"
	rm -rf --one-file-system "$state"
}

# The folder is short, because it holds a socket, and on a disk, because it holds images.
state=$(mktemp -d "${TMPDIR:-/var/tmp}/seatrial-engine-XXXXXX")
trap tear_down EXIT

# In a session of its own the engine outlives Ctrl-C, so that the command can clean up first.
setsid setpriv --pdeathsig KILL unshare --net --mount --pid --mount-proc --kill-child \
	"$HERE/serve-engine.sh" "$engine" "$state" >"$state/engine.log" 2>&1 &
holder=$!

mkdir "$state/bin"
ln -s "$engine/usr/bin/docker" "$programs"/{helm,kubectl} "$state/bin/"
export PATH=$state/bin:$PATH DOCKER_HOST=unix://$state/docker.sock DOCKER_CONFIG=$state/client
unset DOCKER_CONTEXT DOCKER_TLS_VERIFY DOCKER_CERT_PATH {HTTP,HTTPS}_PROXY {http,https}_proxy
until docker version >/dev/null 2>&1; do
	kill -0 "$holder" 2>/dev/null || { tail -n 20 "$state/engine.log" >&2 && die "the engine did not start"; }
	sleep 0.2
done
docker load --quiet --input "$node/node.tar" >/dev/null

SEATRIAL_NODE_IMAGE=$(cat "$node/name")
export SEATRIAL_NODE_IMAGE SEATRIAL_KIND_HOME=$state/clusters
export SEATRIAL_IMAGE_ARCHIVES=$chaos/controller.tar:$chaos/daemon.tar${SEATRIAL_IMAGE_ARCHIVES:+:$SEATRIAL_IMAGE_ARCHIVES}
export SEATRIAL_CHAOS_MESH_CHART=$chaos/chart SEATRIAL_CHAOS_MESH_VALUES=$chaos/values.json

# Ctrl-C reaches the command by itself; a signal sent to this script alone is passed on.
# A background job would ignore Ctrl-C and lose its input, unless told otherwise.
env --default-signal=INT,QUIT nsenter --net="/proc/$holder/ns/net" -- "$@" <&0 &
command=$!
trap : INT
trap 'kill -TERM "$command" 2>/dev/null || true' HUP TERM
while kill -0 "$command" 2>/dev/null; do
	wait "$command" || true
done
wait "$command"

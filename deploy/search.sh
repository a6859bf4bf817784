#!/usr/bin/env bash
# search.sh spreads `seatrial explore` over a cluster as an Indexed Job, and merges the shards' reports.
# It exits as `seatrial merge` does. It needs seatrial, kubectl and jq on PATH.
set -euo pipefail

say() { echo "search: $*" >&2; }
die() { say "$*" && exit 2; }

(($# >= 4)) || die "usage: [DEADLINE=SECONDS] $0 KUBECONFIG IMAGE SHARDS OUT [ARGUMENT OF EXPLORE]..."
kubeconfig=$1 image=$2 shards=$3 out=$4 deadline=${DEADLINE:-3600}
shift 4
# With an empty name kubectl would fall back on the user's own cluster.
[[ -f $kubeconfig && -s $kubeconfig ]] || die "the kubeconfig '$kubeconfig' is no file, or is empty"
[[ $shards =~ ^[1-9][0-9]*$ ]] || die "SHARDS must be a number from 1 up, not '$shards'"
[[ $deadline =~ ^[1-9][0-9]*$ ]] || die "DEADLINE must be a number of seconds, not '$deadline'"
for program in seatrial kubectl jq; do
	command -v "$program" >/dev/null || die "$program is not on PATH"
done

work=$(mktemp -d)
kube() { kubectl --kubeconfig "$kubeconfig" --cache-dir "$work/cache" "$@"; }

# Status 1 means a finding, so no failure of a tool may leave with it.
trap 'exit 2' ERR
trap 'rm -rf "$work"' EXIT

args=$(for arg; do jq -n --arg arg "x$arg" '$arg[1:]'; done | jq -s .) # the x keeps jq from seeing an option
job=$(kube create --dry-run=client --output json --filename "$(dirname "$0")/job.yaml" |
	jq --arg image "$image" --argjson shards "$shards" --argjson deadline "$deadline" --argjson args "$args" '
		.spec += {completions: $shards, parallelism: $shards, activeDeadlineSeconds: $deadline} |
		.spec.template.spec.containers[0] |= (.image = $image | .args = $args | .env[0].value = "\($shards)")' |
	kube create --filename - --output 'jsonpath={.metadata.name}')
trap 'kube delete job "$job" --wait=false >&2; exit 2' INT TERM
say "started the Job $job"

# A long search outlasts a few failed requests.
failures=0
while :; do
	if ended=$(kube get job "$job" --output 'jsonpath={.status.conditions[?(@.status=="True")].type}'); then
		failures=0
		[[ ! " $ended " =~ \ (Complete|Failed)\  ]] || break
	elif ((++failures == 30)); then
		die "lost sight of the Job $job"
	fi
	sleep 2
done

# collect INDEX unpacks a shard's report from the log of its pod.
collect() {
	local pods=batch.kubernetes.io/job-name=$job,batch.kubernetes.io/job-completion-index=$1 pod
	pod=$(kube get pods --selector "$pods" --field-selector status.phase=Succeeded --output name | sed -n 1p)
	if [[ -z $pod ]]; then
		kube logs --selector "$pods" --tail 10 >&2
		return 1
	fi
	mkdir "$work/$1" && kube logs "$pod" | sed -n 's/^seatrial-report: //p' | base64 -d | tar -xzf - -C "$work/$1"
}

reports=()
for ((index = 0; index < shards; index++)); do
	if collect "$index"; then
		reports+=("$work/$index")
	else
		say "shard $((index + 1))/$shards left no report"
	fi
done
((${#reports[@]})) || die "there is nothing to merge; see kubectl describe job $job"

status=0
seatrial merge --out "$out" "${reports[@]}" || status=$?
# The logs are the only copy of the reports until these are merged.
if ((${#reports[@]} == shards && status != 2)); then
	kube delete job "$job" >&2 || true
else
	say "kept the Job $job for a day"
fi
exit "$status"

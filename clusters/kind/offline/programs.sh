#!/usr/bin/env bash
# Gets Kubernetes and Helm from conda-forge.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

build() {
	need micromamba
	micromamba create --quiet --yes --prefix "$PWD/env" --override-channels --channel conda-forge \
		kubernetes-{server,node,client}="$KUBERNETES" kubernetes-helm="$HELM"
	cp -L env/bin/{kube-{apiserver,controller-manager,scheduler,proxy},kubeadm,kubelet,kubectl,helm} "$OUT"
}

cached "$KUBERNETES" "$HELM"

# shellcheck shell=bash disable=SC2034
# What the offline route builds. kind and Chaos Mesh's API follow the repository's go.mod.
KUBERNETES=1.34.3
ETCD=v3.6.5
COREDNS=v1.12.1
HELM=3.15.1
CHAOS_MESH=v0.9.1-0.20260902003049-47411975a8cb
DEBIAN=bookworm

package controlplane

import (
	"net/url"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// etcd has no credentials, so it listens on Unix sockets in the plane's private
// folder. It wants host:port even there, and takes that as the file's name.
const (
	clientSocket = "unix://localhost:2379"
	peerSocket   = "unix://localhost:2380"
)

func newEtcd(path, dir string, health *port) *envtest.Etcd {
	etcd := &envtest.Etcd{
		Path:         path,
		DataDir:      filepath.Join(dir, "data"),
		StartTimeout: startTimeout,
		// envtest polls this address, which serves /health and /metrics and no data.
		URL: &url.URL{Scheme: "http", Host: loopback + ":" + health.String()},
	}
	etcd.Configure().
		Set("listen-metrics-urls", etcd.URL.String()).
		Set("listen-client-urls", clientSocket).
		Set("advertise-client-urls", clientSocket).
		Set("listen-peer-urls", peerSocket).
		Set("initial-advertise-peer-urls", peerSocket).
		Set("initial-cluster", "default="+peerSocket).
		Set("enable-grpc-gateway", "false").
		Set("unsafe-no-fsync", "true").
		Set("quota-backend-bytes", strconv.FormatInt(8<<30, 10)).
		// A lone member elects itself within a few heartbeats.
		Set("heartbeat-interval", "20").
		Set("election-timeout", "200")
	return etcd
}

func newAPIServer(path, dir string, secure *port, options Options) *envtest.APIServer {
	server := &envtest.APIServer{
		Path:          path,
		CertDir:       dir,
		StartTimeout:  startTimeout,
		EtcdURL:       &url.URL{},
		SecureServing: envtest.SecureServing{ListenAddr: envtest.ListenAddr{Address: loopback, Port: secure.String()}},
	}
	server.Configure().
		Set("etcd-servers", clientSocket).
		// Without the cache a watch reads etcd's history, and so can resume after a restart.
		Set("watch-cache", strconv.FormatBool(options.WatchCache)).
		Set("etcd-compaction-interval", "1h").
		Set("enable-priority-and-fairness", "false").
		Set("max-requests-inflight", "0").
		Set("max-mutating-requests-inflight", "0").
		Set("service-cluster-ip-range", "10.0.0.0/16").
		// Otherwise it looks for a default route, and fails on a machine that has none.
		Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none").
		Set("profiling", "false")
	return server
}

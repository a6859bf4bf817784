// Package defaults keeps the objects that Kubernetes puts into every namespace: the ServiceAccount default, and the
// ConfigMap kube-root-ca.crt. Nothing here presents a certificate that the root has signed.
package defaults

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Keeper makes one object, and makes it again whenever it is deleted.
type Keeper struct {
	object  func() kube.Object
	ref     kube.Ref
	env     control.Env
	loop    *control.Loop
	enabled bool
}

// ServiceAccount returns the keeper of the default ServiceAccount.
func ServiceAccount(ctx context.Context, env control.Env) *Keeper {
	meta := metav1.ObjectMeta{Namespace: env.Namespace, Name: "default"}
	return newKeeper(ctx, env, "serviceaccount-controller", func() kube.Object {
		return &corev1.ServiceAccount{ObjectMeta: meta}
	})
}

// RootCA returns the keeper of the ConfigMap with the cluster's root certificate.
func RootCA(ctx context.Context, env control.Env) *Keeper {
	meta := metav1.ObjectMeta{Namespace: env.Namespace, Name: "kube-root-ca.crt"}
	return newKeeper(ctx, env, "root-ca-certificate-publisher", func() kube.Object {
		return &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{corev1.ServiceAccountRootCAKey: certificate()}}
	})
}

func newKeeper(ctx context.Context, env control.Env, actor string, object func() kube.Object) *Keeper {
	k := &Keeper{object: object, env: env}
	k.loop = control.NewLoop(ctx, env, actor, func(kube.Ref) error {
		if env.Cache.Get(k.ref) != nil {
			return nil
		}
		if err := k.loop.Do(control.Create(object())); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return nil
	})
	return k
}

// Enable makes the object, and keeps it from now on.
func (k *Keeper) Enable() error {
	if !k.enabled {
		k.enabled, k.ref = true, kube.RefOf(k.object())
		k.env.Cache.OnChange(func(before, after kube.Object) {
			if after == nil && kube.RefOf(before) == k.ref {
				k.loop.Add(k.ref)
			}
		})
	}
	return k.loop.SyncNow(k.ref)
}

// certificate is the same in every run, so that a seed gives the same trace.
// Its key is no secret, and signs nothing else.
var certificate = sync.OnceValue(func() string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "seatrial simulated cluster"},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(bytes.NewReader(nil), template, template, key.Public(), key)
	utilruntime.Must(err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
})

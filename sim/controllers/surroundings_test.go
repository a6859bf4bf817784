package controllers_test

import (
	"crypto/x509"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

type endpoints = corev1.Endpoints //nolint:staticcheck // operators still read them

func service(kind corev1.ServiceType) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: corev1.ServiceSpec{
		Type: kind, Selector: map[string]string{"app": "db"}, Ports: []corev1.ServicePort{{Port: 5432}},
	}}
}

var _ = Describe("PersistentVolumes", func() {
	It("come when asked for, lie in their pods' zones, grow, and go with their claims unless they are retained", func() {
		var unasked, asked, grown, left []*corev1.PersistentVolume
		var hosts map[string]*corev1.Node
		var v view
		simulate(&world{}, func(w *world) {
			w.create(database(1, deletingClaims))
			unasked = settled(w, &corev1.PersistentVolume{})
			w.check(w.Publish(controllers.Volumes))
			w.check(w.Publish(controllers.Nodes))
			asked = present(w, &corev1.PersistentVolume{})
			w.scale(3)
			w.patch(kube.ClaimKind, "data-db-0", `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
			hosts, grown, v = w.hosts(), present(w, &corev1.PersistentVolume{}), w.settle()
			w.patch(kube.VolumeKind, v.claim("data-db-1").Spec.VolumeName, `{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}`)
			w.scale(0)
			left = settled(w, &corev1.PersistentVolume{})
		})
		Expect(unasked).To(BeEmpty())
		Expect(asked).To(ConsistOf(HaveField("Status.Phase", corev1.VolumeBound)))
		Expect(grown).To(HaveLen(3))
		for _, volume := range grown {
			claim := v.claim(volume.Spec.ClaimRef.Name)
			Expect(volume.Name).To(Equal(claim.Spec.VolumeName))
			Expect(volume.Spec.Capacity.Storage().Cmp(*claim.Status.Capacity.Storage())).To(BeZero())
			Expect(volume.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Values).
				To(ConsistOf(hosts[strings.TrimPrefix(claim.Name, "data-")].Labels[zone]))
		}
		Expect(left).To(ConsistOf(
			And(HaveField("Spec.ClaimRef.Name", "data-db-1"), HaveField("Status.Phase", corev1.VolumeReleased))))
	})
})

var _ = It("Storage classes are there before any claim", func() {
	var classes []*storagev1.StorageClass
	simulate(&world{surroundings: controllers.Surroundings{StorageClasses: []string{"gp3"}}}, func(w *world) {
		w.check(w.Publish(controllers.StorageClasses))
		classes = present(w, &storagev1.StorageClass{})
	})
	Expect(classes).To(HaveExactElements(HaveField("Name", "gp3"), HaveField("Name", "standard")))
})

var _ = It("Endpoints are there as soon as they are asked for, follow the pods, and go with the Service", func() {
	var asked, changed, gone []*endpoints
	simulate(&world{}, func(w *world) {
		w.create(database(2))
		kind := kube.KindOf(w.create(service("")))
		w.settle()
		w.check(w.Publish(controllers.Endpoints))
		asked = present(w, &endpoints{})
		w.running["db-1"](false)
		changed = settled(w, &endpoints{})
		w.delete(kind, "db", background)
		gone = settled(w, &endpoints{})
	})
	Expect(asked).To(ConsistOf(HaveField("Subsets", ConsistOf(HaveField("Addresses", HaveLen(2))))))
	Expect(changed[0].Subsets).To(ConsistOf(And(
		HaveField("Addresses", ConsistOf(And(HaveField("Hostname", "db-0"), HaveField("IP", HavePrefix("240."))))),
		HaveField("NotReadyAddresses", ConsistOf(HaveField("TargetRef.Name", "db-1"))),
		HaveField("Ports", ConsistOf(HaveField("Port", int32(5432)))))))
	Expect(gone).To(BeEmpty())
})

var _ = It("A load balancer gets an address on loopback", func() {
	var services []*corev1.Service
	simulate(&world{}, func(w *world) {
		w.create(service(corev1.ServiceTypeLoadBalancer))
		services = settled(w, &corev1.Service{})
	})
	Expect(services[0].Status.LoadBalancer.Ingress).To(ConsistOf(HaveField("IP", HavePrefix("127."))))
})

var _ = It("The default ServiceAccount and the root certificate are there when asked for, and come back", func() {
	var accounts []*corev1.ServiceAccount
	var first, again []*corev1.ConfigMap
	simulate(&world{}, func(w *world) {
		w.check(w.Publish(controllers.ServiceAccounts))
		w.check(w.Publish(controllers.ConfigMaps))
		accounts, first = present(w, &corev1.ServiceAccount{}), present(w, &corev1.ConfigMap{})
		w.delete(configMapKind, "kube-root-ca.crt", background)
		again = settled(w, &corev1.ConfigMap{})
	})
	Expect(accounts).To(ConsistOf(HaveField("Name", "default")))
	Expect(x509.NewCertPool().AppendCertsFromPEM([]byte(first[0].Data["ca.crt"]))).To(BeTrue())
	Expect(again).To(ConsistOf(And(HaveField("Data", first[0].Data), HaveField("UID", Not(Equal(first[0].UID))))))
})

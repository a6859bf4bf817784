package conformance_test

import (
	"cmp"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/reports"
)

// An operator may give up for good on a 404, so each of these must be there at the first request.
func TestWhatEveryClusterHasIsThereAtTheFirstRequest(t *testing.T) {
	var failures []error
	operator := waitsFor(func(p pass, pod *corev1.Pod) error {
		if pod.Status.PodIP == "" {
			return errNotYet
		}
		front := &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "front"},
			Spec: corev1.ServiceSpec{
				Type: corev1.ServiceTypeLoadBalancer, Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: 80}},
			},
		}
		if p.Get(p, client.ObjectKeyFromObject(front), front) != nil {
			return cmp.Or(p.Create(p, front), errNotYet)
		}
		if len(front.Status.LoadBalancer.Ingress) == 0 {
			return errNotYet
		}
		for name, obj := range map[string]client.Object{
			pod.Spec.NodeName: &corev1.Node{}, "default": &corev1.ServiceAccount{}, "kube-root-ca.crt": &corev1.ConfigMap{},
			"front": &corev1.Endpoints{}, //nolint:staticcheck // operators still read them
		} {
			if err := p.Get(p, client.ObjectKey{Namespace: pod.Namespace, Name: name}, obj); err != nil {
				failures = append(failures, fmt.Errorf("%T: %w", obj, err))
			}
		}
		return nil
	})
	g := NewWithT(t)
	g.Expect(play(t, ordersWith(t), operator.run, "scale-up").Verdict).To(Equal(reports.Pass))
	g.Expect(failures).To(BeEmpty())
}

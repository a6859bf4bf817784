package sim_test

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/seatrial/seatrial/sim"
)

func ExampleAttach() {
	ctx := context.Background()
	environment := &envtest.Environment{UseExistingCluster: new(false)}
	config, err := environment.Start()
	check(err)
	defer func() { check(environment.Stop()) }()

	cluster, err := sim.Attach(ctx, config)
	check(err)
	defer func() { check(cluster.Stop()) }()

	labels := map[string]string{"app": "db"}
	sets := kubernetes.NewForConfigOrDie(config).AppsV1().StatefulSets("default")
	_, err = sets.Create(ctx, &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: "db"},
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(3)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "db:1"}}},
			},
		},
	}, metav1.CreateOptions{})
	check(err)

	await := func(ready int32) {
		check(wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true,
			func(ctx context.Context) (bool, error) {
				set, err := sets.Get(ctx, "db", metav1.GetOptions{})
				return err == nil && set.Status.Replicas == 3 && set.Status.ReadyReplicas == ready, err
			}))
		fmt.Println(ready, "of 3 ready")
	}
	await(3)
	cluster.Pod("default", "db-1").Crash()
	await(2)
	cluster.Pod("default", "db-1").Heal()
	await(3)
	// Output:
	// 3 of 3 ready
	// 2 of 3 ready
	// 3 of 3 ready
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

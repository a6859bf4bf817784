package plan

import (
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/reference/api"
)

// MemberPort is where members answer each other, their probe and the operator.
const MemberPort = 7000

// MemberName is the name of a member's pod and Pilot.
func MemberName(db *api.Database, ordinal int32) string {
	return fmt.Sprintf("%s-%d", db.Name, ordinal)
}

// RemoteMachineSets are the sets that a Database has in its remote cluster.
func RemoteMachineSets(db *api.Database, namespace string) []*api.MachineSet {
	var sets []*api.MachineSet
	for _, zone := range []string{"a", "b"} {
		sets = append(sets, &api.MachineSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: db.Name + "-workers-" + zone, Labels: labelsOf(db)},
			Spec:       api.MachineSetSpec{Role: api.Worker},
		})
	}
	return sets
}

func labelsOf(db *api.Database) map[string]string {
	return map[string]string{api.DatabaseLabel: db.Name, api.IncarnationLabel: string(db.UID)}
}

func childOf(db *api.Database, name string) metav1.ObjectMeta {
	owner := metav1.NewControllerRef(db, api.GroupVersion.WithKind("Database"))
	return metav1.ObjectMeta{Namespace: db.Namespace, Name: name, Labels: labelsOf(db),
		OwnerReferences: []metav1.OwnerReference{*owner}}
}

func service(db *api.Database) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: childOf(db, db.Name),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone,
			Selector:  labelsOf(db),
			// A member must find its peers before it is ready.
			PublishNotReadyAddresses: true,
			Ports:                    []corev1.ServicePort{{Name: "peers", Port: MemberPort}},
		},
	}
}

func statefulSet(db *api.Database, size int32) *appsv1.StatefulSet {
	// The claims belong to the Database, so they outlive a StatefulSet that is deleted by accident.
	claim := childOf(db, "data")
	claim.Namespace = ""
	return &appsv1.StatefulSet{
		ObjectMeta: childOf(db, db.Name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:            ptr.To(size),
			ServiceName:         db.Name,
			Selector:            &metav1.LabelSelector{MatchLabels: labelsOf(db)},
			PodManagementPolicy: appsv1.ParallelPodManagement,
			UpdateStrategy:      appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:            podTemplate(db),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{
				ObjectMeta: claim,
				Spec: corev1.PersistentVolumeClaimSpec{
					AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
					Resources: corev1.VolumeResourceRequirements{
						Requests: corev1.ResourceList{corev1.ResourceStorage: db.Spec.Storage},
					},
				},
			}},
		},
	}
}

func podTemplate(db *api.Database) corev1.PodTemplateSpec {
	field := func(name, path string) corev1.EnvVar {
		return corev1.EnvVar{
			Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}},
		}
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(db)},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name:            "member",
			Image:           db.Spec.Image,
			ImagePullPolicy: corev1.PullIfNotPresent,
			Env: []corev1.EnvVar{
				field("POD_NAME", "metadata.name"), field("POD_NAMESPACE", "metadata.namespace"), field("POD_UID", "metadata.uid"),
			},
			Ports:        []corev1.ContainerPort{{Name: "peers", ContainerPort: MemberPort}},
			VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
			// Every number is set, because templateDrifted cannot tell an unset one from zero.
			ReadinessProbe: &corev1.Probe{
				ProbeHandler: corev1.ProbeHandler{
					HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(MemberPort)},
				},
				PeriodSeconds: 1, TimeoutSeconds: 5, SuccessThreshold: 1, FailureThreshold: 3,
			},
		}}},
	}
}

func pilot(db *api.Database, ordinal int32, original bool) *api.Pilot {
	return &api.Pilot{ObjectMeta: childOf(db, MemberName(db, ordinal)), Spec: api.PilotSpec{Original: original}}
}

// machine has a generated name, so that a replacement need not wait until the last one is destroyed.
func machine(db *api.Database, ordinal int32) *api.Machine {
	m := &api.Machine{ObjectMeta: childOf(db, ""), Spec: api.MachineSpec{Role: api.Worker}}
	m.GenerateName = db.Name + "-"
	m.Labels[api.MemberLabel] = strconv.Itoa(int(ordinal))
	m.Finalizers = []string{api.Finalizer}
	return m
}

// infrastructure has no owner, or a foreground delete would undo it before the remote sets.
func infrastructure(db *api.Database) *api.Infrastructure {
	return &api.Infrastructure{ObjectMeta: metav1.ObjectMeta{Namespace: db.Namespace, Name: db.Name, Labels: labelsOf(db)}}
}

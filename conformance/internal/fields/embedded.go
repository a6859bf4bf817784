package fields

import (
	"fmt"
	"slices"
)

type (
	object = map[string]any
	list   = []any
)

// keySelector picks a key of a ConfigMap or a Secret.
var keySelector = []string{"key", "name", "optional"}

// embedded knows the Kubernetes types that CRDs embed, by some of their fields. A schema cannot say what makes them
// valid. Each example is harmless: it keeps no pod from being scheduled or from starting.
var embedded = []struct {
	fields  []string
	example func(marker string, n int) any
}{
	{[]string{"key", "operator", "effect", "tolerationSeconds"}, func(m string, _ int) any {
		return object{"key": m, "operator": "Exists", "effect": "NoSchedule"}
	}},
	{[]string{"limits", "requests"}, func(_ string, n int) any {
		amounts := object{"cpu": fmt.Sprint(110+10*n, "m"), "memory": fmt.Sprint(1100+100*n, "Mi")}
		return object{"requests": amounts, "limits": amounts}
	}},
	{[]string{"preference", "weight"}, func(m string, _ int) any {
		return object{"weight": 1, "preference": object{"matchExpressions": list{object{"key": m, "operator": "Exists"}}}}
	}},
	{[]string{"podAffinityTerm", "weight"}, func(m string, _ int) any {
		return object{"weight": 1, "podAffinityTerm": object{"topologyKey": m, "labelSelector": selector(m, 0)}}
	}},
	{[]string{"maxSkew", "topologyKey", "whenUnsatisfiable"}, func(m string, _ int) any {
		return object{"maxSkew": 1, "topologyKey": m, "whenUnsatisfiable": "ScheduleAnyway"}
	}},
	{[]string{"matchLabels", "matchExpressions"}, selector},
	{[]string{"name", "value", "valueFrom"}, func(m string, _ int) any { return object{"name": m, "value": m} }},
	{[]string{"configMapRef", "secretRef", "prefix"}, func(m string, _ int) any {
		return object{"configMapRef": object{"name": m, "optional": true}}
	}},
	{keySelector, func(m string, _ int) any {
		return object{"name": m, "key": m, "optional": true}
	}},
	{[]string{"name", "image", "command", "volumeMounts"}, func(m string, _ int) any {
		return object{"name": m, "image": "registry.k8s.io/pause:3.10"}
	}},
	{[]string{"name", "emptyDir", "hostPath"}, func(m string, _ int) any {
		return object{"name": m, "emptyDir": object{}}
	}},
	{[]string{"fsGroup", "supplementalGroups"}, func(_ string, n int) any {
		return object{"supplementalGroups": list{2001 + n}}
	}},
	{[]string{"capabilities", "allowPrivilegeEscalation"}, func(_ string, n int) any {
		return object{"capabilities": object{"drop": list{list{"NET_RAW", "MKNOD"}[n]}}}
	}},
	{[]string{"ip", "hostnames"}, func(m string, _ int) any { return object{"ip": "192.0.2.1", "hostnames": list{m}} }},
	{[]string{"nameservers", "searches"}, func(m string, _ int) any { return object{"searches": list{m + ".invalid"}} }},
	{[]string{"port", "targetPort", "nodePort"}, func(m string, n int) any { return object{"name": m, "port": 8471 + n} }},
	{[]string{"containerPort"}, func(m string, n int) any { return object{"name": m, "containerPort": 8471 + n} }},
}

// offLimits are the types that have no harmless value: a claim, which cannot change, and a mount, a probe and a hook,
// which must fit the pod.
var offLimits = [][]string{
	{"accessModes", "resources"}, {"mountPath", "subPath"}, {"httpGet", "tcpSocket"},
}

func selector(marker string, _ int) any { return object{"matchLabels": object{marker: marker}} }

func hasAll(s *schema, fields []string) bool {
	return !slices.ContainsFunc(fields, func(name string) bool {
		_, has := s.Properties[name]
		return !has
	})
}

// exampleFor is nil unless the schema is that of an embedded type.
func exampleFor(s *schema) func(marker string, n int) any {
	for _, known := range embedded {
		if hasAll(s, known.fields) {
			return known.example
		}
	}
	return nil
}

func isOffLimits(s *schema) bool {
	return slices.ContainsFunc(offLimits, func(fields []string) bool { return hasAll(s, fields) })
}

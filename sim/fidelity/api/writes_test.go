package api_test

import (
	"net/http"
	"strings"
)

// metadataChanges are merge patches to any object's metadata. The last few are mistakes.
var metadataChanges = []string{
	`labels: {tier: db}`, `labels: {tier: db}`, `labels: {tier: web}`, `labels: {tier: null}`, `annotations: {note: one}`,
	`annotations: {note: two}`,
	`annotations: {note: null}`, `finalizers: [example.com/hold]`, `finalizers: [example.com/hold]`,
	`finalizers: [example.com/hold, example.com/more]`, `finalizers: []`,
	`ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: p, controller: true, blockOwnerDeletion: true}]`,
	`ownerReferences: []`,
	`generation: 9`, `creationTimestamp: "2020-01-01T00:00:00Z"`,
	`labels: {"bad key": "bad value"}`, `annotations: {"bad key": x}`, `finalizers: [bare]`,
	`ownerReferences: [{kind: Pod, name: p, uid: p}]`,
	`deletionTimestamp: "2020-01-01T00:00:00Z"`, `namespace: other`,
}

// change returns a merge patch: to the metadata, a variant, a blind mutation of the sample or of a variant, or nothing.
func (g *generator) change() fields {
	sample, variant := g.family.Sample, pick(g.Rand, g.family.Variants...)
	switch chance := g.IntN(100); {
	case chance < 8:
		return fields{}
	case chance < 33:
		return fields{"metadata": object(pick(g.Rand, metadataChanges...))}
	case chance < 68:
		return variant
	case chance < 85:
		return between(sample, mutated(g.Rand, sample))
	}
	varied := merged(sample, variant)
	part := fields{}
	for key := range variant {
		if varied[key] != nil {
			part[key] = varied[key]
		}
	}
	return between(sample, merged(varied, between(part, mutated(g.Rand, part))))
}

func (g *generator) named() fields {
	return fields{"metadata": fields{"name": g.name, "labels": fields{"run": "$ns"}}}
}

// whole returns a complete object, which is most often a valid one.
func (g *generator) whole() fields {
	obj := merged(g.family.Sample, g.named())
	if g.chance(40) {
		obj = merged(obj, fields{"metadata": fields{"labels": fields{"tier": pick(g.Rand, "db", "web")}}})
	}
	if g.chance(65) {
		obj = merged(obj, g.change())
	}
	if len(g.family.Statuses) > 0 && g.chance(10) {
		obj = merged(obj, g.family.Statuses[0])
	}
	return obj
}

// guarded may add a precondition to a body, which may be a stale one.
func (g *generator) guarded(percent int, body fields) fields {
	guard := g.sometimes(percent, `resourceVersion: "$ownrv"`, `resourceVersion: "$ownrv"`, `resourceVersion: "$ownrv"`,
		`resourceVersion: "$oldrv"`, `uid: $ownuid`, `uid: other`)
	if guard == "" {
		return body
	}
	metadata, _ := body["metadata"].(fields)
	body = clone(body)
	body["metadata"] = clone(metadata, object(guard))
	return body
}

func (g *generator) writeOptions(more ...string) string {
	return query(append(more, g.sometimes(8, "dryRun=All"),
		g.sometimes(12, "fieldValidation=Strict", "fieldValidation=Strict", "fieldValidation=Ignore"))...)
}

func (g *generator) updateOptions() string {
	return g.writeOptions(g.sometimes(30, "fieldManager=one", "fieldManager=editor"))
}

func (g *generator) create() {
	obj := g.whole()
	if g.chance(3) {
		name := pick(g.Rand, "", "Not_A_Name"+g.name, "with.dot."+g.name, strings.Repeat("x", 60)+g.name)
		// Kubernetes 1.34 never answers a Service with no name, and then allocates no more addresses.
		if name != "" || !strings.HasSuffix(g.family.Path, "/services") {
			obj = merged(obj, fields{"metadata": fields{"name": name}})
		}
	}
	g.add(http.MethodPost, g.family.Path+g.updateOptions(), obj)
}

func (g *generator) replace() {
	g.add(http.MethodPut, g.path()+g.updateOptions(), g.guarded(60, g.whole()))
}

func (g *generator) edit() { g.add(verbEdit, g.path()+g.updateOptions(), g.change()) }

func (g *generator) patch() {
	g.add(pick(g.Rand, verbMerge, verbMerge, verbStrategic), g.path()+g.updateOptions(), g.guarded(15, g.change()))
}

func (g *generator) jsonPatch() {
	operations := mutation(g.Rand, g.family.Sample)
	if g.chance(30) {
		operations = []fields{{"op": "add", "path": "/metadata/labels/tier", "value": pick(g.Rand, "db", "web")}}
	}
	if g.chance(25) {
		operations = append([]fields{
			{"op": "test", "path": "/metadata/resourceVersion", "value": pick(g.Rand, "$ownrv", "$ownrv", "$oldrv")},
		}, operations...)
	}
	g.add(verbJSONPatch, g.path()+g.updateOptions(), operations)
}

func (g *generator) applyOptions() string {
	return g.writeOptions(pick(g.Rand, "fieldManager=one", "fieldManager=two"), g.sometimes(40, "force=true"))
}

func (g *generator) apply() {
	config := g.whole()
	if g.exists && g.chance(40) {
		config = merged(g.named(), g.change())
	}
	g.add(verbApply, g.path()+g.applyOptions(), g.guarded(5, config))
}

func (g *generator) status() {
	status, path := pick(g.Rand, g.family.Statuses...), g.path()+"/status"
	if g.chance(20) {
		status = clone(pick(g.Rand, pick(g.Rand, g.family.Variants...),
			fields{"metadata": object(pick(g.Rand, metadataChanges[:13]...))}), status)
	}
	if g.chance(25) {
		g.add(verbApply, path+g.applyOptions(), merged(fields{"metadata": fields{"name": g.name}}, status))
	} else {
		g.add(pick(g.Rand, verbMerge, verbMerge, verbStrategic, verbEdit, verbEdit), path+g.updateOptions(), status)
	}
}

func (g *generator) scale() {
	scale, path := fields{
		"metadata": fields{"name": g.name}, "spec": fields{"replicas": pick(g.Rand, 0, 1, 3, 5, 12, -1)},
	}, g.path()+"/scale"
	switch verb := pick(g.Rand, http.MethodGet, http.MethodPut, http.MethodPut, verbMerge, verbMerge); verb {
	case http.MethodGet:
		g.add(verb, path, nil)
	default:
		g.add(verb, path+g.updateOptions(), g.guarded(40, scale))
	}
}

func (g *generator) extra() {
	g.steps = append(g.steps, pick(g.Rand, parseScript(strings.ReplaceAll(g.family.Extras, "$name", g.name))...))
}

func (g *generator) deleteOptions() fields {
	return clone(
		object(g.sometimes(40, "propagationPolicy: Background", "propagationPolicy: Foreground", "propagationPolicy: Orphan",
			"orphanDependents: false")),
		object(g.sometimes(30, "gracePeriodSeconds: 0", "gracePeriodSeconds: 0", "gracePeriodSeconds: 600",
			"gracePeriodSeconds: 3600")),
		object(g.sometimes(10, "dryRun: [All]")))
}

func (g *generator) delete() {
	preconditions := g.sometimes(30, `preconditions: {uid: $ownuid}`, `preconditions: {uid: other}`,
		`preconditions: {resourceVersion: "$ownrv"}`, `preconditions: {resourceVersion: "$oldrv"}`)
	g.add(http.MethodDelete, g.path(), clone(g.deleteOptions(), object(preconditions)))
}

func (g *generator) deleteCollection() {
	g.add(http.MethodDelete, g.collection(g.selectors()...), g.deleteOptions())
}

// release takes away the finalizers, which lets a deleted object go.
func (g *generator) release() {
	g.add(pick(g.Rand, verbMerge, verbEdit), g.path(), object("metadata: {finalizers: null}"))
}

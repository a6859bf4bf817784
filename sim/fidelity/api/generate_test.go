package api_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// sequenceLength is how many requests are drawn for one namespace.
const sequenceLength = 40

// A generator draws one sequence. It plays each step on a scratch model, only to learn which names are in use.
type generator struct {
	*rand.Rand
	steps  []step
	family *family
	// name is that of the object that the step is about, and exists says whether it is there.
	name   string
	exists bool
	// watched are the families that need a last object. quiet keeps watches back until history is compacted.
	watched []*family
	quiet   bool
}

// generate draws the sequence of that index, about a resource whose path contains only.
func generate(ctx context.Context, seed, index uint64, only string) sequence {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, index))}
	scratch := newPlayer(newModel(kinds), "scratch", false)
	scratch.play(ctx, createNamespace)
	var weighted []*family
	for _, f := range families() {
		if strings.Contains(f.Path, only) {
			weighted = append(weighted, slices.Repeat([]*family{f}, f.Weight)...)
		}
	}
	// The main family goes round, so that a few hundred requests meet many.
	main := weighted[rand.New(rand.NewPCG(seed, 0)).Perm(len(weighted))[index%uint64(len(weighted))]]
	cast := []*family{main, main, main, main}
	for _, f := range families() {
		if slices.Contains(main.With, f.Path) {
			cast = append(cast, f)
		}
	}
	g.quiet = index%4 == 3
	draw := func(until int, act func()) {
		for len(g.steps) < until {
			g.family, g.name = pick(g.Rand, cast...), pick(g.Rand, "a", "a", "b", "b", "c")
			if g.family.clusterWide() {
				g.name = "$ns-" + g.name
			}
			g.exists = scratch.play(ctx, step{verb: http.MethodGet, path: g.path()}).Code == http.StatusOK
			from := len(g.steps)
			act()
			for _, s := range g.steps[from:] {
				if !s.isWatch() {
					scratch.play(ctx, s)
				}
			}
		}
	}
	if g.quiet {
		draw(sequenceLength/2, g.any)
		g.family, g.quiet = main, false
		g.add(http.MethodGet, g.collection("limit=1"), nil)
		g.steps = append(g.steps, step{verb: verbCompact})
		g.add(http.MethodGet, g.collection("limit=1", "continue=$continue"), nil)
		g.add(http.MethodGet, g.collection("resourceVersionMatch=Exact", "resourceVersion=$past"), nil)
		g.watchFrom("resourceVersion=$past")
	}
	draw(len(g.steps)+1, g.watch)
	draw(sequenceLength, g.any)
	for _, f := range g.watched {
		g.family = f
		g.landmark("last")
	}
	if g.chance(15) {
		g.add(http.MethodDelete, "/api/v1/namespaces/$ns", nil)
		scratch.play(ctx, g.steps[len(g.steps)-1])
		g.quiet = true
		draw(len(g.steps)+3, g.any)
	}
	return sequence{steps: g.steps, protobuf: g.chance(50)}
}

func (g *generator) any() {
	if !g.exists && g.chance(85) {
		pick(g.Rand, g.create, g.create, g.create, g.apply)()
		return
	}
	acts := []func(){
		g.create, g.replace, g.replace, g.edit, g.edit, g.edit, g.patch, g.patch, g.patch, g.patch, g.jsonPatch, g.jsonPatch,
		g.apply, g.apply, g.apply,
		g.get, g.list, g.list, g.delete, g.delete, g.delete, g.release,
	}
	for _, optional := range []struct {
		possible bool
		act      func()
		weight   int
	}{
		{len(g.family.Statuses) > 0, g.status, 4}, {g.family.Scale, g.scale, 2}, {g.family.Extras != "", g.extra, 5},
		{!g.quiet, g.watch, 1}, {g.chance(50), g.deleteCollection, 1},
	} {
		if optional.possible {
			acts = append(acts, slices.Repeat([]func(){optional.act}, optional.weight)...)
		}
	}
	pick(g.Rand, acts...)()
}

// landmark creates an object that every watch of the family sees.
func (g *generator) landmark(name string) {
	g.add(http.MethodPost, g.family.Path, merged(g.family.Sample,
		fields{"metadata": fields{"name": "$ns-" + name, "labels": fields{"run": "$ns", "tier": "db"}}}))
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// sometimes returns one of the choices, or more often nothing.
func (g *generator) sometimes(percent int, choices ...string) string {
	if g.chance(percent) {
		return pick(g.Rand, choices...)
	}
	return ""
}

func (g *generator) add(verb, path string, body any) {
	s := step{verb: verb, path: path}
	if body != nil {
		s.body = text(body) + "\n"
	}
	g.steps = append(g.steps, s)
}

func (g *generator) path() string { return g.family.Path + "/" + g.name }

func query(parameters ...string) string {
	if parameters = slices.DeleteFunc(parameters, func(p string) bool { return p == "" }); len(parameters) == 0 {
		return ""
	}
	return "?" + strings.Join(parameters, "&")
}

// collection keeps a request for cluster-wide objects to those of this sequence.
// It is not paged, since whether a page is the last depends on the objects of others.
func (g *generator) collection(parameters ...string) string {
	if g.family.clusterWide() {
		parameters = slices.DeleteFunc(parameters, func(p string) bool {
			return strings.Contains(p, "limit=") || strings.Contains(p, "continue=")
		})
		if i := slices.IndexFunc(parameters, func(p string) bool { return strings.HasPrefix(p, "labelSelector=") }); i >= 0 {
			parameters[i] += ",run=$ns"
		} else {
			parameters = append(parameters, "labelSelector=run=$ns")
		}
	}
	return g.family.Path + query(parameters...)
}

func object(text string) (obj fields) {
	must(0, yaml.Unmarshal([]byte(text), &obj))
	return obj
}

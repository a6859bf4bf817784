package api_test

import (
	"net/http"
	"slices"
)

func (g *generator) readVerb() string {
	verbs := []string{http.MethodGet, http.MethodGet, verbMetadata}
	if g.family.Table {
		verbs = append(verbs, verbTable)
	}
	return pick(g.Rand, verbs...)
}

func (g *generator) get() {
	g.add(g.readVerb(), g.path()+query(g.sometimes(20, "resourceVersion=0", "resourceVersion=$past",
		"resourceVersion=999999999")), nil)
}

func (g *generator) selectors() []string {
	byField := append([]string{"metadata.name=a", "metadata.name!=a", "metadata.name!=b,metadata.name!=c",
		"spec.nothing=1"}, g.family.Selectors...)
	byLabel := []string{"tier", "!tier", "tier=db", "tier!=db", "tier+in+(db,web)", "tier+notin+(web),run", "tier+in+(("}
	var chosen []string
	if g.chance(35) {
		chosen = append(chosen, "labelSelector="+pick(g.Rand, byLabel...))
	}
	if g.chance(25) {
		chosen = append(chosen, "fieldSelector="+pick(g.Rand, byField...))
	}
	return chosen
}

func (g *generator) list() {
	verb, selectors := g.readVerb(), g.selectors()
	if g.chance(60) {
		g.add(verb, g.collection(append(selectors, g.sometimes(50,
			"resourceVersion=0", "resourceVersion=$past", "resourceVersion=$past&resourceVersionMatch=NotOlderThan",
			"resourceVersion=$past&resourceVersionMatch=Exact", "resourceVersion=$rv&resourceVersionMatch=Exact",
			"resourceVersion=$past&limit=2",
			"resourceVersion=999999999", "resourceVersionMatch=Exact", "resourceVersion=soon", "continue=nonsense"))...), nil)
		return
	}
	g.add(verb, g.collection(append(slices.Clone(selectors), "limit=1")...), nil)
	if g.chance(50) {
		pick(g.Rand, g.create, g.patch, g.delete)() // the next page must not show it
	}
	g.add(verb, g.collection(append(selectors, pick(g.Rand, "limit=1", "limit=5"), "continue=$continue")...), nil)
}

func (g *generator) watch() {
	g.watchFrom(pick(g.Rand, "", "resourceVersion=$past", "resourceVersion=0",
		"resourceVersion=$rv&allowWatchBookmarks=true",
		"sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true",
		"sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true&resourceVersion=$past",
		"sendInitialEvents=false&resourceVersionMatch=NotOlderThan&resourceVersion=$rv",
		g.sometimes(50, "sendInitialEvents=true")))
}

// watchFrom uses only selectors that the last object matches.
func (g *generator) watchFrom(start string) {
	if start == "resourceVersion=0" {
		g.landmark("first") // so that the watch has something to start with
	}
	byField := g.sometimes(25, append([]string{"metadata.name!=a"}, g.family.Selectors...)...)
	if byField != "" {
		byField = "fieldSelector=" + byField
	}
	byLabel := g.sometimes(35, "labelSelector=tier", "labelSelector=tier=db", "labelSelector=tier!=web")
	g.add(pick(g.Rand, verbWatch, verbWatch, verbWatch, verbWatchMetadata), g.collection(start, byLabel, byField), nil)
	if !slices.Contains(g.watched, g.family) {
		g.watched = append(g.watched, g.family)
	}
}

// Package seeded describes the bugs of the example operators.
package seeded

import (
	"flag"
	"fmt"
	"os"
)

// Bug is one wrong decision of an operator whose decisions have the type D.
type Bug[D any] struct {
	Name, Mistake string
	// CaughtBy is the invariant that must catch it.
	CaughtBy string
	// Source is a public report of its kind, if there is one.
	Source  string
	Replace func(*D)
}

// In returns some decisions with the bug in them.
func (b Bug[D]) In(decisions D) D {
	b.Replace(&decisions)
	return decisions
}

// Main runs an operator with the bug that the flag --bug names.
func Main[D any](bugs []Bug[D], sound D, run func(namespace string, decisions D)) {
	namespace := flag.String("namespace", "", "watch only this namespace")
	name := flag.String("bug", "", "the seeded bug")
	flag.Parse()
	for _, b := range bugs {
		if b.Name == *name {
			run(*namespace, b.In(sound))
			return
		}
	}
	fmt.Fprintf(os.Stderr, "there is no bug called %q; docs/reference/bug-matrix.md lists them\n", *name)
	os.Exit(2)
}

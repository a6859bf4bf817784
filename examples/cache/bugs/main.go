// Bugs is the cache operator with a seeded bug: a decision replaced by a wrong one from a public report.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/seatrial/seatrial/examples/cache/operator"
)

func main() {
	namespace := flag.String("namespace", "", "watch only this namespace")
	name := flag.String("bug", "", "the seeded bug")
	flag.Parse()
	for _, b := range all() {
		if b.name == *name {
			operator.Main(*namespace, b.decisions())
			return
		}
	}
	fmt.Fprintf(os.Stderr, "there is no bug called %q; docs/bug-matrix.md lists them\n", *name)
	os.Exit(2)
}

// Branches writes its own coverage data into the current folder.
package main

import (
	"os"
	"runtime/coverage"

	"branches/choice"
)

func main() {
	choice.Take(len(os.Args) > 1)
	meta, _ := os.Create("meta")
	counters, _ := os.Create("counters")
	if coverage.WriteMeta(meta) != nil || coverage.WriteCounters(counters) != nil {
		os.Exit(1)
	}
}

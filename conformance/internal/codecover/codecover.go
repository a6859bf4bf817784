// Package codecover adds up which statements of an operator the runs of a search have reached.
package codecover

import (
	"math/big"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/reports"
)

// Package is one of a program's. A block is a stretch of its statements with no branch.
type Package struct {
	Path string
	// Blocks has the number of statements in each, up to 255.
	Blocks []uint8
}

// Reach is what one run has reached.
type Reach struct {
	// Packages are the same for every run of a program, so most runs leave them out.
	Packages []Package `json:",omitempty"`
	// Blocks is a number that has a bit for each block, in the order of the packages.
	Blocks []byte `json:",omitempty"`
}

// Total is what many runs have reached. The zero value is ready.
type Total struct {
	packages []Package
	blocks   big.Int
}

// Add takes in a run.
func (t *Total) Add(r Reach) {
	if r.Packages != nil {
		t.packages = r.Packages
	}
	t.blocks.Or(&t.blocks, new(big.Int).SetBytes(r.Blocks))
}

// Packages returns the counts of each package that has statements, by its path.
func (t *Total) Packages() []reports.PackageCoverage {
	var all []reports.PackageCoverage
	block := 0
	for _, p := range t.packages {
		c := reports.PackageCoverage{Package: p.Path}
		for _, statements := range p.Blocks {
			c.Statements += int(statements)
			c.Reached += int(statements) * int(t.blocks.Bit(block))
			block++
		}
		if c.Statements > 0 {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b reports.PackageCoverage) int { return strings.Compare(a.Package, b.Package) })
	return all
}

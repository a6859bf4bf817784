package codecover

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
)

var errFormat = errors.New("the coverage data is not in version 1 of Go's format")

// Program is the layout of a binary that was built with -cover. Go's own reader of that data is internal, and
// "go tool covdata" would need a toolchain and a process for each run.
type Program struct {
	Packages []Package
	// firstBlock has the number of each function's first block, by package.
	firstBlock [][]int
	blocks     int
}

// ReadProgram reads what runtime/coverage.WriteMeta wrote.
func ReadProgram(meta []byte) (*Program, error) {
	const countAt, offsetsAt = 16, 56
	r, p := &reader{data: meta}, &Program{}
	if !r.begins("\x00cvm") {
		return nil, errFormat
	}
	// The offsets have 8 bytes each, of which the first 4 suffice.
	for i, n := 0, r.wordAt(countAt); i < n && !r.failed; i++ {
		p.readPackage(r, r.wordAt(offsetsAt+8*i))
	}
	if r.failed {
		return nil, errFormat
	}
	return p, nil
}

func (p *Program) readPackage(r *reader, start int) {
	const pathAt, functionsAt, offsetsAt = 8, 40, 44
	var pkg Package
	path, functions := r.wordAt(start+pathAt), r.wordAt(start+functionsAt)
	r.at = start + offsetsAt + 4*functions
	for i, strings := 0, r.number(); i < strings && i <= path && !r.failed; i++ {
		pkg.Path = string(r.bytes(r.number()))
	}
	var first []int
	for i := 0; i < functions && !r.failed; i++ {
		first = append(first, p.blocks+len(pkg.Blocks))
		r.at = start + r.wordAt(start+offsetsAt+4*i)
		blocks := r.number()
		// The function's name and file come first, and each block begins with its two positions.
		for r.skipNumbers(2); blocks > 0 && !r.failed; blocks-- {
			r.skipNumbers(4)
			pkg.Blocks = append(pkg.Blocks, uint8(min(r.number(), math.MaxUint8)))
		}
	}
	p.Packages, p.firstBlock, p.blocks = append(p.Packages, pkg), append(p.firstBlock, first), p.blocks+len(pkg.Blocks)
}

// Mark adds to a run's reach what runtime/coverage.WriteCounters wrote.
func (p *Program) Mark(reach *Reach, counters []byte) error {
	const encodingAt, varints, functionsAt, stringsAt, argumentsAt, tablesAt = 24, 2, 32, 40, 44, 48
	r, blocks := &reader{data: counters}, new(big.Int).SetBytes(reach.Blocks)
	if !r.begins("\x00cwm") || r.wordAt(encodingAt)&0xff != varints {
		return errFormat
	}
	functions := r.wordAt(functionsAt)
	r.at = (tablesAt + r.wordAt(stringsAt) + r.wordAt(argumentsAt) + 3) &^ 3
	for ; functions > 0; functions-- {
		n, pkg, function := r.number(), r.number(), r.number()
		if r.failed || pkg >= len(p.firstBlock) || function >= len(p.firstBlock[pkg]) || n > p.blocks {
			return errFormat
		}
		for i := range n {
			if r.number() > 0 {
				blocks.SetBit(blocks, p.firstBlock[pkg][function]+i, 1)
			}
		}
	}
	if r.failed {
		return errFormat
	}
	reach.Blocks = blocks.Bytes()
	return nil
}

// reader gives zeros once it has failed, so that a series of reads needs one check.
type reader struct {
	data   []byte
	at     int
	failed bool
}

func (r *reader) begins(magic string) bool {
	return string(r.bytes(len(magic))) == magic && r.wordAt(r.at) == 1
}

func (r *reader) bytes(n int) []byte {
	if r.failed = r.failed || r.at+n > len(r.data); r.failed {
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *reader) wordAt(at int) int {
	if r.failed = r.failed || at+4 > len(r.data); r.failed {
		return 0
	}
	return int(binary.LittleEndian.Uint32(r.data[at:]))
}

func (r *reader) number() int {
	value, n := binary.Uvarint(r.data[min(r.at, len(r.data)):])
	if r.failed = r.failed || n <= 0 || value > math.MaxUint32; r.failed {
		return 0
	}
	r.at += n
	return int(value)
}

func (r *reader) skipNumbers(n int) {
	for range n {
		r.number()
	}
}

// Package shard splits work between machines that do not talk to each other.
package shard

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxParts keeps the seeds of a search within what a scenario file can hold.
const maxParts = 10_000

// Shard is one of some equal parts. The zero value is the whole. It is a pflag.Value.
type Shard struct {
	// Index counts from 1.
	Index, Of int
}

// Set reads I/N.
func (s *Shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	of, ofErr := strconv.Atoi(n)
	switch {
	case indexErr != nil || ofErr != nil:
		return errors.New("it must be I/N, such as 2/4 for the second of four parts")
	case of < 1 || of > maxParts:
		return fmt.Errorf("there must be from 1 to %d parts", maxParts)
	case index < 1 || index > of:
		return fmt.Errorf("the parts are 1/%d to %d/%d", of, of, of)
	}
	s.Index, s.Of = index, of
	return nil
}

// String is empty for the whole.
func (s Shard) String() string {
	if s.Of == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Of)
}

// Type is what the help calls a value.
func (Shard) Type() string { return "I/N" }

// Owns reports whether the item with that number is this part's.
func (s Shard) Owns(item uint64) bool { return item%uint64(max(s.Of, 1)) == uint64(s.Item(0)) }

// Share is how many of the first items are this part's.
func (s Shard) Share(items int) int { return (items + s.Of - s.Index) / max(s.Of, 1) }

// Item is the number of this part's nth item, from 0.
func (s Shard) Item(n int) int { return n*max(s.Of, 1) + max(s.Index, 1) - 1 }

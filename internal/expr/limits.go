package expr

import (
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// The limits are far above any honest expression. docs/reference/limits.md states them.
const (
	maxLength = 10_000
	maxDepth  = 100
	maxCost   = 1_000_000
)

// growth charges a + by the size of its result. CEL charges 1 where it does not know the
// types beforehand, as here, so a value that is doubled again and again would fill the memory.
type growth struct{}

func (growth) CallCost(function, _ string, _ []ref.Val, result ref.Val) *uint64 {
	sized, ok := result.(traits.Sizer)
	if !ok || function != operators.Add {
		return nil
	}
	// This is how map and filter append to their result.
	if _, appended := result.(traits.MutableLister); appended {
		return nil
	}
	size, _ := sized.Size().(types.Int)
	return new(1 + uint64(size)/10)
}

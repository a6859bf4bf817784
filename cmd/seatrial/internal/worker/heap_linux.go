package worker

import (
	"runtime"
	"syscall"
)

// widenPages asks for huge pages where the heap is about to grow. A run strides through all of it, and so misses
// the TLB less. Only what is touched takes memory.
func widenPages() {
	_ = syscall.Madvise(make([]byte, 192<<20), syscall.MADV_HUGEPAGE) // it is only a hint
	runtime.GC()
}

package controlplane

import (
	"context"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

// SetupOptions say which binaries Setup is to find, and where.
type SetupOptions = binaries.Options

// Found is a folder of binaries that Start can use.
type Found = binaries.Found

// Setup finds the binaries, fetching or building them if it must. See [binaries.Find].
func Setup(ctx context.Context, options SetupOptions) (Found, error) {
	return binaries.Find(ctx, options)
}

// Package await waits for a real cluster, and says what it was waiting for when it gives up.
package await

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const interval = 100 * time.Millisecond

// Until calls check until it returns nil. Its errors say what is still missing.
func Until(ctx context.Context, limit time.Duration, what string, check func(context.Context) error) error {
	var missing error
	err := wait.PollUntilContextTimeout(ctx, interval, limit, true, func(ctx context.Context) (bool, error) {
		err := check(ctx)
		if missing == nil || ctx.Err() == nil {
			missing = err
		}
		return err == nil, nil
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("waited %v for %s: %w", limit, what, missing)
}

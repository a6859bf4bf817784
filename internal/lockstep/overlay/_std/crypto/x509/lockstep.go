package x509

import (
	"runtime"
	"time"
)

// lockstepValidity backdates a certificate that was issued at a real date, which is decades after the simulated one.
// It never looks at the real date, so a run repeats for as long as its inputs are kept.
func lockstepValidity(notBefore, notAfter time.Time, err error) (time.Time, time.Time, error) {
	if runtime.Lockstep() && notBefore.After(time.Now().AddDate(1, 0, 0)) {
		notBefore = time.Date(time.Now().UTC().Year()-1, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return notBefore, notAfter, err
}

// Package cachedir finds the folder in which seatrial keeps what it has downloaded or built.
package cachedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Variable is the variable of the environment that moves the cache.
const Variable = "SEATRIAL_CACHE"

// Path returns the absolute path of a folder in the cache. It does not make the folder.
func Path(elements ...string) (string, error) {
	root := os.Getenv(Variable)
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the cache (%w); set %s", err, Variable)
		}
		root = filepath.Join(user, "seatrial")
	}
	return filepath.Abs(filepath.Join(root, filepath.Join(elements...)))
}

// WriteError explains a failure to write to the cache.
func WriteError(err error) error {
	return fmt.Errorf("cannot write to the cache (%s moves it): %w", Variable, err)
}

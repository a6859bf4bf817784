package operator

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/lockstep"
)

// Go copies the environment to the heap, so its size moves every later address and garbage collection, and with them
// the order of events. A seed repeats in another shell only if the same variables have the same lengths there.
const (
	searchPathLength = 8192
	// This leaves room for the name of a Unix socket, whose whole path may have 108 bytes.
	lockstepRootLength = 80
)

// lockstepRoot names a scratch folder for one start of the operator.
func lockstepRoot() string {
	return padded(filepath.Join(os.TempDir(), "seatrial-operator-"+rand.Text()[:12]), "_", lockstepRootLength)
}

// lockstepEnvironment inherits only the paths that a child process and the dynamic linker search.
func lockstepEnvironment(root string) []string {
	proxy := "http://" + proxyAddress.String()
	return []string{
		searchPath("PATH"), searchPath("LD_LIBRARY_PATH"),
		"HOME=" + root, "TMPDIR=" + root, "HOSTNAME=" + lockstep.Hostname, "TZ=UTC", "GOGC=400",
		"HTTP_PROXY=" + proxy, "http_proxy=" + proxy, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost",
	}
}

// searchPath ends the variable with a folder that holds nothing. An empty entry would mean the current folder.
func searchPath(name string) string {
	folders := append(filepath.SplitList(inheritedValue(name)), os.DevNull)
	return padded(name+"="+strings.Join(folders, string(filepath.ListSeparator)), "/", searchPathLength)
}

func padded(text, filler string, length int) string {
	return text + strings.Repeat(filler, max(0, length-len(text)))
}

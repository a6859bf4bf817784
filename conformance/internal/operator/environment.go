package operator

import (
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// allowed are the variables that an operator inherits, beside LC_*. They find programs and libraries, or tune a
// runtime. None leads to a cluster, or hides the stack of a panic as GOTRACEBACK does.
var allowed = strings.Fields(`
	PATH TMPDIR TZ LANG LANGUAGE USER LOGNAME XDG_CACHE_HOME LD_LIBRARY_PATH DYLD_LIBRARY_PATH
	SSL_CERT_FILE SSL_CERT_DIR HTTPS_PROXY https_proxy
	GOROOT GOPATH GOCACHE GOMODCACHE GOTMPDIR GOENV GOFLAGS GOWORK GOTOOLCHAIN GOEXPERIMENT
	GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB GOINSECURE
	GODEBUG GOMAXPROCS GOMEMLIMIT GOCOVERDIR GORACE CGO_ENABLED CC CXX
	PYTHONPATH PYTHONHOME PYTHONUSERBASE VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION
	JAVA_HOME CLASSPATH NODE_PATH CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN`)

// urlWithLogin matches an address with a user's name or password, as a proxy's may have.
var urlWithLogin = regexp.MustCompile(`://[^/]*@|^[^/@]*:[^/@]*@`)

// inheritedValue returns a variable of this process, if an operator may see it.
func inheritedValue(name string) string {
	value := os.Getenv(name)
	if !slices.Contains(allowed, name) && !strings.HasPrefix(name, "LC_") || urlWithLogin.MatchString(value) {
		return ""
	}
	return value
}

// inherited is what a process gets of this one's environment. Of two entries for a name, the later counts.
func inherited() []string {
	// Python would hold its output back, and lose it when it is killed.
	env := append(toolFolders(), "PYTHONUNBUFFERED=1")
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); inheritedValue(name) != "" {
			env = append(env, entry)
		}
	}
	return env
}

// toolFolders keeps the caches and settings of tools such as "go run" under the real home, as the operator has its own.
func toolFolders() (env []string) {
	goDefaults := []string{"GOPATH=" + build.Default.GOPATH}
	if dir, err := os.UserCacheDir(); err == nil {
		env = append(env, "XDG_CACHE_HOME="+dir)
		goDefaults = append(goDefaults, "GOCACHE="+filepath.Join(dir, "go-build"))
	}
	file := os.Getenv("GOENV")
	if dir, err := os.UserConfigDir(); err == nil && file == "" {
		file = filepath.Join(dir, "go", "env")
		env = append(env, "GOENV="+file)
	}
	// A variable would override what "go env -w" has written.
	written, _ := os.ReadFile(file) // most users have no such file
	for _, entry := range goDefaults {
		if name, _, _ := strings.Cut(entry, "="); !strings.Contains("\n"+string(written), "\n"+name+"=") {
			env = append(env, entry)
		}
	}
	return env
}

// Inherited is what a helper program gets of this process's environment, which is no more than an operator does.
func Inherited() []string { return inherited() }

package binaries_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

const setupVariable = "BINARIES_TEST_SETUP"

// TestMain doubles as a set-up that a test can kill.
func TestMain(m *testing.M) {
	if os.Getenv(setupVariable) == "" {
		os.Exit(m.Run())
	}
	fmt.Println(binaries.Find(context.Background(), binaries.Options{From: "download"}))
}

// releases serves an index and its archives as envtest's are laid out.
type releases struct {
	*httptest.Server
	t        *testing.T
	index    string
	archives map[string][]byte
	fetched  atomic.Int32
	// halfway, if set, is called when half of an archive has been sent.
	halfway atomic.Pointer[func(*http.Request)]
}

func newReleases(t *testing.T) *releases {
	r := &releases{t: t, index: "releases:\n", archives: map[string][]byte{}}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *releases) add(version string, files map[string]string) {
	g := NewWithT(r.t)
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipped)
	for name, text := range files {
		g.Expect(archive.WriteHeader(&tar.Header{Name: "controller-tools/envtest/" + name, Size: int64(len(text))})).
			To(Succeed())
		g.Expect(archive.Write([]byte(text))).To(Equal(len(text)))
	}
	g.Expect(archive.Close()).To(Succeed())
	g.Expect(zipped.Close()).To(Succeed())
	r.archives["/"+version] = data.Bytes()
	r.index += fmt.Sprintf("  v%s:\n    envtest-v%[1]s-%s-%s.tar.gz:\n      hash: %x\n      selfLink: %s/%[1]s\n",
		version, runtime.GOOS, runtime.GOARCH, sha512.Sum512(data.Bytes()), r.URL)
}

// stall makes the next download stop halfway until resume is closed, and returns a channel that says when it has.
func (r *releases) stall(resume <-chan struct{}) <-chan struct{} {
	stalled := make(chan struct{})
	r.halfway.Store(new(func(request *http.Request) {
		close(stalled)
		select {
		case <-resume:
		case <-request.Context().Done():
		}
	}))
	return stalled
}

func (r *releases) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/index.yaml" {
		fmt.Fprint(w, r.index)
		return
	}
	data, ok := r.archives[request.URL.Path]
	if !ok {
		http.NotFound(w, request)
		return
	}
	r.fetched.Add(1)
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	_, _ = w.Write(data[:len(data)/2])
	w.(http.Flusher).Flush()
	if halfway := r.halfway.Swap(nil); halfway != nil {
		(*halfway)(request)
	}
	_, _ = w.Write(data[len(data)/2:])
}

func TestDownloadTakesTheNewestPatchOnce(t *testing.T) {
	m := newMachine(t)
	for _, version := range []string{"1.34.9", "1.34.10", "1.34.11-rc.1", "1.35.0"} {
		m.releases.add(version, programs(version, "kubectl", "README", "../../../../stray"))
	}
	var progress strings.Builder
	found, err := binaries.Find(t.Context(), binaries.Options{Progress: &progress})
	m.Expect(err).NotTo(HaveOccurred())
	m.Expect(found).To(Equal(binaries.Found{Dir: found.Dir, Version: "1.34.10", Source: "download"}))
	m.Expect(namesIn(found.Dir)).To(ConsistOf("etcd", "kube-apiserver", "kubectl"))
	m.Expect(progress.String()).To(And(
		ContainSubstring("conda-forge: micromamba is not installed"), ContainSubstring("download: 100% of"),
		ContainSubstring(found.Dir)))

	m.Expect(m.find("", "")).To(HaveField("Cached", true))
	m.Expect(m.releases.fetched.Load()).To(BeEquivalentTo(1))
	m.Expect(m.find("1.34.9", "")).To(HaveField("Version", "1.34.9"))
}

func TestBadDownloadsAreNotKept(t *testing.T) {
	for want, spoil := range map[string]func(*releases){
		"has the wrong checksum":           func(r *releases) { r.archives["/1.34.1"][20]++ },
		"answered 404 Not Found":           func(r *releases) { clear(r.archives) },
		"not an index of envtest releases": func(r *releases) { r.index = "<html>Sign in</html>" },
		"has no kube-apiserver":            func(r *releases) { r.add("1.34.2", map[string]string{"etcd": ""}) },
		"etcd --version: exit status 9": func(r *releases) {
			files := programs("1.34.2")
			files["etcd"] += "exit 9\n"
			r.add("1.34.2", files)
		},
		"unexpected EOF": func(r *releases) {
			r.halfway.Store(new(func(*http.Request) { panic(http.ErrAbortHandler) }))
		},
	} {
		t.Run(want, func(t *testing.T) {
			m := newMachine(t)
			m.releases.add("1.34.1", programs("1.34.1"))
			spoil(m.releases)
			_, err := m.find("", "download")
			m.Expect(err).To(MatchError(ContainSubstring(want)))
			m.Expect(m.entries()).To(BeEmpty())
		})
	}
}

func TestInterruptedSetUp(t *testing.T) {
	m := newMachine(t)
	m.releases.add("1.34.1", programs("1.34.1"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m.releases.halfway.Store(new(func(request *http.Request) {
		cancel()
		<-request.Context().Done()
	}))
	_, err := binaries.Find(ctx, binaries.Options{})
	m.Expect(err).To(MatchError(context.Canceled))
	m.Expect(m.entries()).To(BeEmpty())
}

func TestKilledSetUp(t *testing.T) {
	m := newMachine(t)
	m.releases.add("1.34.1", programs("1.34.1"))
	stalled := m.releases.stall(nil)
	setup := exec.CommandContext(t.Context(), os.Args[0])
	setup.Env = append(os.Environ(), setupVariable+"=1")
	m.Expect(setup.Start()).To(Succeed())
	m.Eventually(stalled, time.Minute).Should(BeClosed())
	m.Expect(setup.Process.Kill()).To(Succeed())
	_ = setup.Wait()

	_, err := m.find("", "cache")
	m.Expect(err).To(MatchError(ContainSubstring("has no Kubernetes 1.34")))
	found, err := m.find("", "")
	m.Expect(err).NotTo(HaveOccurred())
	m.Expect(m.entries()).To(ConsistOf(filepath.Base(found.Dir)))
}

func TestTwoSetUpsAtOnce(t *testing.T) {
	m := newMachine(t)
	m.releases.add("1.34.1", programs("1.34.1"))
	resume, results, progress := make(chan struct{}), make(chan error, 2), gbytes.NewBuffer()
	setUp := func() {
		_, err := binaries.Find(t.Context(), binaries.Options{Progress: progress})
		results <- err
	}
	stalled := m.releases.stall(resume)
	go setUp()
	m.Eventually(stalled, time.Minute).Should(BeClosed())
	go setUp()
	m.Eventually(progress, time.Minute).Should(gbytes.Say("Waiting for another set-up"))
	close(resume)

	m.Expect(<-results).To(Succeed())
	m.Expect(<-results).To(Succeed())
	m.Expect(m.releases.fetched.Load()).To(BeEquivalentTo(1))
	m.Expect(m.entries()).To(ConsistOf("1.34.1-download"))
}

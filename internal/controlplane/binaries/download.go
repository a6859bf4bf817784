package binaries

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	indexVariable = "SEATRIAL_ENVTEST_INDEX"
	// stallTime is how long a server may send nothing before the next source gets its turn.
	stallTime = 30 * time.Second
)

// archive is an entry of envtest's index.
type archive struct {
	SHA512 string `yaml:"hash"`
	URL    string `yaml:"selfLink"`
}

// download fetches the archive that envtest would. envtest's own code does so
// only as part of starting a control plane, cannot be interrupted, and unpacks in place.
func download(ctx context.Context, j job) error {
	index := cmp.Or(os.Getenv(indexVariable), envtest.DefaultBinaryAssetsIndexURL)
	j.progress.say("reading %s", index)
	var listing bytes.Buffer
	if err := get(ctx, index, &listing, progress{}); err != nil {
		return err
	}
	chosen, err := choose(listing.Bytes(), j.release)
	if err != nil {
		return fmt.Errorf("%s: %w", index, err)
	}

	file, err := os.Create(filepath.Join(j.work, "archive.tar.gz"))
	if err != nil {
		return err
	}
	defer file.Close()
	j.progress.say("fetching %s", chosen.URL)
	hash := sha512.New()
	if err := get(ctx, chosen.URL, io.MultiWriter(file, hash), j.progress); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(sum, chosen.SHA512) {
		return fmt.Errorf("%s has the wrong checksum: its SHA-512 begins %.16s, the index's %.16s", chosen.URL,
			sum, chosen.SHA512)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := unpack(file, j.bin); err != nil {
		return fmt.Errorf("unpacking %s: %w", chosen.URL, err)
	}
	return nil
}

// choose returns the newest matching archive for this machine.
func choose(listing []byte, wanted release) (archive, error) {
	var index struct {
		Releases map[string]map[string]archive `yaml:"releases"`
	}
	if err := yaml.Unmarshal(listing, &index); err != nil || len(index.Releases) == 0 {
		return archive{}, errors.New("not an index of envtest releases")
	}
	platform := runtime.GOOS + "-" + runtime.GOARCH
	var newest string
	var chosen archive
	for version, archives := range index.Releases {
		candidate, ok := archives["envtest-"+version+"-"+platform+".tar.gz"]
		if ok && wanted.matches(version) && semver.Compare(version, newest) > 0 {
			newest, chosen = version, candidate
		}
	}
	if newest == "" {
		return archive{}, fmt.Errorf("no Kubernetes %s for %s", wanted, platform)
	}
	return chosen, nil
}

// get copies a URL's body to w, and reports each quarter.
func get(ctx context.Context, url string, w io.Writer, progress progress) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTime, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTime)) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	count := &meter{total: response.ContentLength, watchdog: watchdog, progress: progress}
	if _, err := io.Copy(io.MultiWriter(w, count), response.Body); err != nil {
		return fmt.Errorf("fetching %s: %w", url, err)
	}
	return nil
}

// meter is told of the bytes that arrive.
type meter struct {
	got, total int64 // total is -1 when unknown
	watchdog   *time.Timer
	progress   progress
}

func (m *meter) Write(p []byte) (int, error) {
	m.watchdog.Reset(stallTime)
	before := m.got
	m.got += int64(len(p))
	if m.total > 0 && 4*m.got/m.total > 4*before/m.total {
		m.progress.say("%d%% of %.1f MB", 100*m.got/m.total, float64(m.total)/1e6)
	}
	return len(p), nil
}

// unpack takes the kept binaries from wherever they are in the archive. No other name is ever written.
func unpack(compressed io.Reader, bin string) error {
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := path.Base(header.Name)
		if header.Typeflag != tar.TypeReg || !slices.Contains(kept, name) {
			continue
		}
		file, err := os.OpenFile(filepath.Join(bin, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, files)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
}

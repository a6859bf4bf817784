package kind

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// memberImage is the one image behind every tag of Options.MemberImage.
const memberImage = "localhost/seatrial-member:built"

// memberImages puts the member program on a node, under whatever tags the target uses.
type memberImages struct {
	repository, binary string

	mu     sync.Mutex
	tagged map[imageOnNode]bool
}

type imageOnNode struct{ image, node string }

func buildMemberImages(ctx context.Context, name, scratch string) (*memberImages, error) {
	binary, err := memberBinary(ctx, scratch)
	repository, _ := splitImage(name)
	return &memberImages{repository: repository, binary: binary, tagged: map[imageOnNode]bool{}}, err
}

// load writes the image itself, so that none is left in the user's engine.
func (m *memberImages) load(ctx context.Context, n node) error {
	program, err := os.ReadFile(m.binary)
	if err != nil {
		return err
	}
	layer, err := tarOf(map[string][]byte{"seatrial-member": program})
	if err != nil {
		return err
	}
	archive, err := tarOf(map[string][]byte{
		"layer.tar": layer,
		"manifest.json": fmt.Appendf(nil,
			`[{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": [%q]}]`, memberImage),
		"config.json": fmt.Appendf(nil, `{"os": "linux", "architecture": %q, "config": {"Entrypoint": ["/seatrial-member"]},
			"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, sha256.Sum256(layer)),
	})
	if err != nil {
		return err
	}
	return n.load(ctx, bytes.NewReader(archive))
}

func (m *memberImages) covers(image string) bool {
	repository, _ := splitImage(image)
	return repository == m.repository
}

// provide gives the member program the name of an image that it covers.
func (m *memberImages) provide(ctx context.Context, n node, image string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := imageOnNode{image, n.String()}
	if m.tagged[name] || !m.covers(image) {
		return nil
	}
	repository, tag := splitImage(image)
	_, err := n.run(ctx, "ctr", "--namespace=k8s.io", "images", "tag", "--force", memberImage, repository+":"+tag)
	m.tagged[name] = err == nil
	return err
}

// splitImage spells a name out, as containerd stores it.
func splitImage(image string) (repository, tag string) {
	repository, tag = image, "latest"
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		repository, tag = image[:colon], image[colon+1:]
	}
	switch host, _, hasPath := strings.Cut(repository, "/"); {
	case !hasPath:
		return "docker.io/library/" + repository, tag
	case host != "localhost" && !strings.ContainsAny(host, ".:"):
		return "docker.io/" + repository, tag
	}
	return repository, tag
}

func tarOf(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		headerErr := w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))})
		if _, err := w.Write(files[name]); err != nil || headerErr != nil {
			return nil, errors.Join(headerErr, err)
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

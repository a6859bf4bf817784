package target_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reference"
)

func TestASnapshotOutlastsTheFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.CopyFS(dir, reference.Files)).To(Succeed())
	loaded, err := target.Load(filepath.Join(dir, "target.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	sent, err := json.Marshal(loaded.WithCommand([]string{"/built", "${PORT}"}).Snapshot())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.RemoveAll(dir)).To(Succeed())

	var received target.Snapshot
	g.Expect(json.Unmarshal(sent, &received)).To(Succeed())
	again, err := received.Load()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Manifests).To(Equal(loaded.Manifests))
	g.Expect(again.Ready).To(Equal(loaded.Ready))
	g.Expect(again.Operator.Command).To(HaveExactElements("/built", "${PORT}"))
}

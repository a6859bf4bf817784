package redact

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/atomicfile"
)

func TestAClustersLogsLoseTheirSecrets(t *testing.T) {
	g, out, failure := NewWithT(t), t.TempDir(), errors.New("the namespace stays")
	var s Secrets
	s.AddFromUser("hunter2")
	var private string
	g.Expect(s.Files(out, func(dir string) error {
		private = dir
		return errors.Join(failure, atomicfile.Write(filepath.Join(dir, "cluster", "pods.log"), []byte("with hunter2")))
	})).To(MatchError(failure))
	g.Expect(os.ReadFile(filepath.Join(out, "cluster", "pods.log"))).To(BeEquivalentTo("with REDACTED-1"))
	g.Expect(private).NotTo(BeADirectory())
}

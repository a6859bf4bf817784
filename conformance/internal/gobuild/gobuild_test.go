package gobuild

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/cachedir"
)

func TestABinaryFollowsItsSourceAndOutlastsALaterBuild(t *testing.T) {
	g, module := NewWithT(t), t.TempDir()
	t.Setenv(cachedir.Variable, t.TempDir())
	write := func(name, content string) {
		g.Expect(atomicfile.Write(filepath.Join(module, name), []byte(content))).To(Succeed())
	}
	build := func(path, source string) (string, error) {
		write("cmd/main.go", source)
		return Build(t.Context(), Options{Path: filepath.Join(module, path)})
	}
	says := func(program string) ([]byte, error) {
		return exec.CommandContext(t.Context(), program).CombinedOutput()
	}
	write("go.mod", "module example.test/db\ngo 1.24\n")

	first, err := build("cmd", `package main; func main() { print("first") }`)
	g.Expect(err).NotTo(HaveOccurred())
	abandoned := filepath.Join(first, "..", "..", inUsePrefix+"abandoned")
	g.Expect(os.Mkdir(abandoned, 0o700)).To(Succeed())
	second, err := build("cmd", `package main; func main() { print("second") }`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(says(first)).To(BeEquivalentTo("first"))
	g.Expect(says(second)).To(BeEquivalentTo("second"))
	g.Expect(abandoned).NotTo(BeADirectory())

	fromFile, err := build("cmd/main.go", `package main; func main() { print("file") }`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(says(fromFile)).To(BeEquivalentTo("file"))

	g.Expect(build("cmd", "package main\nfunc main() { slip() }")).Error().To(MatchError(ContainSubstring("main.go:2")))
	g.Expect(build("cmd", "package library")).Error().To(MatchError(ContainSubstring("main package")))
}

package serve

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// leftBehind is a file of format 1, as a killed run leaves it.
const leftBehind = "# seatrial serve, format 1, sha256 c457ecd56e077ef10ed333ce691b88890b5be3e136930dc4ba3697c13ea100e2\nkind: Config\n"

func place(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "config")
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o640)).To(Succeed())
	return path
}

func TestLendSparesWhatIsNotOurs(t *testing.T) {
	for name, content := range map[string]string{
		"a stranger's": "kind: Config\n", "ours, added to": leftBehind + "users: []\n", "a blank line": "\n",
	} {
		t.Run(name, func(t *testing.T) {
			g, path := NewWithT(t), place(t, content)
			link := filepath.Join(t.TempDir(), "link")
			g.Expect(os.Symlink(path, link)).To(Succeed())
			for _, name := range []string{path, link} {
				g.Expect(lend(name, []byte("new"))).Error().
					To(MatchError(And(ContainSubstring(name), ContainSubstring("did not write"))))
			}
			g.Expect(os.ReadFile(path)).To(BeEquivalentTo(content))
			g.Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o640)))
		})
	}
	NewWithT(t).Expect(lend(t.TempDir(), nil)).Error().To(MatchError(ContainSubstring("not a regular file")))
}

func TestLendAndWithdraw(t *testing.T) {
	for name, c := range map[string]struct {
		path  string
		stays bool
	}{
		"new, in a new folder": {path: filepath.Join(t.TempDir(), "folder", "config")},
		"left by a killed run": {path: place(t, leftBehind)},
		"empty":                {path: place(t, ""), stays: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			k, err := lend(c.path, []byte("new\n"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(lend(c.path, []byte("second\n"))).Error().To(MatchError(ContainSubstring("another seatrial serve")))
			g.Expect(os.ReadFile(c.path)).To(HaveSuffix("\nnew\n"))
			g.Expect(os.Stat(c.path)).To(HaveField("Mode()", os.FileMode(0o600)))
			g.Expect(k.withdraw()).To(Succeed())
			if c.stays {
				g.Expect(os.ReadFile(c.path)).To(BeEmpty())
			} else {
				g.Expect(c.path).NotTo(BeAnExistingFile())
			}
		})
	}
}

func TestWithdrawLeavesAChangedFile(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"in place": func(path string) error { return os.WriteFile(path, []byte("mine"), 0o600) },
		"replaced": func(path string) error { return os.Rename(place(t, "mine"), path) },
	} {
		t.Run(name, func(t *testing.T) {
			g, path := NewWithT(t), filepath.Join(t.TempDir(), "config")
			k, err := lend(path, []byte("new"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(change(path)).To(Succeed())
			g.Expect(k.withdraw()).To(MatchError(errChanged))
			g.Expect(os.ReadFile(path)).To(BeEquivalentTo("mine"))
		})
	}
}

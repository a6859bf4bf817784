package operator

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestGosCacheSurvivesTheNewHome(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "env")
	t.Setenv("GOENV", settings)
	t.Setenv("GOCACHE", "")
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Skip(err)
	}
	usual := "GOCACHE=" + filepath.Join(cache, "go-build")
	if !slices.Contains(inherited(), usual) {
		t.Errorf("%s is not in %q", usual, inherited())
	}
	if err := os.WriteFile(settings, []byte("GOCACHE=/elsewhere\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if slices.Contains(inherited(), usual) {
		t.Error(`the default overrides "go env -w"`)
	}
}

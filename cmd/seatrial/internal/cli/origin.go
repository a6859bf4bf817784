package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/reports"
)

const (
	originFile   = "run.json"
	originFormat = 1
)

// origin is what replay needs besides the scenario. The trace does not have it, since a verdict must not depend on it.
type origin struct {
	Format int `json:"format"`
	subject
	place
	Seed int64 `json:"seed"`
}

func saveOrigin(out string, run reports.Run, b *batch) error {
	if run.Dir == "" {
		return nil
	}
	data, err := json.MarshalIndent(origin{Format: originFormat, subject: b.subject, place: b.place, Seed: run.Seed}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(out, run.Dir, originFile), append(data, '\n'))
}

func loadOrigin(dir string) (origin, error) {
	var o origin
	path := filepath.Join(dir, originFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return o, fmt.Errorf("%s: this is not the folder of a run, such as reports/out/runs/scale-up-1: it has no %s", dir, originFile)
	} else if err != nil {
		return o, err
	}
	if err := json.Unmarshal(data, &o); err != nil {
		return o, fmt.Errorf("%s: %w", path, err)
	}
	if o.Format != originFormat {
		return o, fmt.Errorf("%s: the file has format %d, and this release reads %d", path, o.Format, originFormat)
	}
	return o, nil
}

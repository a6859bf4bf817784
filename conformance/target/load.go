package target

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// Load reads a target file, and the manifests that it names. The error has a
// line for each problem, which starts with a file's name and a line's number.
func Load(file string) (*Target, error) {
	open := func(name string) (fs.File, error) { return os.Open(name) }
	return load(file, folder{seen: newSnapshot(file), open: open})
}

// LoadFS is Load for a target that is embedded with its manifests.
func LoadFS(files fs.FS, file string) (*Target, error) {
	open := func(name string) (fs.File, error) { return files.Open(filepath.ToSlash(name)) }
	return load(file, folder{seen: newSnapshot(file), open: open})
}

func load(name string, from folder) (*Target, error) {
	data, err := from.read(name, yamlfile.MaxFile)
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.ParseOne(name, data)
	if err != nil {
		return nil, err
	}
	if !root.IsA("Target") {
		return nil, root.Err()
	}
	var file struct {
		yamlfile.Header
		Target
	}
	t := &file.Target
	t.Volumes = contract.Volumes{Scaled: contract.Retain, Deleted: contract.Retain}
	t.Budget = 1
	t.Timeouts = contract.Timeouts{Settle: 30 * time.Second, Quiet: 2 * time.Second, Status: 5 * time.Second,
		Grace: time.Second}
	root.Decode(&file)
	if set := root.Key("timeouts"); set != root {
		t.Timeouts.Promised = slices.Sorted(slices.Values(set.Keys()))
	}

	from.base = filepath.Dir(name)
	t.Members.JoinMarker = t.Facts[joinMarkerFact]
	t.checkOperator(&t.Operator, root.Key("operator"), from)
	t.checkExpressions(root)
	t.checkGroups(root)
	memberChecker{t}.checkProgram(root.Key("members", "program"), from)
	memberChecker{t}.checkLogs(root.Key("logs"))
	t.checkFeatures(root)
	t.readManifests(root, from)
	memberChecker{t}.checkMembers(root.Key("members"))
	t.checkPrevious(root, from)
	t.checkKinds(root)
	t.readSizes(root)
	t.checkRefusal(root.Key("refusesShrink"))
	t.checkInvariants(root)
	t.checkFields(root.Key("fields"))
	if err := root.Err(); err != nil {
		return nil, err
	}
	t.snapshot = *from.seen
	return t, nil
}

// Package schemas holds the JSON Schemas of scenario and target files, for editors.
// They are generated from the Go types: run "make generate".
//
// This package is not stable: its Go API may change in any release.
package schemas

import "embed"

// Files has scenario.json and target.json.
//
//go:embed *.json
var Files embed.FS

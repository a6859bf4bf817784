// Package release names the version of a Go program.
package release

import (
	"cmp"
	"runtime/debug"
)

// stamp is set by the linker, for a release archive.
var stamp string

// Version is seatrial's own.
func Version() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(stamp, VersionIn(info))
}

// VersionIn returns the version that Go built into a program, or else its commit, or else "unknown". info may be nil.
func VersionIn(info *debug.BuildInfo) string {
	if info == nil {
		return "unknown"
	}
	if version := info.Main.Version; version != "" && version != "(devel)" {
		return version
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["vcs.modified"] == "true" {
		return settings["vcs.revision"] + "+dirty"
	}
	return cmp.Or(settings["vcs.revision"], "unknown")
}

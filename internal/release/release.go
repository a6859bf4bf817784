// Package release names the version of a Go program.
package release

import (
	"cmp"
	"runtime/debug"
)

const (
	// Unknown is the version of a program that was built with none.
	Unknown = "unknown"
	// Unnamed stands for the releases that wrote reports of format 1, which do not name their release.
	Unnamed = "f5a9a5c or earlier"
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
		return Unknown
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
	return cmp.Or(settings["vcs.revision"], Unknown)
}

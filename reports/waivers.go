package reports

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// WaiverUse has the scope of each waiver that had a chance to excuse a violation, and whether it did.
type WaiverUse map[string]bool

// Note records one chance of a waiver's.
func (u *WaiverUse) Note(scope string, used bool) {
	if *u == nil {
		*u = WaiverUse{}
	}
	(*u)[scope] = (*u)[scope] || used
}

// Join adds the chances of other runs.
func (u *WaiverUse) Join(other WaiverUse) {
	for scope, used := range other {
		u.Note(scope, used)
	}
}

// warnings names the waivers that no run needed.
func (u WaiverUse) warnings() (all Warnings) {
	for _, scope := range slices.Sorted(maps.Keys(u)) {
		if !u[scope] {
			all.group("unused-waiver", "").list("No run needed the waiver of " + scope + ". If that is fixed, remove it.")
		}
	}
	return all
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+(\.\d+)?`)

// Sort is the cause as a waiver names it, such as "update StatefulSet". N stands for each number in a path or a crash.
func (c Cause) Sort() string {
	return strings.TrimSpace(c.Verb + " " + numbers.ReplaceAllString(firstLine(c.Kind), "N"))
}

// Package suggest writes the error for a name that is not known.
package suggest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// listUpTo is how many choices still fit in a message.
const listUpTo = 10

// Nearest returns the choice that name is most likely a slip for; empty if none is near.
func Nearest[S ~string](name S, choices []S) S {
	var nearest S
	minDistance := max(2, len(name)/3) + 1
	for _, choice := range choices {
		if len(name) > 2*len(choice)+2 {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(string(name)),
			strings.ToLower(string(choice))); distance < min(minDistance, len(choice), len(name)) {
			nearest, minDistance = choice, distance
		}
	}
	return nearest
}

// Unknown says that name is no known what, and offers the nearest choice, or all of them if they are few.
func Unknown[S ~string](what string, name S, choices []S) error {
	message := fmt.Sprintf("unknown %s %.60q", what, name)
	if nearest := Nearest(name, choices); nearest != "" {
		return fmt.Errorf("%s; did you mean %q?", message, nearest)
	}
	if len(choices) == 0 || len(choices) > listUpTo {
		return errors.New(message)
	}
	all := make([]string, len(choices))
	for i, choice := range choices {
		all[i] = string(choice)
	}
	return fmt.Errorf("%s; the choices are %s", message, strings.Join(all, ", "))
}

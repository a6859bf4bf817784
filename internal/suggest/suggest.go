// Package suggest words the error for a name that is not known.
package suggest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// listUpTo is how many choices still fit in a message.
const listUpTo = 10

// Unknown says that name is no known what, and offers the nearest choice, or all of them if they are few.
func Unknown[S ~string](what string, name S, choices []S) error {
	message := fmt.Sprintf("unknown %s %.60q", what, name)
	nearest, least := "", max(2, len(name)/3)+1
	all := make([]string, len(choices))
	for i, choice := range choices {
		all[i] = string(choice)
		if len(name) > 2*len(choice)+2 {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(string(name)), strings.ToLower(all[i])); distance < min(least, len(choice)) {
			nearest, least = all[i], distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Errorf("%s; did you mean %q?", message, nearest)
	case len(all) > 0 && len(all) <= listUpTo:
		return fmt.Errorf("%s; the choices are %s", message, strings.Join(all, ", "))
	default:
		return errors.New(message)
	}
}

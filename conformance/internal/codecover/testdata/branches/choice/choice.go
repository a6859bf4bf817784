// Package choice has five statements.
package choice

// Never is not called.
func Never() int { return 0 }

// Take has two ways.
func Take(other bool) int {
	if other {
		n := 1
		return n
	}
	return 0
}

// Command habits knows nothing of lockstep. Its argument picks a habit that is awkward for virtual time.
package main

import (
	"fmt"
	"os"
	"time"
)

var (
	habits = map[string]func(){}
	start  = time.Now()
)

func main() { habits[os.Args[1]]() }

// say prints a line that begins with the time since the start.
func say(values ...any) { fmt.Println(append([]any{time.Since(start)}, values...)...) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

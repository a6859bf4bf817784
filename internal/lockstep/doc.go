// Package lockstep runs a Go program's own binary in virtual time.
//
// Build compiles the program with an overlay on the standard library, and IsBinary recognises the result. Start runs
// it inside a testing/synctest bubble, where it takes turns with the harness: the program runs until it has nothing
// left to do, and says when its next timer is due; the harness answers with the time and with the program's input.
//
// The program has one thread and is never preempted, so it cannot reveal a race between two points at which it blocks.
// Its writes to the network never wait. What it does through C, raw system calls or child processes is not contained.
package lockstep

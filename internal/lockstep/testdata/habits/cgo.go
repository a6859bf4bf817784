package main

// #include <unistd.h>
import "C"

func init() {
	habits["cgo"] = func() { say(C.usleep(1000)) }
}

package http

// Every operator imports this package, so this links the driver with no change to the operator's own packages.
import _ "container/ring"

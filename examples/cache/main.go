// Cache is a small operator for Valkey with one primary, to show how switchovers and failovers are tested with
// seatrial.
package main

import (
	"flag"

	"github.com/seatrial/seatrial/examples/cache/operator"
)

func main() {
	namespace := flag.String("namespace", "", "watch only this namespace")
	flag.Parse()
	operator.Main(*namespace, operator.Sound())
}

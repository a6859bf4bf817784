// Pools is a small operator that keeps its members in pools of bare Pods, to show how that shape is tested with
// seatrial.
package main

import (
	"flag"

	"github.com/seatrial/seatrial/examples/pools/operator"
)

func main() {
	namespace := flag.String("namespace", "", "watch only this namespace")
	flag.Parse()
	operator.Main(*namespace, operator.Sound())
}

package conformance_test

import (
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/conformance"
)

func TestAnOperatorThatTakesOnlyOddSizesPassesTheCatalog(t *testing.T) {
	operator := habits{poll: 5 * time.Second, drains: true, before: func(p pass) error {
		if size, _, _ := unstructured.NestedInt64(p.order.Object, "spec", "replicas"); size%2 == 0 {
			return errors.New("the size must be odd")
		}
		return nil
	}}
	target := ordersWith(t, append([]string{"sizes: [1, 3, 5, 7, 9]"}, drainKeys...)...)
	conformance.Test(t, conformance.Suite{Target: target, Operator: operator.run})
}

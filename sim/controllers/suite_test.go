package controllers_test

import (
	"cmp"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// suite lends its *testing.T to the bubbles.
var suite *testing.T

func TestControllers(t *testing.T) {
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Simulated controllers")
}

// simulate runs a script in w, and fails the spec if the script or a controller met an error.
func simulate(w *world, script func(*world)) *world {
	GinkgoHelper()
	w.kubernetes = cmp.Or(w.kubernetes, "1.37.2")
	Expect(w.run(suite, script)).To(Succeed())
	return w
}

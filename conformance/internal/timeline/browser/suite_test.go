// Package browser reads the pages that the command makes, in Chromium. "make test-pages" runs it.
package browser

import (
	"flag"
	"os/exec"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var (
	command      = flag.String("seatrial", "", "the absolute path of the command; without it the suite is skipped")
	chromiumFlag = flag.String("chromium", "chromium", "the browser")
	pictures     = flag.String("pictures", "", "a folder for screenshots")

	tab *chromium
)

func TestPages(t *testing.T) {
	if *command == "" {
		t.Skip("needs -seatrial and Chromium; run make test-pages")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "pages")
}

var _ = BeforeSuite(func() { tab = startChromium() })

var _ = BeforeEach(func() {
	tab.complaints = nil
	tab.setScreen(1280, 960, "light")
})

var _ = AfterEach(func() {
	Expect(tab.complaints).To(BeEmpty())
	Expect(tab.requests).To(HaveEach(HaveSuffix("/index.html")), "a page needs no other file")
})

// seatrial runs the command, and expects an exit status.
func seatrial(status int, args ...string) {
	GinkgoHelper()
	cmd := exec.Command(*command, args...)
	output, err := cmd.CombinedOutput()
	Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "%v\n%s", err, output)
}

package release

import (
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheVersionThatGoBuiltIn(t *testing.T) {
	g := NewWithT(t)
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0a1b"}
	g.Expect(VersionIn(&debug.BuildInfo{Main: debug.Module{Version: "v1.2.0"}, Settings: []debug.BuildSetting{commit}})).
		To(Equal("v1.2.0"))
	g.Expect(VersionIn(&debug.BuildInfo{Main: debug.Module{Version: "(devel)"}, Settings: []debug.BuildSetting{commit}})).
		To(Equal("0a1b"))
	g.Expect(VersionIn(&debug.BuildInfo{Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "true"}}})).
		To(Equal("0a1b+dirty"))
}

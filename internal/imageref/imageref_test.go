package imageref_test

import (
	"testing"

	"github.com/seatrial/seatrial/internal/imageref"
)

func TestHasVersion(t *testing.T) {
	for _, c := range []struct {
		version string
		yes, no []string
	}{
		{
			"1.2",
			[]string{
				"db:1.2", "host:5000/db:1.2", "db:1.2@sha256:aa", "db:v1.2", "db:1.2-alpine", "db:1.2_1", "db:1.2.Final",
				"db:1.2ubi", "db:ubi8-1.2-0", "db:0.40-kafka-1.2",
			},
			[]string{"db", "db:1.2.3", "db:1.20", "db:11.2", "db:0.1.2", "db:3-1.2", "db-1.2:3", "1.2/db:3"},
		},
		{"v1.2", []string{"db:v1.2", "db:1.2"}, []string{"db:v1.2.3"}},
		{"12", []string{"db:12", "db:v12-alpine"}, []string{"db:7-debian-12", "db:12.1", "host:12/db", "db@sha256:12ab"}},
		{"broken", []string{"db:broken", "db:broken-ubi", "db:vbroken", "host/broken"},
			[]string{"db:unbroken", "db:brokenly"}},
		{"db:2", []string{"db:2", "host/team/db:2", "db:2@sha256:aa"}, []string{"db:2.1", "mydb:2", "web:2", "db"}},
		{"host:5000/db", []string{"host:5000/db", "mirror/host:5000/db"}, []string{"host:5000/db2", "db"}},
		{"2@sha256:aa", []string{"db:2@sha256:aa"}, []string{"db:2", "db:2@sha256:bb", "db:3@sha256:aa"}},
		{"db@sha256:aa", []string{"host/db@sha256:aa"}, []string{"db", "db@sha256:aab"}},
		{"sha256:aa", []string{"db@sha256:aa", "db:2@sha256:aa"}, []string{"db@sha256:bb"}},
		{"", nil, []string{"", "db", "db:2"}},
	} {
		for i, image := range append(c.yes, c.no...) {
			if want := i < len(c.yes); imageref.HasVersion(image, c.version) != want {
				t.Errorf("HasVersion(%q, %q) is %v", image, c.version, !want)
			}
		}
	}
}

func TestOverlaps(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"1.2", "1.2"}: true, {"1.2", "1.2-rc1"}: true, {"1.2", "db:v1.2"}: true, {"db:2", "host/db:2"}: true,
		{"1.2", "1.2.3"}: false, {"1.2-bad", "1.2"}: false, {"db:broken", "db:2"}: false, {"1.2", ""}: false,
	} {
		if imageref.Overlaps(pair[0], pair[1]) != want {
			t.Errorf("Overlaps(%q, %q) is %v", pair[0], pair[1], !want)
		}
	}
}

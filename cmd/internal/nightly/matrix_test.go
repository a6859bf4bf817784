package main

import (
	"fmt"
	"go/version"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/lockstep/overlay"
)

func TestChoosingFromTheProjectsMatrix(t *testing.T) {
	t.Chdir("../../..")
	m, err := load(".github/matrix.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ only, skip, extra, want string }{
		{only: "envtest", want: "envtest-1.34 envtest-1.35 envtest-1.36 envtest-1.37"},
		{only: "*-1.37", skip: "kind,fidelity", want: "sim-1.37 envtest-1.37 real-controllers-1.37"},
		{only: "search", want: "search-1 search-2 search-3 search-4 search"},
		{only: "pull-request", skip: "sim", want: "envtest-1.34 envtest-1.37 search-1"},
		{only: "sim-1.3", want: `unknown cell "sim-1.3"`},
		{skip: "[", want: `unknown cell "["`},
		{only: "sim", extra: "kind --keep", want: "name a cell that is to run"},
		{extra: "sim", want: "and then its extra arguments"},
	} {
		cells, err := m.choose(test.only, test.skip, test.extra)
		var names []string
		for _, c := range cells {
			if c.chosen {
				names = append(names, c.name)
			}
		}
		if got := strings.Join(names, " "); got != test.want && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
	if err := lacksOffline("1.34"); err != nil {
		t.Errorf("kind-1.34 would not run with OFFLINE=1: %v", err)
	}
}

func TestEachSupportedGoHasACell(t *testing.T) {
	t.Chdir("../../..")
	g := NewWithT(t)
	m, err := load(".github/matrix.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var tried, supported []string
	for _, r := range m.Rows {
		for _, release := range r.Go {
			tried = append(tried, version.Lang("go"+release))
		}
	}
	for minor := range 100 {
		lang := fmt.Sprint("go1.", minor)
		if version.Compare(lang, overlay.OldestGo) >= 0 && version.Compare(lang, overlay.NewestGo) <= 0 {
			supported = append(supported, lang)
		}
	}
	g.Expect(tried).To(Equal(supported))
	g.Expect(lacksGo(t.Context(), "1.999.0")).To(MatchError(ContainSubstring("FETCH=1")))
}

func TestBadDeclarations(t *testing.T) {
	for row, want := range map[string]string{
		"name: b, run: say":                                `needs "limit"`,
		"name: a, limit: 1m, run: say":                     `"a" cannot name a cell`,
		"name: ../b, limit: 1m, run: say":                  `"../b" cannot name a cell`,
		"name: b, limit: 1m, run: say $SEDE":               `unknown variable "SEDE"`,
		"name: b, limit: 1m, run: say $SHARD":              `unknown variable "SHARD"`,
		"name: b, limit: 1m, run: say, needs: kind":        "give kubernetes too",
		"name: b, limit: 1m, run: say, needs: kinds":       "kinds",
		"name: b, limit: 1m, run: say, shards: 2, go: [a]": "only one of",
		"name: b, limit: 1m, run: say, join: say":          "shards to join",
		"name: b, limit: 1m, run: say, shards: 1000000":    "from 1 to 100",
	} {
		t.Run(row, func(t *testing.T) {
			b := newBench(t, "name: a, limit: 1m, run: say", row)
			_, err := command(t.Context(), []string{"run", "--out", out}, &b.terminal)
			b.Expect(err).To(MatchError(And(HavePrefix(".github/matrix.yaml:4: "), ContainSubstring(want))))
			b.Expect(out).NotTo(BeADirectory())
		})
	}
}

package trial

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/logline"
)

func (t *trial) miss(format string, args ...any) {
	t.draft.Missing = append(t.draft.Missing, fmt.Sprintf(format, args...))
}

func (t *trial) noteWhatIsMissing() {
	s, sample := t.growth, t.draft.Sample
	switch s.stage() {
	case nothing:
		t.miss("the operator does not start: %s", s.Run.Headline())
	case started:
		t.miss("the sample cannot be created: %s", s.Run.Headline())
	case created:
		t.miss("the operator makes no pod for the sample")
	case hasPods:
		t.miss("the members never become ready")
	case running:
		t.miss("with %s at %d and then %d, there were %d and then %s", sample.Replicas, small, large,
			len(s.at(0).pods), english.Plural(len(s.at(1).pods), "pod", ""))
	case grown:
		t.miss("the members are ready, but the status has %s", troubleIn(s.at(0).status(), s.at(1).status()))
	case calm, settled:
		if s.at(1).claims == 0 {
			t.miss("the sample's members have no volumes, so nothing tests what becomes of their data")
		}
	}
	if s.stage() < calm {
		if at := s.at(0); slices.ContainsFunc(at.pods, func(p *corev1.Pod) bool {
			return slices.Contains(at.idleLeases, p.Name)
		}) {
			t.miss("each member has a Lease that nobody holds; if real members renew theirs, write members.heartbeat")
		}
		for _, line := range lastErrors(s.Log) {
			t.miss("the operator logged: %.400s", line)
		}
		if len(s.absent) > 0 {
			t.miss("it looked in vain for %s; if it needs one, add that under install",
				strings.Join(s.absent[max(0, len(s.absent)-4):], ", "))
		}
	}
	if len(s.denied) > 0 {
		t.miss("operator.rbac does not let it %s", strings.Join(s.denied, ", "))
	}
	if n := len(t.draft.Seen.Members.Calls); n > 0 {
		t.miss("its calls to members (%d) need their real replies and effects under members", n)
	}
	for _, port := range s.strangePorts() {
		t.miss("members do not speak its protocol at port %d; give them members.tls or members.program, "+
			"as docs/guides/members.md shows", port)
	}
}

// errorField matches the error in a structured line of a log, which comes after many fields that say little.
var errorField = regexp.MustCompile(`\berr(?:or)?"?[:=] ?"((?:[^"\\]|\\.)+)"`)

func lastErrors(log string) []string {
	lines := logline.Errors(log, 2)
	for i, line := range lines {
		if match := errorField.FindStringSubmatch(line); match != nil {
			lines[i] = match[1]
		}
	}
	return slices.Compact(lines)
}

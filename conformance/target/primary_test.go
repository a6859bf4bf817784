package target

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/scenarios"
)

func TestWhatFollowsFromAPrimary(t *testing.T) {
	for members, want := range map[string]replication.Start{
		`{primary: {electedBy: operator}}`:                                    "",
		`{primary: {electedBy: operator}, resp: {port: 1}}`:                   replication.AsPrimary,
		`{primary: {electedBy: operator, startsAs: before}, resp: {port: 1}}`: replication.AsBefore,
	} {
		got, err := LoadFS(checkout(t, startingWith("members: "+members), ""), "t")
		if err != nil {
			t.Fatal(err)
		}
		if got.Members.Primary.StartsAs != want || !got.Has(scenarios.HasPrimary) {
			t.Errorf("%s: got %+v and the features %v", members, got.Members.Primary, got.Features)
		}
	}
}

func TestATargetWithNoPrimaryMayNameItsOwnInvariantAfterOne(t *testing.T) {
	own := `invariants: [{name: one-primary, always: "wanted < 9"}]`
	if _, err := LoadFS(checkout(t, startingWith(own), ""), "t"); err != nil {
		t.Error(err)
	}
	_, err := LoadFS(checkout(t, startingWith(own)+"\nmembers: {primary: {electedBy: members}}", ""), "t")
	if err == nil || !strings.Contains(err.Error(), "there is an invariant called one-primary already") {
		t.Errorf("with a primary, got %v", err)
	}
}

func TestMistakesAboutAPrimary(t *testing.T) {
	for line, want := range map[string]string{
		`features: [failover]`:                                        "the feature failover needs members.primary",
		`members: {primary: {replication: sync}}`:                     "electedBy",
		`members: {primary: {electedBy: members, startsAs: primary}}`: "leave out startsAs",
		`members: {primary: {electedBy: members, service: "{name}"}}`: "such as {resource}-rw",
		`members: {exec: [{contains: a, does: detach}]}`:              "the target needs members.primary",
		`members: {resp: {port: 80}, coded: [80]}`:                    "port 80 has another protocol too",

		`members: {exec: [{contains: a, reply: 'member.role == "master"'}]}`:         `unknown role "master"`,
		`members: {resp: {port: 1, commands: [{command: A, reply: "1", error: B}]}}`: "a reply or an error",
	} {
		_, err := LoadFS(checkout(t, startingWith(line), ""), "t")
		if err == nil || !strings.HasPrefix(err.Error(), "t:1: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in line 1", line, err, want)
		}
	}
}

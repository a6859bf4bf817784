package target

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

// checkPrimary also fills in what follows from members.primary.
func (t memberChecker) checkPrimary(at yamlfile.Node) {
	primary := t.Members.Primary
	if primary == nil {
		return
	}
	if primary.StartsAs != "" && primary.ElectedBy == replication.ByMembers {
		at.Key("startsAs").Errorf("members that elect always start as replicas; leave out startsAs")
	}
	if name := strings.ReplaceAll(primary.Service, "{resource}", "a"); name != "" &&
		len(validation.IsDNS1123Label(name)) > 0 {
		at.Key("service").Errorf("service must be the name of a Service, such as {resource}-rw, not %.70q", primary.Service)
	}
	if primary.StartsAs == "" && primary.ElectedBy == replication.ByOperator && t.Members.RESP != nil {
		primary.StartsAs = replication.AsPrimary
	}
	if !t.Has(scenarios.HasPrimary) {
		t.Features = append(t.Features, scenarios.HasPrimary)
	}
}

func (t memberChecker) checkRESP(at yamlfile.Node) {
	resp := t.Members.RESP
	if resp == nil {
		return
	}
	checkPort(resp.Port, at.Key("port"))
	if slices.Contains(t.Members.Coded, resp.Port) ||
		slices.ContainsFunc(t.Members.HTTP, func(r member.Route) bool { return r.Port == resp.Port }) {
		at.Key("port").Errorf("port %d has another protocol too", resp.Port)
	}
	for i, command := range resp.Commands {
		item := at.Key("commands").Item(i)
		if command.Error != "" && command.Reply != "" {
			item.Key("error").Errorf("a command has a reply or an error, and not both")
		}
		t.checkResponse(command.Response, item)
	}
}

func changesRole(act member.Act) bool {
	return act == member.Promote || act == member.Detach || act == member.Follow
}

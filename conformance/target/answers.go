package target

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

func (t memberChecker) checkAnswers(members yamlfile.Node) {
	for i, route := range t.Members.HTTP {
		t.checkRoute(route, members.Key("http").Item(i))
	}
	for i, command := range t.Members.Exec {
		at := members.Key("exec").Item(i)
		if command.ExitCode > 255 {
			at.Key("exitCode").Errorf("exitCode %d is not from 0 to 255", command.ExitCode)
		}
		checkIfGiven(command.Stderr, expr.Reply.Check, at.Key("stderr"))
		t.checkResponse(command.Response, at)
	}
	t.checkRESP(members.Key("resp"))
	t.checkPrimary(members.Key("primary"))
	for i, port := range t.Members.Coded {
		checkPort(port, members.Key("coded").Item(i))
	}
	t.checkTLS(members.Key("tls"))
}

func checkPort(port int, at yamlfile.Node) {
	if at.Sound() && (port < 1 || port > 65535) {
		at.Errorf("port %d is not from 1 to 65535", port)
	}
}

func (t memberChecker) checkRoute(route member.Route, at yamlfile.Node) {
	checkPort(route.Port, at.Key("port"))
	if slices.Contains(t.Members.Coded, route.Port) {
		at.Key("port").Errorf("port %d is under coded too", route.Port)
	}
	if route.Path != "" && (!strings.HasPrefix(route.Path, "/") || strings.Contains(route.Path, "?")) {
		at.Key("path").Errorf(`path must start with "/" and have no query`)
	}
	if strings.Contains(strings.TrimSuffix(route.Path, "*"), "*") {
		at.Key("path").Errorf(`a "*" may stand only at the end of a path`)
	}
	if route.Status != 0 && (route.Status < 200 || route.Status > 599) {
		at.Key("status").Errorf("status %d is not from 200 to 599", route.Status)
	}
	if !httpguts.ValidHeaderFieldValue(route.ContentType) {
		at.Key("contentType").Errorf("contentType must be one line of text")
	}
	for _, name := range slices.Sorted(maps.Keys(route.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(route.Headers[name]) {
			at.Key("headers", name).Errorf("%q with that value is not an HTTP header", name)
		}
	}
	var params []string
	for part := range strings.SplitSeq(strings.TrimSuffix(route.Path, "*"), "/") {
		if name, ok := member.ParamName(part); ok {
			params = append(params, name)
		}
	}
	t.checkResponse(route.Response, at, params...)
}

// checkResponse checks the keys that the entries of every protocol have. params are the names in an entry's path.
func (t memberChecker) checkResponse(r member.Response, at yamlfile.Node, params ...string) {
	valid := func(source string) error {
		return errors.Join(t.validIn(expr.Reply)(source), checkRequestFields(source, params))
	}
	checkIfGiven(r.When, func(source string) error {
		if err := expr.Reply.CheckCondition(source); err != nil {
			return err
		}
		return valid(source)
	}, at.Key("when"))
	checkIfGiven(r.Reply, valid, at.Key("reply"))
	t.checkAction(r.Action, valid, at)
	for i, action := range r.Also {
		item := at.Key("also").Item(i)
		if action == (member.Action{}) && item.Sound() {
			item.Errorf(`each item of also needs "does"`)
		}
		t.checkAction(action, valid, item)
	}
	checkIfGiven(r.Remember, valid, at.Key("remember"))
}

func (t memberChecker) checkAction(a member.Action, valid func(string) error, at yamlfile.Node) {
	checkIfGiven(a.On, valid, at.Key("on"))
	checkIfGiven(a.Follows, valid, at.Key("follows"))
	switch {
	case !at.Key("does").Sound():
	case changesRole(a.Does) && t.Members.Primary == nil:
		at.Key("does").Errorf("%s changes a role, so the target needs members.primary", a.Does)
	case a.On != "" && a.Does == "":
		at.Key("on").Errorf(`on names the member that an action falls on, so the entry needs "does"`)
	case a.On != "" && a.Does == member.Start:
		at.Key("on").Errorf("start falls only on the member that is called")
	case a.Follows != "" && a.Does != member.Follow:
		at.Key("follows").Errorf(`follows goes only with "does: follow"`)
	}
}

// checkRequestFields finds mistyped names, which would make a condition false for ever.
func checkRequestFields(source string, params []string) error {
	for _, path := range expr.Reply.AllPaths(source, "request") {
		switch fields := member.RequestFields(); {
		case !slices.Contains(fields, path[0]):
			return suggest.Unknown("field of a request", path[0], fields)
		case len(path) < 2:
		case path[0] == "params" && !slices.Contains(params, path[1]):
			return errors.New("the entry's path has no part {" + path[1] + "}")
		case path[0] == "headers" && path[1] != strings.ToLower(path[1]):
			return errors.New("write the header's name in lower case: " + strings.ToLower(path[1]))
		}
	}
	return nil
}

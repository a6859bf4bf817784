package target

import (
	"fmt"
	"testing"
)

func TestBadMembers(t *testing.T) {
	route := func(keys string) string { return "http: [{port: 80, method: GET, path: '/{id}', " + keys + "}]" }
	const secret = "objects: {key: {apiVersion: v1, kind: Secret, name: a}}, "
	for members, want := range map[string]string{
		route(`when: request.jsn.a`):                `unknown field of a request "jsn"; did you mean "json"?`,
		route(`when: '"a"'`):                        `the expression gives string, not true or false`,
		route(`reply: request.params.name`):         `the entry's path has no part {name}`,
		route(`reply: 'request.headers["Accept"]'`): `write the header's name in lower case: accept`,
		route(`reply: resource.status.phse`):        `the CRD has no status.phse: unknown field "phse"; did you mean "phase"?`,
		route(`reply: objects.key.data`):            `members.objects has no entry key`,
		route(`on: member.name`):                    `on names the member that an action falls on, so the entry needs "does"`,
		route(`does: start, on: member.name`):       `start falls only on the member that is called`,
		route(`does: leave, follows: member.name`):  `follows goes only with "does: follow"`,
		route(`also: [{}]`):                         `each item of also needs "does"`,
		route(`remember: request.jsn`):              `unknown field of a request "jsn"; did you mean "json"?`,
		route(`headers: {"a b": c}`):                `"a b" with that value is not an HTTP header`,

		`triggers: [{when: "true"}]`:                                  `a trigger needs "patch", "does", or both`,
		`triggers: [{does: leave}]`:                                   `a trigger with "does" needs "when"`,
		`triggers: [{patch: {}}]`:                                     `the patch needs "object", such as pod or resource, since members have no object of their own`,
		`triggers: [{object: resource, patch: {status: {phse: a}}}]`:  `the CRD has no status.phse: unknown field "phse"; did you mean "phase"?`,
		secret + `triggers: [{object: kye, patch: {}}]`:               `unknown object "kye"; did you mean "key"?`,
		`objects: {pod: {apiVersion: v1, kind: Secret, name: a}}`:     `members know their pod already, so choose another name`,
		`objects: {a: {apiVersion: v1, kind: Secret, name: "{set}"}}`: `{set} stands for nothing here; the choices are {pod} and {resource}`,

		`tls: [{port: 443}]`:                                `members answer nothing at port 443; declare what they say there too`,
		route("") + `, tls: [{port: 80}, {port: 80}]`:       `port 80 is under tls twice`,
		route("") + `, tls: [{port: 80, cert: /a}]`:         `cert and key go together: give both, or neither`,
		route("") + `, tls: [{port: 80, clientCA: ca.crt}]`: `"ca.crt" is neither an absolute path in the pod, nor SECRET/KEY`,
		route("") + `, program: {port: 80, command: [./a]}`: `members answer something else at port 80`,
		`program: {port: 80, command: [""]}`:                `the command must name the program`,
	} {
		line := "members: {" + members + "}"
		if _, err := LoadFS(checkout(t, startingWith(line), ""), "t"); fmt.Sprint(err) != "t:1: "+want {
			t.Errorf("%s:\ngot  %v\nwant t:1: %s", line, err, want)
		}
	}
}

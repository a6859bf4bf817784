package redact

import (
	"regexp"
	"slices"
	"time"
)

// role is what a string is to the judge and to the story.
type role int

const (
	// data can be replaced.
	data role = iota
	// vocabulary is an enum's value, or what else gives ordinary words a meaning. Those words stay.
	vocabulary
	// name identifies something, and never changes.
	name
)

var (
	// eventNames are the fields of an event that hold names, or the scenario's own text.
	eventNames = []string{
		"cluster", "actor", "kind", "text", "condition", "group", "resource", "subresource", "name", "uid",
		"resourceVersion", "pod", "podUID", "id", "database", "unplayed", "on", "follows", "copies",
	}
	// objectNames are the fields of an object's metadata that do.
	objectNames = []string{
		"name", "generateName", "namespace", "uid", "resourceVersion", "ownerReferences", "finalizers",
	}
	// enumField matches the fields in which Kubernetes' conventions put enums and names.
	enumField = regexp.MustCompile(
		`^(?:name|kind|type|status|state|phase|reason|image|operator|effect|protocol|.*(?:Name|Policy|Modes?))$`)
	identifier = regexp.MustCompile(`^[\w./:-]*$`)
)

// path is the keys that lead to a string in a line of a trace.
type path []string

func (p path) key() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

func (p path) startsWith(keys ...string) bool {
	return len(p) >= len(keys) && slices.Equal(p[:len(keys)], keys)
}

func (p path) role(text string) role {
	switch {
	case p.startsWith("change", "object"):
		return p[2:].roleInObject(text)
	case p.startsWith("creations", "fields", "object"):
		return name
	case p.startsWith("creations"):
		return p[1:].roleInObject(text)
	case p.startsWith("promises"):
		return p.roleInPromises()
	case len(p) == 1, p.startsWith("resource"), p.startsWith("undisturbed"), slices.Contains(eventNames, p.key()):
		return name
	case p.key() == "message", p.key() == "path", !identifier.MatchString(text):
		return data
	}
	return vocabulary
}

func (p path) roleInObject(text string) role {
	_, notTime := time.Parse(time.RFC3339, text)
	switch {
	case p.startsWith("kind"), p.startsWith("apiVersion"), notTime == nil,
		len(p) > 1 && p[0] == "metadata" && slices.Contains(objectNames, p[1]):
		return name
	case enumField.MatchString(p.key()) && identifier.MatchString(text):
		return vocabulary
	}
	return data
}

// roleInPromises sets apart what members answer, which the judge does not read.
func (p path) roleInPromises() role {
	if p.startsWith("promises", "members") && p.key() == "reply" {
		return data
	}
	return vocabulary
}

// holdsBytes reports whether the string must stay valid base64 for its object to be read again.
func (p path) holdsBytes() bool { return slices.Contains(p, "binaryData") || p.key() == "caBundle" }

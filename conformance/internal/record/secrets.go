package record

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	redacted = "REDACTED"
	// shortest keeps values such as "true" and "5672" from being scrubbed out of everything.
	shortest = 8
	// few values are quicker to look for one by one.
	few = 100
)

// Secrets collects the values of Secrets, so that copies of them elsewhere can be removed too.
type Secrets struct {
	mu sync.Mutex
	// values holds the forms in which each value may appear.
	values map[string][][]byte
	// public holds names, API groups and the host names that follow from them. A value that is part of one is no secret, and the trace needs it.
	public map[string]bool
	size   int
	// fresh holds the values that fingerprints has not yet given.
	fresh []string
	// made is the last replacer, and madeFor how many values and names were known then.
	made    *strings.Replacer
	madeFor int
}

// Add makes a value secret.
func (s *Secrets) Add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(value)
}

func (s *Secrets) add(value string) {
	if value = strings.TrimSpace(value); len(value) >= shortest && s.values[value] == nil {
		if s.values == nil {
			s.values = map[string][][]byte{}
		}
		s.values[value], s.size, s.fresh = forms(value), s.size+len(value), append(s.fresh, value)
	}
}

// Size returns the number of values, and their length together.
func (s *Secrets) Size() (values, length int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.values), s.size
}

// forms has the longest first. JSON may be quoted inside JSON, as in an annotation, and each encoder may escape HTML or not.
func forms(value string) [][]byte {
	var texts []string
	for _, once := range []string{quote(value, true), quote(value, false)} {
		texts = append(texts, quote(once, true), quote(once, false), once)
	}
	// Go indents the further lines of a panic's message.
	texts = append(texts, value, strings.ReplaceAll(value, "\n", "\n\t"), base64.StdEncoding.EncodeToString([]byte(value)))
	slices.SortFunc(texts, longestFirst)
	var all [][]byte
	for _, text := range slices.Compact(texts) {
		all = append(all, []byte(text))
	}
	return all
}

func quote(text string, escapeHTML bool) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // a string always encodes
	return string(quoted.Bytes()[1 : quoted.Len()-2])
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

// redact returns obj, or for a Secret a copy that keeps only the keys.
func (s *Secrets) redact(obj kube.Object) kube.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.public == nil {
		s.public = map[string]bool{}
	}
	kind := kube.KindOf(obj)
	for _, text := range []string{obj.GetName(), obj.GetNamespace(), kind.Group, kind.Kind} {
		s.public[text] = true
	}
	if host := hostOf(obj); host != "" {
		s.public[host+"."+obj.GetNamespace()+".svc.cluster.local"] = true
	}
	secret, ok := obj.(*corev1.Secret)
	if !ok {
		return obj
	}
	secret = secret.DeepCopy()
	for key, value := range secret.Data {
		s.add(string(value))
		secret.Data[key] = nil
	}
	delete(secret.Annotations, corev1.LastAppliedConfigAnnotation)
	return secret
}

// hostOf is the part of an object's name in the cluster's DNS that comes before the namespace; empty if it has none.
func hostOf(obj kube.Object) string {
	switch obj := obj.(type) {
	case *corev1.Service:
		return obj.Name
	case *corev1.Pod:
		if obj.Spec.Subdomain != "" {
			return cmp.Or(obj.Spec.Hostname, obj.Name) + "." + obj.Spec.Subdomain
		}
	}
	return ""
}

// Scrub replaces each secret value in text: as it is, in base64, and as JSON would quote it.
func (s *Secrets) Scrub(text []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.values) > few {
		return []byte(s.replacer().Replace(string(text)))
	}
	// Longest first, so that a value inside another does not leave the rest of that one readable.
	for _, value := range slices.SortedFunc(maps.Keys(s.values), longestFirst) {
		for _, form := range s.values[value] {
			if bytes.Contains(text, form) && !s.isPublic(value) {
				text = bytes.ReplaceAll(text, form, []byte(redacted))
			}
		}
	}
	return text
}

// replacer takes out all the values in one pass.
func (s *Secrets) replacer() *strings.Replacer {
	if known := len(s.values) + len(s.public); s.madeFor != known {
		var pairs []string
		for _, value := range slices.DeleteFunc(slices.SortedFunc(maps.Keys(s.values), longestFirst), s.isPublic) {
			for _, form := range s.values[value] {
				pairs = append(pairs, string(form), redacted)
			}
		}
		s.made, s.madeFor = strings.NewReplacer(pairs...), known
	}
	return s.made
}

func (s *Secrets) isPublic(value string) bool {
	for text := range s.public {
		if strings.Contains(text, value) {
			return true
		}
	}
	return false
}

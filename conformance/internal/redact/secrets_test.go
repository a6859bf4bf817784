package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

func TestScrub(t *testing.T) {
	var s Secrets
	s.AddFromUser("hunter2hunter2\n", "hunter2hunter2-and-more", `a&b<c>"d" é/😀`, "root", "s3cr3t",
		"-----BEGIN KEY-----\nMIIEvQIBADAN\n", "5672", "true", "10Gi", "abc")
	s.Observe(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "mq", Namespace: "shop"}})
	s.Observe(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "mq-0", Namespace: "shop"}, Spec: corev1.PodSpec{Subdomain: "nodes"},
	})
	for _, value := range []string{"mq.shop.svc", "mq-0.nodes.shop", "vault.shop.svc", "more-of-it", "made-up"} {
		s.Add(value)
	}
	for name, c := range map[string]struct{ text, want string }{
		"plain":                  {"amqp://u:hunter2hunter2@mq", "amqp://u:REDACTED-1@mq"},
		"base64":                 {"aHVudGVyMmh1bnRlcjI=", "REDACTED-1="},
		"hex":                    {"68756e7465723268756e74657232", "REDACTED-1"},
		"Go's bytes":             {fmt.Sprintf("%d", []byte("hunter2hunter2")), "[REDACTED-1]"},
		"one inside another":     {"hunter2hunter2-and-more", "REDACTED-2"},
		"two that overlap":       {"hunter2hunter2-and-more-of-it", "REDACTED-2REDACTED-12"},
		"Python's JSON":          {`"a&b<c>\"d\" \u00e9/\ud83d\ude00"`, `"REDACTED-3"`},
		"Python's bytes":         {`b'a&b<c>"d" \xc3\xa9/\xf0\x9f\x98\x80'`, `b'REDACTED-3'`},
		"a URL in lower case":    {"?a%26b%3cc%3e%22d%22%20%c3%a9/%f0%9f%98%80&", "?REDACTED-3&"},
		"a short word":           {"root in a chroot", "REDACTED-4 in a chroot"},
		"a short password":       {"mysql -ps3cr3t", "mysql -pREDACTED-5"},
		"indented lines":         {"  -----BEGIN KEY-----\n  MIIEvQIBADAN\n", "  REDACTED-7\n  REDACTED-8\n"},
		"the run's host names":   {"mq.shop.svc, mq-0.nodes.shop", "mq.shop.svc, mq-0.nodes.shop"},
		"another host":           {"vault.shop.svc", "REDACTED-11"},
		"settings and too short": {"5672 true 10Gi abc made-up", "5672 true 10Gi abc made-up"},
		"broken escapes":         {`100% \q \u12 %4`, `100% \q \u12 %4`},
	} {
		if got := string(s.Scrub([]byte(c.text))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

var encoders = []func(string) string{
	url.QueryEscape, url.PathEscape, strconv.QuoteToASCII,
	func(text string) string { quoted, _ := json.Marshal(text); return string(quoted) },
	func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
	func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) },
}

func TestASecretIsFoundUnderAnyEncodingsAtAnyAlignment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[a-z][a-z0-9%+/\\"&=é😀]{8,30}[0-9]`).Draw(t, "secret")
		text := secret
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(encoders)-1), 0, 3).Draw(t, "encoders") {
			text = encoders[i](rapid.StringMatching(`[A-Z]{0,5}`).Draw(t, "before") + text + ":after")
		}
		var s Secrets
		s.AddFromUser(secret)
		for name, s := range map[string]*Secrets{"known": &s, "recognised": Recognize(s.Fingerprints(), []byte(text))} {
			if clean := s.Scrub([]byte(text)); !strings.Contains(string(clean), "REDACTED-1") || s.In(clean) {
				t.Fatalf("%s: %s became %s", name, text, clean)
			}
		}
	})
}

func TestASecretIsFoundAcrossTheLinesOfBase64(t *testing.T) {
	var s Secrets
	s.AddFromUser("hunter2hunter2")
	text := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", 51) + "hunter2hunter2."))
	got := string(s.Scrub([]byte(text[:76] + "\n  " + text[76:])))
	if want := text[:68] + "REDACTED-1" + text[87:]; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkScrubALog(b *testing.B) {
	const line = `{"msg":"reconciled \"db\" at 50%25","id":"3f2a9c1e-7b4d-4e8a-9c1f-2b7d5e8a0c3f"}` + "\n"
	log := []byte(strings.Repeat(line, 10_000))
	for name, secret := range map[string]string{"short": "root", "long": strings.Repeat("hunter2", 40)} {
		b.Run(name, func(b *testing.B) {
			var s Secrets
			s.AddFromUser(secret)
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				s.Scrub(log)
			}
		})
	}
}

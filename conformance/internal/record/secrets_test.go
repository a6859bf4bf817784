package record

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestScrub(t *testing.T) {
	t.Run("a few values", func(t *testing.T) { testScrub(t, 0) })
	t.Run("many values", func(t *testing.T) { testScrub(t, few) })
}

func testScrub(t *testing.T, others int) {
	var s Secrets
	for i := range others {
		s.Add(fmt.Sprint("password-", i))
	}
	s.redact(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "mq", Namespace: "shop"}})
	s.redact(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "mq-0", Namespace: "shop"}, Spec: corev1.PodSpec{Subdomain: "nodes"}})
	for _, value := range []string{"mq.shop.svc", "mq-0.nodes.shop", "amqp://me:pw@mq.shop.svc", "vault.shop.svc"} {
		s.Add(value)
	}
	for _, value := range []string{"hunter2hunter2\n", "hunter2hunter2-and-more", `a&b<c>"d"e`, "5672", "mq-node-0"} {
		s.Add(value)
	}
	s.redact(changed(0, "log-mq-node-0", 1).Change.Object)
	for name, c := range map[string]struct{ text, want string }{
		"plain":                        {"amqp://u:hunter2hunter2@mq", "amqp://u:REDACTED@mq"},
		"base64":                       {"aHVudGVyMmh1bnRlcjI=", redacted},
		"one inside another":           {"hunter2hunter2-and-more", redacted},
		"JSON":                         {`"a&b<c>\"d\"e"`, `"REDACTED"`},
		"JSON that escapes HTML":       {`"a\u0026b\u003cc\u003e\"d\"e"`, `"REDACTED"`},
		"JSON inside JSON":             {`"\"a\\u0026b\\u003cc\\u003e\\\"d\\\"e\""`, `"\"REDACTED\""`},
		"the run's host names":         {"mq.shop.svc, mq-0.nodes.shop", "mq.shop.svc, mq-0.nodes.shop"},
		"more than a host name":        {"amqp://me:pw@mq.shop.svc", redacted},
		"a host that is not the run's": {"vault.shop.svc", redacted},
		"too short":                    {"port 5672", "port 5672"},
		"part of a name":               {"mq-node-0 is ready", "mq-node-0 is ready"},
	} {
		if got := string(s.Scrub([]byte(c.text))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

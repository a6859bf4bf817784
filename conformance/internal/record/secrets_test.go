package record

import "testing"

func TestScrub(t *testing.T) {
	var s Secrets
	for _, value := range []string{"hunter2hunter2\n", "hunter2hunter2-and-more", `a&b<c>"d"e`, "5672", "mq-node-0"} {
		s.Add(value)
	}
	s.redact(changed(0, "log-mq-node-0", 1).Change.Object)
	for name, c := range map[string]struct{ text, want string }{
		"plain":                  {"amqp://u:hunter2hunter2@mq", "amqp://u:REDACTED@mq"},
		"base64":                 {"aHVudGVyMmh1bnRlcjI=", redacted},
		"one inside another":     {"hunter2hunter2-and-more", redacted},
		"JSON":                   {`"a&b<c>\"d\"e"`, `"REDACTED"`},
		"JSON that escapes HTML": {`"a\u0026b\u003cc\u003e\"d\"e"`, `"REDACTED"`},
		"JSON inside JSON":       {`"\"a\\u0026b\\u003cc\\u003e\\\"d\\\"e\""`, `"\"REDACTED\""`},
		"too short":              {"port 5672", "port 5672"},
		"part of a name":         {"mq-node-0 is ready", "mq-node-0 is ready"},
	} {
		if got := string(s.Scrub([]byte(c.text))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

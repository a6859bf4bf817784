package record

import (
	"bytes"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// recording runs report against a recorder, and returns its trace and its spool.
func recording(t *testing.T, report func(r *Recorder, changed func(kube.Object))) (*trace.Trace, string) {
	t.Helper()
	e := engine.Real()
	defer e.Close()
	var spool bytes.Buffer
	r := New(e, NewSpool(&spool))
	if err := r.Begin(trace.Header{Format: trace.Format, Promises: []byte("{}")}); err != nil {
		t.Fatal(err)
	}
	report(r, func(obj kube.Object) {
		r.Watch(trace.Main).Changed(kube.Change{Type: watch.Added, Object: obj, At: time.Now()})
	})
	r.Drain(func(*trace.Event, bool) {})
	return r.Trace(), spool.String()
}

func TestASecretKeepsOnlyItsKeys(t *testing.T) {
	const password = "correct&horse"
	secret := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Name: "login", UID: "login", Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: "pin: 1234"},
		},
		Data: map[string][]byte{"password": []byte(password), "pin": []byte("1234")},
	}
	recorded, spool := recording(t, func(_ *Recorder, change func(kube.Object)) {
		change(secret)
		pod := changed(0, "a", 1).Change.Object
		pod.SetAnnotations(map[string]string{"url": "amqp://u:" + password + "@mq"})
		change(pod)
	})
	kept := recorded.Events[0].Change.Object.(*corev1.Secret)
	if len(kept.Data) != 2 || string(kept.Data["password"]) != "#1" || string(kept.Data["pin"]) != "#2" ||
		len(kept.Annotations) > 0 {
		t.Errorf("the trace has %v", kept)
	}
	if string(secret.Data["password"]) != password {
		t.Error("the watch's own object, which is shared, was changed")
	}
	if strings.Contains(spool, "horse") || !strings.Contains(spool, "amqp://u:REDACTED-1@mq") {
		t.Errorf("the spool has %s", spool)
	}
}

func TestRecover(t *testing.T) {
	_, spool := recording(t, func(r *Recorder, change func(kube.Object)) {
		sent := time.Now()
		change(changed(0, "b", 2).Change.Object)
		change(changed(0, "a", 1).Change.Object)
		r.Requests(trace.Main)(sent, *wrote(0, operator, "create", "a", 1).Request)
		r.Add(trace.Event{Step: &trace.Step{Text: "settle"}})
	})
	recovered, _, err := Recover(strings.NewReader(spool[:len(spool)-10]), nil)
	if err != nil || len(recovered.Events) != 3 {
		t.Fatalf("got %+v and %v, want the three whole events", recovered, err)
	}
	if first := recovered.Events[0]; first.Change == nil || first.Change.Object.GetName() != "a" ||
		first.Actor != operator {
		t.Errorf("the first event is %+v, want the operator's change to a", first)
	}
	if _, _, err := Recover(strings.NewReader(spool[:10]), nil); err == nil ||
		!strings.Contains(err.Error(), "not the header of a trace") {
		t.Errorf("a torn header gave %v", err)
	}
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// misbehave does one bad thing without end, beside the reference operator's own work.
func (h habits) misbehave(ctx context.Context) {
	core, named := h.client.CoreV1(), func(name any) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: fmt.Sprint("flood-", name)}
	}
	maps := core.ConfigMaps(h.namespace)
	large := map[string]string{"text": strings.Repeat("x", 900_000)}
	touch := func(i int) {
		_, _ = maps.Patch(ctx, "flood-0", types.MergePatchType, fmt.Appendf(nil, `{"data":{"n":"%d"}}`, i),
			metav1.PatchOptions{})
	}
	create := func(i int, data map[string]string) {
		_, _ = maps.Create(ctx, &corev1.ConfigMap{ObjectMeta: named(i), Data: data}, metav1.CreateOptions{})
	}
	lines := bytes.Repeat([]byte("nothing to report, at some length\n"), 1000)
	act := map[string]func(i int){
		"reads":         func(int) { _, _ = maps.Get(ctx, "absent", metav1.GetOptions{}) },
		"writes":        touch,
		"large-writes":  touch,
		"creates":       func(i int) { create(i, nil) },
		"large-creates": func(i int) { create(i, large) },
		"secrets": func(i int) {
			_, _ = core.Secrets(h.namespace).Create(ctx, &corev1.Secret{ObjectMeta: named(i),
				Data: map[string][]byte{"key": fmt.Append(nil, "password-", i)}}, metav1.CreateOptions{})
		},
		"watches": func(int) { _, _ = maps.Watch(ctx, metav1.ListOptions{}) },
		"logs":    func(int) { os.Stdout.Write(lines) },
		"panics":  func(int) { fmt.Println(`"msg"="Observed a panic" "panic"="` + large["text"][:2000] + `"`) },
	}[h.floods]
	if h.floods == "large-writes" {
		create(0, large)
	} else {
		create(0, nil)
	}
	time.Sleep(200 * time.Millisecond)
	for i := 1; ; i++ {
		act(i)
	}
}

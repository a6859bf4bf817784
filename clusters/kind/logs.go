package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// saveLogs writes the namespace's events, its containers' output and the kubelet's lines about it.
func (s *session) saveLogs(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	save := func(name string, text []byte, err error) error {
		if err != nil { // the run's own verdict matters more
			text = fmt.Appendf(text, "could not be read: %v\n", err)
		}
		return os.WriteFile(filepath.Join(dir, name), text, 0o644)
	}
	events, eventsErr := s.events(ctx)
	pods, podsErr := s.onNodes(ctx, `find /var/log/pods -path "*/$0_*.log" -exec tail -v -n 1000 {} +`)
	kubelet, kubeletErr := s.onNodes(ctx, `journalctl --no-pager --unit kubelet | grep -F "$0" || [ $? = 1 ]`)
	return errors.Join(save("events.log", events, eventsErr), save("pods.log", pods, podsErr),
		save("kubelet.log", kubelet, kubeletErr))
}

// onNodes joins the output of a script, to which $0 is the namespace.
func (s *session) onNodes(ctx context.Context, script string) (output []byte, err error) {
	for _, n := range s.nodes() {
		part, runErr := n.run(ctx, "sh", "-c", script, s.namespace)
		output, err = append(output, part...), errors.Join(err, runErr)
	}
	return output, err
}

func (s *session) events(ctx context.Context) ([]byte, error) {
	list, err := s.cluster.client.CoreV1().Events(s.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	var text bytes.Buffer
	for _, e := range list.Items {
		fmt.Fprintf(&text, "%s %s %s: %s: %s\n", e.CreationTimestamp.UTC().Format(time.TimeOnly), e.InvolvedObject.Kind,
			e.InvolvedObject.Name, e.Reason, e.Message)
	}
	return text.Bytes(), nil
}

// keepStartLogs collects kind's logs of a new node that did not come up, and returns an error that says where they are.
func (c *cluster) keepStartLogs() error {
	if nodes, err := c.provider.ListNodes(c.options.Name); err != nil || len(nodes) == 0 {
		return nil //nolint:nilerr // with no node there are no logs
	}
	dir, err := os.MkdirTemp("", "seatrial-kind-logs-")
	if err != nil {
		return err
	}
	_ = c.provider.CollectLogs(c.options.Name, dir) // a broken node gives only some
	return fmt.Errorf("the node's logs are in %s", dir)
}

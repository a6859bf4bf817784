package specs_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// talk plays the steps with the reference operator. Beside it, once db-1 is ready, runs a conversation.
func talk(
	t *target.Target, clock reports.Clock, steps string, conversation func(context.Context, conformance.Env),
) (reports.Run, []trace.Call) {
	GinkgoHelper()
	var talking sync.WaitGroup
	runner := simulator(t, beside(func(ctx context.Context, env conformance.Env, client kubernetes.Interface) {
		defer GinkgoRecover()
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if pod, err := client.CoreV1().Pods(env.Namespace).Get(ctx, "db-1", metav1.GetOptions{}); err == nil &&
				kube.PodReady(pod) {
				talking.Add(1)
				defer talking.Done()
				conversation(ctx, env)
				return
			}
		}
	}))
	job := conformance.Job{Scenario: script(steps), Seed: 1, Out: GinkgoT().TempDir()}
	var run reports.Run
	if clock == reports.VirtualClock {
		run = runner.Simulate(suite, job)
	} else {
		run = runner.Run(context.Background(), job)
		talking.Wait()
	}
	file, err := os.Open(filepath.Join(job.Out, run.Dir, "trace.jsonl"))
	Expect(err).NotTo(HaveOccurred(), run.Reason)
	defer file.Close()
	saved, err := trace.Read(file.Name(), file)
	Expect(err).NotTo(HaveOccurred())
	var calls []trace.Call
	for _, e := range saved.Events {
		if e.Call != nil {
			calls = append(calls, *e.Call)
		}
	}
	return run, calls
}

var _ = Describe("Members that serve TLS", Label("sim"), func() {
	var (
		t                        *target.Target
		server, client, stranger tls.Certificate
	)
	trusting := func(authority tls.Certificate, own ...tls.Certificate) *tls.Config {
		config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: own}
		config.RootCAs.AddCert(authority.Leaf)
		return config
	}
	get := func(env conformance.Env, url string, config *tls.Config) string {
		transport := &http.Transport{DialContext: env.Dial, TLSClientConfig: config}
		defer transport.CloseIdleConnections()
		response, err := (&http.Client{Transport: transport}).Get(url)
		if err != nil {
			return "failed"
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	BeforeEach(func() {
		server, client, stranger = selfSigned("db-1.db"), selfSigned("operator"), selfSigned("operator")
		key, err := x509.MarshalPKCS8PrivateKey(server.PrivateKey)
		Expect(err).NotTo(HaveOccurred())
		encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
		t = referenceTarget()
		t.Manifests.Namespaced = append(t.Manifests.Namespaced, &corev1.Secret{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Name: "db-tls"},
			Data: map[string][]byte{"db-1.crt": encode("CERTIFICATE", server.Leaf.Raw), "tls.key": encode("PRIVATE KEY", key),
				"ca.crt": encode("CERTIFICATE", client.Leaf.Raw)},
		})
		t.Members.HTTP = append(t.Members.HTTP,
			member.Route{Port: 8443, Method: "GET", Path: "/", Response: member.Response{Reply: "member.name"}})
		t.Members.TLS = []member.TLS{{Port: 8443, Cert: "{resource}-tls/{pod}.crt", Key: "db-tls/tls.key",
			ClientCA: "db-tls/ca.crt"}}
	})

	DescribeTable("answer only a client with whom the trust is mutual", func(clock reports.Clock, steps string) {
		var heard []string
		run, calls := talk(t, clock, steps, func(_ context.Context, env conformance.Env) {
			for _, config := range []*tls.Config{
				trusting(stranger, client), trusting(server, client), trusting(server), trusting(server, stranger),
			} {
				heard = append(heard, get(env, "https://db-1.db:8443/", config))
			}
			heard = append(heard, get(env, "http://db-1.db:8443/", nil))
		})
		Expect(run).To(haveVerdict(reports.Pass))
		Expect(heard).To(Equal([]string{"failed", "db-1", "failed", "failed", "failed"}))
		failed := func(message string) OmegaMatcher {
			return And(HaveField("Method", "TLS"), HaveField("Code", 0), HaveField("Message", ContainSubstring(message)))
		}
		Expect(calls).To(ConsistOf(failed("bad certificate"), HaveField("Code", 200), failed("didn't provide"),
			failed("unknown authority"), failed("does not look like a TLS handshake")))
		if clock == reports.VirtualClock {
			Expect(calls[0].Undeclared).To(BeTrue(), "the target may be wrong until a handshake has worked")
			Expect(calls[1:]).To(HaveEach(HaveField("Undeclared", false)))
		}
	},
		Entry("in virtual time", reports.VirtualClock, "create: 2, settle"),
		Entry("in real time", reports.RealClock, "create: 2, settle"),
	)

	It("have a certificate of their own if the target names none", func() {
		t.Members.TLS = []member.TLS{{Port: 8443}}
		var heard string
		talk(t, reports.VirtualClock, "create: 2, settle", func(_ context.Context, env conformance.Env) {
			heard = get(env, "https://db-1.db:8443/", &tls.Config{InsecureSkipVerify: true})
		})
		Expect(heard).To(Equal("db-1"))
	})

	It("end the run if the pod does not mount the file", func() {
		t.Members.TLS[0].Cert = "/etc/tls/tls.crt"
		run, _ := talk(t, reports.VirtualClock, "create: 2, settle", func(_ context.Context, env conformance.Env) {
			get(env, "https://db-1.db:8443/", trusting(server, client))
		})
		Expect(run).To(And(haveVerdict(reports.Error),
			HaveField("Reason", ContainSubstring("db-1 mounts no Secret or ConfigMap at /etc/tls/tls.crt"))))
	})
})

var _ = Describe("A helper program", Label("sim"), func() {
	var (
		t     *target.Target
		heard []string
	)
	// saying sends each part by itself, and then reads that many lines.
	saying := func(lines int, parts ...string) func(context.Context, conformance.Env) {
		return func(ctx context.Context, env conformance.Env) {
			conn, err := env.Dial(ctx, "tcp", "db-0.db:2181")
			Expect(err).NotTo(HaveOccurred())
			defer conn.Close()
			for _, part := range parts {
				fmt.Fprint(conn, part)
				time.Sleep(10 * time.Millisecond)
			}
			for scanner := bufio.NewScanner(conn); len(heard) < lines && scanner.Scan(); {
				heard = append(heard, scanner.Text())
			}
		}
	}
	BeforeEach(func() {
		if _, err := exec.LookPath("python3"); err != nil {
			Skip("the example needs python3")
		}
		t, heard = referenceTarget(), nil
		t.Members.Program = &member.Program{Port: 2181, Command: []string{"./members.py"}, Dir: "../../examples/program"}
	})

	DescribeTable("answers messages however they are cut", func(clock reports.Clock) {
		run, calls := talk(t, clock, "create: 2, settle", saying(6, "mem", "bers\nset a b\nget", " a\ndrain db-7\nwhat\n"))
		Expect(run).To(haveVerdict(reports.Pass))
		Expect(heard).To(Equal([]string{"HELLO db-0", "db-0=joined db-1=joined", "OK", "b", "ERROR", "ERROR"}))
		var shown []string
		for _, c := range calls {
			shown = append(shown, strings.TrimSpace(fmt.Sprintln(c.Method, c.Path, c.Code, c.Undeclared, c.Message)))
		}
		Expect(shown).To(Equal([]string{
			"DIAL :2181 200 false", "program members 200 false", "program set a 200 false", "program get a 200 false",
			"program drain db-7 503 false refused: db-7 is no member", "program what 200 true",
		}))
	}, Entry("in virtual time", reports.VirtualClock), Entry("in real time", reports.RealClock))

	It("holds a request to leave against the operator, for the member that it names", func() {
		run, calls := talk(t, reports.VirtualClock, "create: 2, settle, wait: 5m",
			func(ctx context.Context, env conformance.Env) {
				time.Sleep(time.Minute)
				saying(2, "drain db-1.db.svc\n")(ctx, env)
			})
		Expect(calls).To(ContainElement(HaveField("Effects", ConsistOf(trace.Effect{Does: trace.Leave, On: "db-1"}))))
		Expect(run.Violations).To(ContainElement(HaveField("Message", HavePrefix("db-1 was asked to leave"))))
	})

	It("hangs up once its member has restarted", func() {
		talk(t, reports.VirtualClock, "create: 2, settle, kill-pod: {member: 0}, settle, wait: 10m",
			func(ctx context.Context, env conformance.Env) {
				conn, err := env.Dial(ctx, "tcp", "db-0.db:2181")
				Expect(err).NotTo(HaveOccurred())
				defer conn.Close()
				time.Sleep(10 * time.Minute)
				fmt.Fprintln(conn, "members")
				all, _ := io.ReadAll(conn)
				heard = []string{string(all)}
			})
		Expect(heard).To(Equal([]string{"HELLO db-0\n"}))
	})

	It("gets the messages of racing connections in an order that repeats", func() {
		race := func() []trace.Call {
			_, calls := talk(t, reports.VirtualClock, "create: 2, settle", func(ctx context.Context, env conformance.Env) {
				var racing sync.WaitGroup
				for i := range 6 {
					conn, err := env.Dial(ctx, "tcp", "db-0.db:2181")
					Expect(err).NotTo(HaveOccurred())
					defer conn.Close()
					racing.Go(func() {
						time.Sleep(time.Until(time.Now().Truncate(time.Minute).Add(time.Minute)))
						fmt.Fprintf(conn, "set a%d 1\nget a%[1]d\n", i)
						time.Sleep(time.Second)
					})
				}
				racing.Wait()
			})
			return calls
		}
		first := race()
		Expect(first).To(HaveLen(18))
		for range 3 {
			Expect(race()).To(Equal(first))
		}
	})

	It("ends the run if it dies", func() {
		t.Members.Program.Command = []string{"sh", "-c", "read event; echo broken >&2; exit 2"}
		run, _ := talk(t, reports.VirtualClock, "create: 2, settle", saying(1))
		Expect(run).To(And(haveVerdict(reports.Error), HaveField("Reason", MatchRegexp(`exit status 2\s+broken`))))
	})
})

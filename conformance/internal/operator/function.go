package operator

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/proxy"
)

// Env is all that an operator in this process may use of the world.
type Env struct {
	// Config leads to the API server.
	Config *rest.Config
	// Namespace is the run's.
	Namespace string
	// Getenv gives the target's operator.env, and then the few variables that a process inherits too, such as PATH.
	Getenv func(string) string
	// Logger writes the operator's log. A recovered panic counts only if it is logged here.
	Logger logr.Logger
	// Transport reaches members and remote clusters.
	Transport http.RoundTripper
	// Dial connects to a member, for protocols other than HTTP. It has the form of net.Dialer's DialContext.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// stopWithin is how long a function gets to return once its context has ended.
const stopWithin = time.Minute

// Function is the Driver of an operator in this process.
type Function struct {
	Spec target.Operator
	Run  func(context.Context, Env) error
}

// NeedsSockets implements Driver.
func (Function) NeedsSockets() bool { return false }

// Start implements Driver.
func (f Function) Start(options StartOptions) (func(), error) {
	spec, home, err := place(f.Spec, options)
	if err != nil {
		os.RemoveAll(home)
		return nil, err
	}
	var mu sync.Mutex
	output := &watcher{options: options}
	say := func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(output, format, args...)
	}
	env := Env{
		// A negative QPS turns off the client's own rate limit, as controller-runtime's loader does.
		Config:    &rest.Config{Host: "http://kubernetes.invalid", Transport: options.API, QPS: -1},
		Namespace: options.Namespace,
		Transport: options.Members,
		Dial:      options.Members.Dial,
		Logger: funcr.New(func(name, fields string) {
			say("%9.3f %s %s\n", options.Clock().Seconds(), name, fields)
		}, funcr.Options{}),
		Getenv: func(name string) string {
			if value, ok := spec.Env[name]; ok {
				return value
			}
			return inheritedValue(name)
		},
	}
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), env.Logger))
	done := make(chan struct{})
	go func() {
		var err error
		defer func() {
			if value := recover(); value != nil {
				say("panic: %v\n\n%s", value, debug.Stack())
				err = fmt.Errorf("panic: %v", value)
			}
			options.Exited(err)
			close(done)
		}()
		err = f.Run(ctx, env)
	}()
	return func() {
		defer os.RemoveAll(home)
		cancel()
		select {
		case <-done:
		case <-time.After(stopWithin):
		}
	}, nil
}

// place gives a function its values. Its home is empty unless it needs files, for its webhook server.
func place(spec target.Operator, options StartOptions) (_ target.Operator, home string, err error) {
	if options.WebhookCertificate != nil {
		if home, err = os.MkdirTemp("", "seatrial-operator-"); err != nil {
			return spec, "", err
		}
	}
	values, err := newValues(options, home)
	if err == nil {
		spec, err = values.expand(spec, proxy.Listen)
	}
	options.Placed(Site{Webhooks: values.toWebhooks(dialHere)})
	return spec, home, err
}

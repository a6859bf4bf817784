// Package podexec gives the end of a command to a client of pods/exec, over SPDY or WebSocket.
// It takes no input and has no terminal.
package podexec

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"

	"github.com/seatrial/seatrial/conformance/internal/network"
)

// timeout is how long a client may take to open its streams, and to hang up.
const timeout = 30 * time.Second

// Result is what a command printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Respond upgrades the request, as a transport would, to a connection on which the result follows.
func Respond(request *http.Request, result Result) (*http.Response, error) {
	theirs, ours := net.Pipe()
	// The WebSocket library logs an error whenever the server is the one that closes.
	silent := logr.NewContext(context.Background(), logr.Discard())
	server := http.Server{
		Handler: result, ReadHeaderTimeout: timeout, BaseContext: func(net.Listener) context.Context { return silent },
	}
	go server.Serve(network.ListenOnce(ours)) //nolint:errcheck // it ends at the second Accept, and the connection lives on
	transport := http.Transport{
		DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			return draining{theirs}, nil
		},
	}
	local := request.Clone(request.Context())
	local.URL.Scheme = "http"
	return transport.RoundTrip(local)
}

// draining drops input that comes after the command's end.
// A failed write would make the proxy hang up before it has passed on the whole result.
type draining struct{ net.Conn }

func (c draining) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	if errors.Is(err, io.ErrClosedPipe) {
		return len(data), nil
	}
	return n, err
}

func (r Result) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if wsstream.IsWebSocketRequest(request) {
		r.overWebSocket(w, request)
	} else {
		r.overSPDY(w, request)
	}
}

func (r Result) overWebSocket(w http.ResponseWriter, request *http.Request) {
	config := wsstream.ChannelProtocolConfig{Binary: true, Channels: []wsstream.ChannelType{
		remotecommand.StreamStdIn: wsstream.IgnoreChannel, remotecommand.StreamStdOut: wsstream.WriteChannel,
		remotecommand.StreamStdErr: wsstream.WriteChannel,
		remotecommand.StreamErr:    wsstream.WriteChannel, remotecommand.StreamResize: wsstream.IgnoreChannel,
	}}
	conn := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{remotecommand.StreamProtocolV5Name: config,
		remotecommand.StreamProtocolV4Name: config})
	conn.SetIdleTimeout(timeout)
	_, channels, err := conn.Open(w, request)
	if err != nil {
		return // the client has been told
	}
	defer conn.Close()
	numbers := map[string]int{
		corev1.StreamTypeStdout: remotecommand.StreamStdOut, corev1.StreamTypeStderr: remotecommand.StreamStdErr,
		corev1.StreamTypeError: remotecommand.StreamErr,
	}
	for _, name := range outputs(request.URL.Query()) {
		_, _ = io.WriteString(channels[numbers[name]], r.on(name)) // the client may have left
	}
}

func (r Result) overSPDY(w http.ResponseWriter, request *http.Request) {
	if _, err := httpstream.Handshake(request, w, []string{remotecommand.StreamProtocolV4Name}); err != nil {
		return // the client has been told
	}
	conn := spdy.NewResponseUpgrader().UpgradeResponse(w, request,
		func(stream httpstream.Stream, replySent <-chan struct{}) error {
			go func() {
				<-replySent
				_, _ = io.WriteString(stream, r.on(stream.Headers().Get(corev1.StreamType))) // the client may have left
				stream.Close()
				_, _ = io.Copy(io.Discard, stream) // likewise
			}()
			return nil
		})
	if conn != nil {
		conn.SetIdleTimeout(timeout)
		<-conn.CloseChan()
		conn.Close()
	}
}

// outputs lists the streams that the client asked for, and last the one for the status.
func outputs(query url.Values) []string {
	var names []string
	for _, name := range []string{corev1.StreamTypeStdout, corev1.StreamTypeStderr} {
		if wanted, _ := strconv.ParseBool(query.Get(name)); wanted {
			names = append(names, name)
		}
	}
	return append(names, corev1.StreamTypeError)
}

// on is what is sent on a stream.
func (r Result) on(stream string) string {
	switch stream {
	case corev1.StreamTypeStdout:
		return r.Stdout
	case corev1.StreamTypeStderr:
		return r.Stderr
	case corev1.StreamTypeError:
		status := metav1.Status{Status: metav1.StatusSuccess}
		if r.ExitCode != 0 {
			status = metav1.Status{Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason,
				Details: &metav1.StatusDetails{
					Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(r.ExitCode)}},
				}}
		}
		data, _ := json.Marshal(status) // a Status always encodes
		return string(data)
	}
	return ""
}

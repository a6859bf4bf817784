package network

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"time"
)

// ServeHTTP answers the one request of a connection, and hangs up if answer fails. It reports false if the
// caller speaks another protocol or, where timeout is not 0, has said nothing by then.
func ServeHTTP(conn net.Conn, timeout time.Duration, answer func(*http.Request) (*http.Response, error)) (isHTTP bool) {
	if timeout > 0 {
		_ = conn.SetReadDeadline(time.Now().Add(timeout)) // the read fails too
	}
	reader := bufio.NewReader(conn)
	if first, err := reader.Peek(1); err != nil {
		return timeout == 0 // clients open connections that they turn out not to need
	} else if first[0] < 'A' || first[0] > 'Z' {
		return false // the server would wait for the end of a line, which a binary protocol may never send
	}
	closed := make(chan struct{})
	server := &http.Server{
		ReadHeaderTimeout: timeout, DisableGeneralOptionsHandler: true,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			isHTTP = true
			// Closing with some of the body unread would reset the connection, and lose the answer.
			body, err := io.ReadAll(request.Body)
			if err != nil {
				panic(http.ErrAbortHandler)
			}
			// A member acts on a request even if its caller has given up.
			request = request.WithContext(context.WithoutCancel(request.Context()))
			if request.Body = http.NoBody; len(body) > 0 {
				request.Body = io.NopCloser(bytes.NewReader(body))
			}
			response, err := answer(request)
			if err != nil {
				panic(http.ErrAbortHandler)
			}
			defer response.Body.Close()
			maps.Copy(w.Header(), response.Header)
			w.WriteHeader(response.StatusCode)
			_, _ = io.Copy(w, response.Body) // the caller has given up
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				close(closed)
			}
		},
	}
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(ListenOnce(peeked{conn, reader})) // the second Accept always fails
	<-closed
	return isHTTP
}

// peeked is a connection whose first bytes are already in reader.
type peeked struct {
	net.Conn
	reader io.Reader
}

func (c peeked) Read(p []byte) (int, error) { return c.reader.Read(p) }

// ListenOnce returns a listener that accepts conn, and then fails. Closing the listener leaves conn open.
func ListenOnce(conn net.Conn) net.Listener { return &once{conn: conn} }

type once struct {
	conn     net.Conn
	accepted bool
}

func (l *once) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *once) Addr() net.Addr { return l.conn.LocalAddr() }
func (l *once) Close() error   { return nil }

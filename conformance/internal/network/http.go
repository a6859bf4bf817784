package network

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"time"
)

// ServeHTTP answers the one request of a connection, and hangs up if answer fails. It reports false if the
// caller speaks another protocol or, where patience is not 0, has said nothing by then.
func ServeHTTP(conn net.Conn, patience time.Duration, answer func(*http.Request) (*http.Response, error)) bool {
	if patience > 0 {
		_ = conn.SetReadDeadline(time.Now().Add(patience)) // the read fails too
	}
	reader := bufio.NewReader(conn)
	first, err := reader.Peek(1)
	if err != nil {
		// Clients open connections that they turn out not to need.
		return patience == 0
	}
	// A binary protocol may never send the end of a line.
	if first[0] < 'A' || first[0] > 'Z' {
		return false
	}
	request, err := http.ReadRequest(reader)
	if err != nil {
		return false
	}
	_ = conn.SetReadDeadline(time.Time{}) // likewise
	if request.Header.Get("Expect") == "100-continue" {
		_, _ = io.WriteString(conn, "HTTP/1.1 100 Continue\r\n\r\n") // likewise
	}
	// Closing with some of the body unread would reset the connection, and lose the answer.
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return true
	}
	request.Body = http.NoBody
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	if response, err := answer(request); err == nil {
		defer response.Body.Close()
		response.Close, response.ProtoMajor, response.ProtoMinor = true, 1, 1
		_ = response.Write(conn) // the caller has given up
	}
	return true
}

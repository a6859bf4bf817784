package controlplane

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
)

// Compact makes etcd forget its history before a resourceVersion, so that reads of it get 410 Gone.
// The one gRPC call is written out here, since etcd's client would bring in all of gRPC.
func (p *Plane) Compact(ctx context.Context, revision uint64) error {
	socket := filepath.Join(p.scratch.dir, strings.TrimPrefix(clientSocket, "unix://"))
	transport := &http.Transport{Protocols: &http.Protocols{},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	message := binary.AppendUvarint([]byte{1 << 3}, revision) // field 1 of a CompactionRequest
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/etcdserverpb.KV/Compact",
		bytes.NewReader(frame))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/grpc")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("compacting etcd: %w", err)
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return fmt.Errorf("compacting etcd: %w", err)
	}
	if response.Trailer.Get("Grpc-Status") != "0" {
		return fmt.Errorf("compacting etcd: %s%s", response.Header.Get("Grpc-Message"), response.Trailer.Get("Grpc-Message"))
	}
	return nil
}

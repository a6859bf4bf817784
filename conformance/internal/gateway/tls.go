package gateway

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/podtls"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// serverAt describes the TLS at a port of a pod; nil if there is none. It is called in a step.
func (g *Gateway) serverAt(name string, port int) *podtls.Server {
	members, objects := g.loop.Target.Members, &g.loop.State.Objects.Main
	declared := members.TLSAt(port)
	pod := kube.Get[*corev1.Pod](objects, kube.PodKind, g.loop.Session.Namespace(), name)
	if declared == nil || pod == nil {
		return nil
	}
	server := &podtls.Server{TLS: *declared, Pod: pod, Resource: g.loop.State.Header.Resource.Name,
		HTTP: members.ProtocolAt(port) == nil && !members.HasProgramAt(port)}
	if owner, _ := kube.TopOwner(pod, objects.ByUID); kube.KindOf(owner).Kind == g.loop.State.Header.Resource.Kind {
		server.Resource = owner.GetName()
	}
	return server
}

// shakeHands returns the connection inside TLS; nil if the handshake failed, which it records.
func (c *Caller) shakeHands(r route, conn net.Conn) net.Conn {
	g := c.gateway
	config, err := g.certificates.Config(g.loop.Ctx, *r.tls)
	if errors.Is(err, podtls.ErrNotMounted) && !g.hasShakenHands(r.port) {
		g.loop.Fail(err)
		return nil
	}
	if err == nil {
		secure := tls.Server(conn, config)
		if err = secure.HandshakeContext(g.loop.Ctx); err == nil {
			g.shaken.Store(r.port, true)
			return secure
		}
	}
	// Clients open connections that they turn out not to need.
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrClosedPipe) && !errors.Is(err, net.ErrClosed) {
		c.recordHandshake(r, err)
	}
	return nil
}

// recordHandshake holds a failure against the operator only once a handshake at that port has worked. Until then the
// target may name the wrong files.
func (c *Caller) recordHandshake(r route, err error) {
	// The addresses in a network error differ from run to run.
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Addr != nil {
		err = network.Err
	}
	r.call.Applied, r.call.Message, r.call.Undeclared = false, err.Error(), !c.gateway.hasShakenHands(r.port)
	c.record(r, trace.MethodTLS, ":"+strconv.Itoa(r.port), 0)
}

func (g *Gateway) hasShakenHands(port int) bool {
	_, ok := g.shaken.Load(port)
	return ok
}

// refusePlainHTTP answers a request in plain text at a port that speaks TLS.
func (c *Caller) refusePlainHTTP(r route, request *http.Request) *http.Response {
	const message = "the operator sent plain HTTP"
	c.recordHandshake(r, errors.New(message))
	response := proxy.Respond(request, http.StatusBadRequest, []byte(message+" to a port that speaks TLS\n"))
	response.Header = member.Reply{Header: map[string]string{"Content-Type": "text/plain"}}.HTTPHeader()
	return response
}

package trial

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/sim/trace"
)

// strangePorts are those at which the operator spoke something that members do not.
func (s *sight) strangePorts() (ports []int) {
	for _, c := range s.calls {
		if (c.Method == trace.MethodDial || c.Method == trace.MethodTLS) && c.Undeclared && !c.NoBackend {
			ports = append(ports, c.Port)
		}
	}
	slices.Sort(ports)
	return first(slices.Compact(ports))
}

// protocolRemedies offer each protocol that members have at each such port. The right one lets a call through.
func (t *trial) protocolRemedies() (all []remedy) {
	for _, port := range t.growth.strangePorts() {
		all = append(all, remedy{what: fmt.Sprint("it speaks the Redis protocol at port ", port), opens: true,
			apply: func(d *scaffold.Draft, _ *sight) bool {
				m, isFree := &d.Seen.Members, d.Seen.Members.RESPPort == 0
				m.RESPPort, m.OperatorElects = port, m.RoleLabel == nil
				return isFree
			}})
		for _, secret := range append([]string{""}, first(t.growth.certificates())...) {
			what, server := fmt.Sprint("it speaks TLS at port ", port), member.TLS{Port: port}
			if secret != "" {
				what += ", and trusts the certificate in " + secret
				server.Cert, server.Key = secret+"/"+corev1.TLSCertKey, secret+"/"+corev1.TLSPrivateKeyKey
			}
			all = append(all, remedy{what: what, opens: true, apply: func(d *scaffold.Draft, _ *sight) bool {
				m := &d.Seen.Members
				isNew := !slices.ContainsFunc(m.TLS, func(known member.TLS) bool { return known.Port == port })
				// A target may have TLS only at a port where members answer something.
				root := scaffold.Call{Method: http.MethodGet, Path: "/", Port: port, Reply: emptyObject, Answered: true}
				m.TLS, m.Calls = append(m.TLS, server), append(m.Calls, root)
				return isNew
			}})
		}
	}
	return all
}

// certificates names the Secrets that hold a certificate and its key, the likeliest to be a server's first.
func (s *sight) certificates() []string {
	var servers, others []string
	for _, secret := range s.at(0).secrets {
		name := secret.Name
		if rest, ok := strings.CutPrefix(name, s.Trace.Header.Resource.Name); ok {
			name = "{resource}" + rest
		}
		switch {
		case secret.Data[corev1.TLSCertKey] == nil || secret.Data[corev1.TLSPrivateKeyKey] == nil:
		case strings.Contains(name, "serv") || strings.Contains(name, "http"):
			servers = append(servers, name)
		default:
			others = append(others, name)
		}
	}
	return append(servers, others...)
}

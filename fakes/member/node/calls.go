package node

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"strconv"

	"github.com/seatrial/seatrial/fakes/member"
)

// answer replies to a call. It asks the peers first, so that it sees what a call to one of them has just changed.
func (h *host) answer(ctx context.Context, request member.Request) (member.Reply, error) {
	orders, err := h.folder.orders()
	if err != nil {
		return member.Reply{}, h.fail(err)
	}
	peers := h.askPeers(ctx, orders)
	h.mu.Lock()
	defer h.mu.Unlock()
	view := h.view
	view.Peers = peers
	reply, err := h.process.Answer(view, request, func(e member.Effect) error {
		if e.On == h.pod {
			h.started.Store(h.started.Load() || e.Does == member.Start)
			return h.process.Do(view, e)
		}
		return forward(ctx, peers, e)
	})
	if err != nil {
		return reply, h.fail(err)
	}
	return reply, nil
}

// forward takes an effect to the peer that it falls on.
func forward(ctx context.Context, peers []member.PersistentState, e member.Effect) error {
	for _, peer := range peers {
		if peer.Name != e.On {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		url := "http://" + net.JoinHostPort(peer.Address, strconv.Itoa(port)) + member.CallPath
		handle := member.Handle{Call: func(ctx context.Context, request member.Request) (member.Reply, error) {
			return Call(ctx, peerClient.Transport, url, request)
		}}
		if err := handle.Do(ctx, "", "", member.Change{Effects: []member.Effect{e}}); err == nil ||
			errors.Is(err, member.ErrRefused) {
			return err
		}
	}
	return member.OutOfReach(e)
}

// Call sends a request to a URL that leads to a member's CallPath.
func Call(ctx context.Context, via http.RoundTripper, url string, call member.Request) (reply member.Reply, err error) {
	body, err := json.Marshal(call)
	if err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	response, err := via.RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("the member did not answer: %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}

// serveCall is the other end of Call.
func (h *host) serveCall(w http.ResponseWriter, r *http.Request) {
	var request member.Request
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, err := h.answer(r.Context(), request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(reply) // the caller sees that
}

// routes answers those who call the member from within the cluster.
func (h *host) routes(port int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := member.ReadRequest(port, r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply, err := h.answer(r.Context(), request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		maps.Copy(w.Header(), reply.HTTPHeader())
		w.WriteHeader(reply.Status)
		_, _ = w.Write(reply.Body) // the caller sees that
	}
}

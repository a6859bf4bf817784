package play

import "net/http"

func (p *player) withExec(next http.RoundTripper) http.RoundTripper { return next }

package main

import (
	"bufio"
	crand "crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// These do by hand what an operator does through its libraries.
func init() {
	habits["in-cluster"] = func() {
		const account = "/var/run/secrets/kubernetes.io/serviceaccount/"
		config := &tls.Config{RootCAs: x509.NewCertPool()}
		config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(account + "ca.crt")))
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}}
		server := os.ExpandEnv("https://${KUBERNETES_SERVICE_HOST}:${KUBERNETES_SERVICE_PORT}/")
		namespace := string(must(os.ReadFile(account + "namespace")))
		events := bufio.NewScanner(must(client.Get(server + namespace + "/watch")).Body)
		for say("watching"); events.Scan(); {
			say(events.Text())
		}
	}
	habits["upgrade"] = func() {
		_, rest, _ := strings.Cut(string(must(os.ReadFile(os.Getenv("KUBECONFIG")))), "server: ")
		request := must(http.NewRequest(http.MethodPost, strings.Fields(rest)[0]+"/exec", nil))
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"echo"}}
		stream := must(http.DefaultClient.Do(request)).Body.(io.ReadWriter)
		fmt.Fprintln(stream, "hello")
		fmt.Print(must(bufio.NewReader(stream).ReadString('\n')))
	}
	habits["members"] = func() {
		show(http.Get("http://db-0:8080/by-proxy"))
		show(http.Get("http://db-9:8080/by-proxy"))
		show((&http.Client{Transport: &http.Transport{}}).Get("http://db.remote.invalid/direct"))
		conn := must(net.Dial("tcp", "db-0:6379")).(*net.TCPConn)
		fmt.Fprintln(conn, "ping")
		conn.CloseWrite()
		fmt.Print(string(must(io.ReadAll(conn))))
		_, err := net.Dial("tcp", "db-0:1")
		fmt.Println(err)
	}
	habits["webhooks"] = func() {
		fmt.Println(os.Args[2:], `msg="Observed a panic: recovered"`, crand.Text())
		dir := filepath.Join(os.TempDir(), "k8s-webhook-server", "serving-certs")
		panic(http.ListenAndServeTLS(":9443", dir+"/tls.crt", dir+"/tls.key", http.NotFoundHandler()))
	}
}

func show(response *http.Response, err error) {
	fmt.Println(must(response, err).StatusCode, string(must(io.ReadAll(response.Body))))
}

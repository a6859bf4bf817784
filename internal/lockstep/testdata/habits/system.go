package main

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

func init() {
	habits["exit"] = func() {
		time.Sleep(time.Hour)
		fmt.Fprint(must(os.OpenFile("/dev/stderr", os.O_WRONLY, 0)), strings.Repeat("x", 200_000))
		os.Exit(7)
	}
	habits["identity"] = func() {
		const account = "/var/run/secrets/kubernetes.io/serviceaccount"
		token := must(os.ReadFile(account + "/token"))
		fmt.Println(must(os.Hostname()), os.Getpid(), string(token),
			must(os.Stat(account)).IsDir(), len(must(os.ReadDir(account))))
	}
	habits["signal"] = func() {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		<-ctx.Done()
		stop()
		say("terminated")
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		_ = syscall.Kill(os.Getpid(), syscall.SIGHUP)
		say(<-hangups)
		_ = must(os.FindProcess(os.Getpid())).Signal(syscall.SIGHUP)
		say(<-hangups)
	}
	habits["child"] = func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		output, err := exec.CommandContext(ctx, "/bin/sh", "-c", "sleep 0.1; head -c 1000000 /dev/zero").Output()
		fmt.Println(len(output), err)
		time.Sleep(24 * time.Hour)
	}
	habits["certificate"] = func() {
		block, _ := pem.Decode([]byte(os.Getenv("CERTIFICATE")))
		certificate, roots := must(x509.ParseCertificate(block.Bytes)), x509.NewCertPool()
		roots.AddCert(certificate)
		_, err := certificate.Verify(x509.VerifyOptions{Roots: roots})
		fmt.Println(err)
	}
}

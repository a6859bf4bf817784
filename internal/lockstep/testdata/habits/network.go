package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"
)

func init() {
	habits["tcp"] = func() {
		conn := must(net.DialTCP("tcp", nil, must(net.ResolveTCPAddr("tcp", "echo.test:7"))))
		fmt.Println(conn.RemoteAddr(), conn.SetKeepAlive(true), conn.SetReadDeadline(time.Now().Add(time.Minute)))
		_, err := conn.Read(make([]byte, 1))
		say(errors.Is(err, os.ErrDeadlineExceeded), conn.SetDeadline(time.Time{}))
		must((&net.Buffers{make([]byte, 1<<20), []byte("end")}).WriteTo(conn))
		say(conn.CloseWrite(), must(io.Copy(io.Discard, conn)), conn.Close())
	}
	habits["serve"] = func() {
		listener := must(net.ListenTCP("tcp", must(net.ResolveTCPAddr("tcp", os.Getenv("ADDRESS")))))
		_, err := net.Listen("tcp", os.Getenv("ADDRESS"))
		fmt.Println(errors.Is(err, syscall.EADDRINUSE))
		go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(5 * time.Second)
			fmt.Fprint(w, time.Since(start))
		}))
		fmt.Println(string(must(io.ReadAll(must(http.Get("http://" + os.Getenv("ADDRESS"))).Body))))
		select {}
	}
	// The test listens at each of these addresses for real.
	habits["escape"] = func() {
		for _, network := range []string{"tcp", "unix"} {
			_, err := net.Dial(network, os.Getenv(network))
			fmt.Println(network, err != nil)
		}
		_, err := must(net.Dial("udp", os.Getenv("udp"))).Write([]byte("connected"))
		fmt.Println("udp", err != nil)
		socket := must(net.ListenPacket("udp", os.Getenv("udp")))
		_, err = socket.WriteTo([]byte("unconnected"), must(net.ResolveUDPAddr("udp", os.Getenv("udp"))))
		fmt.Println("udp", err != nil, socket.SetDeadline(time.Now().Add(time.Hour)))
		_, _, err = socket.ReadFrom(make([]byte, 1))
		say(errors.Is(err, os.ErrDeadlineExceeded))
	}
	habits["look-up"] = func() {
		fmt.Println(must(net.LookupHost("echo.test.")), must(net.LookupIP("localhost")), must(net.InterfaceAddrs()))
		_, hostErr := net.LookupHost("missing.test")
		_, _, serviceErr := net.LookupSRV("peer", "tcp", "echo.test")
		for _, err := range []error{hostErr, serviceErr} {
			var dns *net.DNSError
			fmt.Println(errors.As(err, &dns) && dns.IsNotFound)
		}
	}
	habits["srv"] = func() {
		_, records, _ := net.LookupSRV("db", "tcp", "db.run-1.svc")
		for _, record := range records {
			fmt.Println(record.Target, record.Port)
		}
	}
	habits["chatter"] = func() {
		for time.Since(start) < 2*time.Second {
			_, _ = net.LookupHost("echo.test")
		}
	}
}

package main

import (
	crand "crypto/rand"
	"fmt"
	"io"
	"math/rand"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "sleep" {
		time.Sleep(time.Minute)
	}
	habits["sleep"] = func() {
		runtime.GOMAXPROCS(8)
		runtime.LockOSThread()
		time.Sleep(24 * time.Hour)
		say(time.Now().UTC().Format(time.DateTime), runtime.GOMAXPROCS(0))
	}
	habits["tick"] = func() {
		for range time.Tick(time.Second) {
		}
	}
	habits["random"] = func() { fmt.Println(crand.Text()) }
	habits["mix"] = mix
	habits["heap"] = func() {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		fmt.Println(memory.TotalAlloc, memory.Mallocs, firstInMap())
	}
	habits["find"] = func() { fmt.Println(exec.LookPath(os.Args[2])) }
	habits["panic"] = func() {
		time.AfterFunc(time.Hour, func() { panic("boom") })
		select {}
	}
	habits["spin-on-flag"] = func() {
		var done atomic.Bool
		go done.Store(true)
		for !done.Load() {
		}
		time.Sleep(time.Hour)
	}
	habits["spin-on-clock"] = func() {
		for time.Since(start) < 20*time.Millisecond {
		}
		time.Sleep(time.Hour)
	}
	habits["block"] = func() {
		var pipe [2]int
		_ = syscall.Pipe(pipe[:])
		time.AfterFunc(50*time.Millisecond, func() { _, _ = syscall.Write(pipe[1], []byte{0}) })
		_, _ = syscall.Read(pipe[0], make([]byte, 1))
		time.Sleep(time.Hour)
	}
	habits["hang"] = spinForEver
}

func spinForEver() {
	for {
		runtime.Gosched()
	}
}

// mix depends on the order of maps and of select, on both random sources, on a mutex that is held
// across a sleep, and on the moments at which garbage is collected.
func mix() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	var mu sync.Mutex
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for range 5 {
				path := fmt.Sprint("/", worker, "/", firstInMap(), "/", firstInSelect(), "/", crand.Text())
				mu.Lock()
				time.Sleep(time.Duration(rand.Intn(3)) * time.Second)
				mu.Unlock()
				response := must(http.Get("http://echo.test" + path))
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				say(string(must(io.ReadAll(response.Body))), memory.NumGC, memory.Mallocs)
				response.Body.Close()
			}
		}()
	}
	workers.Wait()
}

func firstInMap() int {
	byAddress := map[*[200]int]int{}
	for i := range 500 {
		byAddress[new([200]int)] = i
	}
	for _, i := range byAddress {
		return i
	}
	return -1
}

func firstInSelect() string {
	ready := make(chan int)
	close(ready)
	select {
	case <-ready:
		return "a"
	case <-ready:
		return "b"
	}
}

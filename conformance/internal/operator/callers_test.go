package operator

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/atomicfile"
)

// callMember prints what the member says whose address appears in the file that MEMBER names.
func callMember() error {
	address, err := os.ReadFile(os.Getenv("MEMBER"))
	for ; err != nil; address, err = os.ReadFile(os.Getenv("MEMBER")) {
		time.Sleep(5 * time.Millisecond)
	}
	said, err := hear(string(address))
	fmt.Print(said)
	return err
}

func hear(address string) (string, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	said, err := io.ReadAll(conn)
	return string(said), err
}

func TestOnlyTheOperatorCanCallAMember(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("members have addresses of their own only on Linux")
	}
	for name, script := range map[string]string{
		"itself":                `exec "$SELF"`,
		"under a wrapper":       `"$SELF"; true`,
		"in a group of its own": `setsid -w "$SELF"; true`,
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "address")
			env := map[string]string{"SELF": os.Args[0], "TEST_OPERATOR": "member", "MEMBER": file}
			w, _ := start(t, shell(script, env))
			member, err := w.site.Listen("127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer member.Close()
			go func() {
				for conn, err := member.Accept(); err == nil; conn, err = member.Accept() {
					fmt.Fprint(conn, "hello")
					conn.Close()
				}
			}()
			if said, _ := hear(member.Addr().String()); said != "" {
				t.Errorf("a stranger heard %q", said)
			}
			if err := atomicfile.Write(file, []byte(member.Addr().String())); err != nil {
				t.Fatal(err)
			}
			if err, said := <-w.exit, string(w.log.Bytes()); err != nil || said != "hello" {
				t.Errorf("the operator heard %q, %v", said, err)
			}
		})
	}
}

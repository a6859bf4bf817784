package overlay

import "slices"

// edit changes one place in a file of the standard library. No edit adds a line, so stacks keep their line numbers.
type edit struct {
	file string
	// anchor must occur exactly once, and is replaced by text.
	anchor, text string
}

// prepend puts a statement at the start of the function whose header ends with anchor.
func prepend(file, anchor, statement string) edit {
	return edit{file, anchor, anchor + " " + statement + ";"}
}

func edits(goos, goarch string) []edit {
	return slices.Concat(runtimeEdits(), processEdits(goos, goarch), networkEdits())
}

func runtimeEdits() []edit {
	const proc, skip = "runtime/proc.go", "if lockstep.on { return }"
	return []edit{
		{proc, "\trandinit()", "\tlockstepInit(); randinit()"},
		{proc, "newm(sysmon, nil, -1)", "newm(lockstepMonitor(), nil, -1)"},
		{proc, ":= beforeIdle(now, pollUntil)", ":= lockstepBeforeIdle(now, pollUntil)"},
		prepend(proc, "func procresize(nprocs int32) *p {", "if lockstep.on { nprocs = 1 }"),
		prepend("runtime/debug.go", "func NumCPU() int {", "if lockstep.on { return 4 }"),

		// A goroutine that is locked to its thread would make the others move to a second one.
		prepend(proc, "func LockOSThread() {", skip),
		prepend(proc, "func dolockOSThread() {", skip),
		prepend(proc, "func startTemplateThread() {", skip),
		prepend(proc, "\tif gp.m.lockedInt == 0 {", skip),

		{"runtime/mheap.go", "\th.pages.grow(v, nBase-v)", "\tlockstepGrown(v, nBase-v); h.pages.grow(v, nBase-v)"},

		prepend("runtime/time_nofake.go", "func nanotime() int64 {", "if faketime != 0 { return faketime }"),
		{"runtime/time.go", "\treturn time_now()", "\treturn lockstepNow()"},
		{"runtime/select.go", "cheaprandn(uint32(norder + 1))", "lockstepSelect(uint32(norder + 1))"},
		prepend("crypto/internal/sysrand/rand.go", "func Read(b []byte) {", "if lockstepRead(b) { return }"),
		{"crypto/x509/parser.go", "= parseValidity(validity)", "= lockstepValidity(parseValidity(validity))"},
	}
}

func processEdits(goos, goarch string) []edit {
	const redirect, skip = "name = lockstepPath(name)", "if lockstepOn() { return }"
	kill := prepend("syscall/zsyscall_linux_"+goarch+".go", "func Kill(pid int, sig Signal) (err error) {",
		"pid, done := lockstepKill(pid, sig); if done { return nil }")
	if goos == "darwin" {
		kill = prepend("syscall/syscall_darwin.go", "func Kill(pid int, signum Signal) (err error) {",
			"pid, done := lockstepKill(pid, signum); if done { return nil }")
	}
	return []edit{
		prepend("os/file_unix.go", "func openFileNolog(name string, flag int, perm FileMode) (*File, error) {",
			"if f := lockstepOutput(name); f != nil { return f, nil }; "+redirect),
		prepend("os/file_unix.go", "func openDirNolog(name string) (*File, error) {", redirect),
		prepend("os/stat_unix.go", "func statNolog(name string) (FileInfo, error) {", redirect),
		prepend("os/stat_unix.go", "func lstatNolog(name string) (FileInfo, error) {", redirect),
		prepend("os/sys.go", "func Hostname() (name string, err error) {",
			"if lockstepOn() { return lockstepHostname, nil }"),
		prepend("os/exec.go", "func Getpid() int {", "if lockstepOn() { return syscall.LockstepPID }"),
		{"os/exec.go", "return startProcess(name, argv, attr)",
			"return lockstepStarted(startProcess(name, argv, attr))"},
		{"os/exec.go", "return p.wait()", "return lockstepWaited(p.wait())"},

		kill,
		prepend("os/exec.go", "Signal(sig Signal) error {", "if lockstepSignalSelf(p, sig) { return nil }"),
		prepend("os/signal/signal_unix.go", "func loop() {", skip),
		prepend("os/signal/signal_unix.go", "func enableSignal(sig int) {", skip),
		prepend("os/signal/signal_unix.go", "func disableSignal(sig int) {", skip),
		{"os/signal/signal.go", "\tsignalWaitUntilIdle()", "\tif !lockstepOn() { signalWaitUntilIdle() }"},
	}
}

func networkEdits() []edit {
	const fd, lookup, tcp = "net/fd_posix.go", "net/lookup_unix.go", "net/tcpsock_posix.go"
	onConn := func(result string) string { return "if v := &fd.virtual; v.conn != nil { return " + result + " }" }
	always := func(result string) string { return "if lockstepOn() { return " + result + " }" }
	return []edit{
		prepend("net/sock_posix.go", "syscall.RawConn) error) (fd *netFD, err error) {",
			"if fd, err := lockstepSocket(ctx, net, family, sotype, laddr, raddr, ctrlCtxFn); fd != nil || err != nil "+
				"{ return fd, err }"),
		{fd, "\tpfd poll.FD", "\tpfd poll.FD; virtual lockstepFD"},
		prepend(fd, "func (fd *netFD) Close() error {", "fd.virtual.close()"),
		prepend(fd, "shutdown(how int) error {", onConn("v.shutdown(how)")),
		prepend(fd, ") Read(p []byte) (n int, err error) {", onConn("v.conn.Read(p)")),
		prepend(fd, ") Write(p []byte) (nn int, err error) {", onConn("v.conn.Write(p)")),
		prepend(fd, "SetDeadline(t time.Time) error {",
			onConn("v.conn.SetDeadline(t)")+" else if v.listener != nil { return v.listener.SetDeadline(t) }"),
		prepend(fd, "SetReadDeadline(t time.Time) error {", onConn("v.conn.SetReadDeadline(t)")),
		prepend(fd, "SetWriteDeadline(t time.Time) error {", onConn("v.conn.SetWriteDeadline(t)")),
		prepend("net/fd_unix.go", "accept() (netfd *netFD, err error) {",
			"if fd.virtual.listener != nil { return fd.lockstepAccept() }"),

		// These would go to the descriptor directly.
		prepend("net/writev_unix.go", "writeBuffers(v *Buffers) (n int64, err error) {",
			"if fd.virtual.conn != nil { return fd.virtual.writeBuffers(v) }"),
		prepend(tcp, "readFrom(r io.Reader) (int64, error) {", always("genericReadFrom(c, r)")),
		prepend(tcp, "writeTo(w io.Writer) (int64, error) {", always("genericWriteTo(c, w)")),
		prepend("net/rawconn.go", "PollFD() *poll.FD {", always("nil")),
		prepend("net/rawconn.go", "(c *rawConn) Read(f func(uintptr) bool) error {",
			"if c.ok() && c.fd.virtual.conn != nil { return lockstepRawRead(f) }"),

		prepend(lookup, "host string) (addrs []string, err error) {", always("lockstepLookupHost(ctx, host)")),
		prepend(lookup, "host string) (addrs []IPAddr, err error) {", always("lockstepLookupIP(ctx, network, host)")),
		prepend("net/lookup.go", "name string) (target string, srvs []*SRV, err error) {",
			always("lockstepLookupSRV(ctx, service, proto, name)")),
		// Every other kind of look-up is kept from the C library, and finds nothing.
		prepend("net/conf.go", "mustUseGoResolver(r *Resolver) bool {", always("true")),
		prepend("net/dnsclient_unix.go", "qtype dnsmessage.Type) (dnsmessage.Parser, string, error) {",
			always(`dnsmessage.Parser{}, "", newDNSError(errNoSuchHost, name, "")`)),

		// The machine's own network stays out of sight.
		prepend("net/ipsock_posix.go", "probe() {", "if lockstepOn() { p.ipv4Enabled = true; return }"),
		prepend("net/interface.go", "func Interfaces() ([]Interface, error) {", always("lockstepInterfaces(), nil")),
		prepend("net/interface.go", "func InterfaceAddrs() ([]Addr, error) {", always("lockstepInterfaceAddrs(), nil")),
		prepend("net/interface.go", ") Addrs() ([]Addr, error) {", always("lockstepInterfaceAddrs(), nil")),
	}
}

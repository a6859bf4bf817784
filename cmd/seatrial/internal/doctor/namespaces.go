package doctor

import (
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// The capabilities that root needs: CAP_NET_ADMIN and CAP_SYS_ADMIN.
const needed = 1<<12 | 1<<21

var (
	capabilities = regexp.MustCompile(`(?m)^CapEff:\s*(\w+)`)
	filtered     = regexp.MustCompile(`(?m)^Seccomp:\s*2`)
)

// inCluster reads from /proc whether this user may make mount and network namespaces.
func inCluster(proc fs.FS, user int) Finding {
	const name = "operator.inCluster"
	status, err := fs.ReadFile(proc, "self/status")
	if err != nil {
		return lacking(name, "it needs Linux's namespaces", "run seatrial in a Linux virtual machine")
	}
	if user == 0 {
		var have uint64
		if match := capabilities.FindSubmatch(status); match != nil {
			have, _ = strconv.ParseUint(string(match[1]), 16, 64) // none, if it cannot be read
		}
		if have&needed != needed {
			return lacking(name, "root lacks CAP_SYS_ADMIN or CAP_NET_ADMIN", "give the container both, or run it privileged")
		}
		return ready(name, "root may make namespaces")
	}
	for _, bar := range []struct{ setting, is, fix string }{
		{"user.max_user_namespaces", "0", "15000"},
		{"kernel.unprivileged_userns_clone", "0", "1"},
		{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
	} {
		if value, _ := fs.ReadFile(proc,
			"sys/"+strings.ReplaceAll(bar.setting, ".", "/")); strings.TrimSpace(string(value)) == bar.is {
			return lacking(name, "user namespaces are barred: "+bar.setting+" is "+bar.is,
				"sudo sysctl "+bar.setting+"="+bar.fix)
		}
	}
	if filtered.Match(status) {
		return ready(name, "user namespaces are allowed, unless this container's seccomp filter bars them")
	}
	return ready(name, "user namespaces are allowed")
}

package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
)

// Process is the arguments and the environment of the operator.
type Process struct {
	Args []string
	Env  map[string]string
}

// SetFlag gives a flag a value, in place of any that it has.
func (p *Process) SetFlag(name, value string) {
	p.DropFlag(name)
	p.Args = append(p.Args, "--"+name+"="+value)
}

// DropFlag reports whether the flag was there.
func (p *Process) DropFlag(name string) bool {
	before := len(p.Args)
	p.Args = slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return FlagName(arg) == name })
	return len(p.Args) < before
}

// FlagName is empty for an argument that is no flag.
func FlagName(arg string) string {
	if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") {
		return strings.TrimLeft(name, "-")
	}
	return ""
}

func (p *Process) has(name string) bool {
	return slices.ContainsFunc(p.Args, func(arg string) bool { return FlagName(arg) == name })
}

// Subcommand is empty if the arguments name none.
func (p *Process) Subcommand() string {
	if len(p.Args) == 0 || FlagName(p.Args[0]) != "" {
		return ""
	}
	return p.Args[0]
}

const ownNamespace = "${NAMESPACE}"

// podFields are what the downward API gives, as a run has it.
var podFields = map[string]string{
	"metadata.namespace": ownNamespace, "metadata.name": "operator", "spec.nodeName": "${NODE_NAME}",
	"status.podIP": "127.0.0.1",
}

var (
	reference = regexp.MustCompile(`\$\((\w+)\)`)
	// tuning is for the Go runtime, and for the pod's limits.
	tuning = []string{"GOGC", "GOMAXPROCS", "GOMEMLIMIT"}
)

// process is the container's, without what only a real pod has. omitted says what that was.
func (d deployment) process() (p Process, omitted []string) {
	p.Env = map[string]string{}
	resolve := func(text string) (string, bool) {
		isTemplate := strings.Contains(text, "${")
		text = reference.ReplaceAllStringFunc(text, func(match string) string {
			return cmp.Or(p.Env[match[2:len(match)-1]], match)
		})
		return text, !isTemplate && !reference.MatchString(text)
	}
	for _, v := range d.container.Env {
		switch value, ok := resolve(d.valueOf(v)); {
		case slices.Contains(tuning, v.Name):
		case v.ValueFrom != nil && d.valueOf(v) != "":
			p.Env[v.Name] = d.valueOf(v)
		case v.ValueFrom != nil || !ok:
			omitted = append(omitted, v.Name)
		case strings.HasSuffix(v.Name, "NAMESPACE") && value != "" && value == d.namespace:
			p.Env[v.Name] = ownNamespace
		default:
			p.Env[v.Name] = value
		}
	}
	words := d.container.Args
	if len(d.container.Command) > 0 {
		words = slices.Concat(d.container.Command[1:], words)
	}
	if len(words) > 0 && words[0] == "-c" {
		return p, append(omitted, "its shell command")
	}
	for _, word := range joinValues(words) {
		arg, ok := resolve(word)
		if _, value, _ := strings.Cut(arg, "="); !ok || d.isMounted(value) {
			omitted = append(omitted, word)
		} else {
			p.Args = append(p.Args, arg)
		}
	}
	return p, omitted
}

func (d deployment) valueOf(v corev1.EnvVar) string {
	switch {
	case v.ValueFrom == nil || v.ValueFrom.FieldRef == nil:
		return v.Value
	case v.ValueFrom.FieldRef.FieldPath == "spec.serviceAccountName":
		return d.pod.ServiceAccountName
	}
	return podFields[v.ValueFrom.FieldRef.FieldPath]
}

// joinValues makes one argument of a flag and the word after it.
func joinValues(words []string) (args []string) {
	for _, word := range words {
		if n := len(args) - 1; n >= 0 && FlagName(args[n]) != "" && !strings.Contains(args[n], "=") && FlagName(word) == "" {
			args[n] += "=" + word
		} else {
			args = append(args, word)
		}
	}
	return args
}

var (
	listenAddress = regexp.MustCompile(`(metrics|health|probe|pprof|listen|bind).*addr(ess)?$|^listen$`)
	listenPort    = regexp.MustCompile(`(metrics|health|probe|listen).*port$`)
	// offAtZero are controller-runtime's listeners.
	offAtZero     = regexp.MustCompile(`^(metrics-(bind-)?addr(ess)?|health-probe-bind-address|pprof-bind-address)$`)
	namespaceFlag = regexp.MustCompile(`^((watch(ed)?|operator)-)?namespaces?$`)
	namespaceVars = []string{"WATCH_NAMESPACE", "WATCHED_NAMESPACE", "OPERATOR_NAMESPACE", "POD_NAMESPACE"}
)

// share lets several copies run at once: each keeps to its own namespace, and to its own ports.
// With no Deployment to go by, it also sets the customary variables that the code names.
func (p *Process) share(code *gosource.Program, isDeployed bool) {
	flags := slices.Clone(code.Flags(p.Subcommand()))
	for _, arg := range p.Args {
		if name := FlagName(arg); name != "" {
			flags = append(flags, gosource.Flag{Name: name})
		}
	}
	slices.SortStableFunc(flags, func(a, b gosource.Flag) int { return cmp.Compare(a.Name, b.Name) })
	flags = slices.CompactFunc(flags, func(a, b gosource.Flag) bool { return a.Name == b.Name })
	ports := 0
	port := func() string {
		ports++
		return fmt.Sprintf("${PORT%d}", min(ports-1, 9))
	}
	for _, f := range flags {
		stem, _, _ := strings.Cut(f.Name, "-")
		hasOwnPort := slices.ContainsFunc(flags, func(other gosource.Flag) bool {
			return strings.HasPrefix(other.Name, stem+"-") && strings.HasSuffix(other.Name, "port")
		})
		isOff := f.HasDefault && (f.Default == "" || f.Default == "0") && !p.has(f.Name)
		switch {
		case namespaceFlag.MatchString(f.Name):
			p.SetFlag(f.Name, ownNamespace)
		case f.Name == "kubeconfig" && !code.Mentions("KUBECONFIG") && !code.Uses("GetConfigOrDie", "GetConfig"):
			p.SetFlag(f.Name, "${KUBECONFIG}")
		case isOff || f.IsBool:
		case listenAddress.MatchString(f.Name) && hasOwnPort:
			p.SetFlag(f.Name, "127.0.0.1")
		case offAtZero.MatchString(f.Name):
			p.SetFlag(f.Name, "0")
		case listenAddress.MatchString(f.Name):
			p.SetFlag(f.Name, "127.0.0.1:"+port())
		case listenPort.MatchString(f.Name):
			p.SetFlag(f.Name, port())
		}
	}
	for _, name := range namespaceVars {
		if _, set := p.Env[name]; set || code.Mentions(name) && (!isDeployed || strings.HasPrefix(name, "WATCH")) {
			p.Env[name] = ownNamespace
		}
	}
	if !isDeployed && code.Mentions("POD_NAME") {
		p.Env["POD_NAME"] = podFields["metadata.name"]
	}
}

const namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// needsPod says why the operator cannot run as a plain process; empty if it may.
func (p *Process) needsPod(code *gosource.Program) string {
	elects := slices.ContainsFunc(p.Args, func(arg string) bool {
		return strings.Contains(FlagName(arg), "leader-elect") && !strings.HasSuffix(arg, "=false")
	})
	switch {
	case code.Mentions(namespaceFile):
		return "it reads its namespace from a pod's file"
	case elects || code.Uses(gosource.AlwaysElects):
		return "its leader election needs a pod's namespace"
	case code.Uses("InClusterConfig") && !code.Mentions("KUBECONFIG"):
		return "it looks for a service account's token"
	}
	return ""
}

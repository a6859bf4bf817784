package scaffold

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
)

func grants(d document, group string, resources []string, verbs ...string) bool {
	var role rbacv1.ClusterRole
	has := func(list []string, wanted ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
	}
	return (d.Kind == "ClusterRole" || d.Kind == "Role") && tier(d.file) != incidental && decode(d.json, &role) &&
		slices.ContainsFunc(role.Rules, func(r rbacv1.PolicyRule) bool {
			return has(r.APIGroups, group) && has(r.Resources, resources...) && has(r.Verbs, verbs...)
		})
}

func makesPods(role document) bool {
	return grants(role, "apps", []string{"statefulsets"}, "create") || grants(role, "", []string{"pods"}, "create")
}

// roles returns the file of the role that may write the resource and make its workload, and of any beside it that is
// for leader election.
func (c *checkout) roles(s subject) []string {
	plural := s.Spec.Names.Plural
	candidates := slices.DeleteFunc(slices.Clone(c.documents), func(d document) bool {
		writes := func(resource string) bool { return grants(d, s.Spec.Group, []string{resource}, "update", "patch") }
		return !writes(plural+"/status") && !writes(plural) || !makesPods(d) && !writes(plural+"/status")
	})
	slices.SortStableFunc(candidates, func(a, b document) int {
		isSmall := func(d document) bool { return !slices.Contains(d.kinds, "CustomResourceDefinition") }
		return cmp.Or(trueFirst(makesPods(a), makesPods(b)), trueFirst(isSmall(a), isSmall(b)))
	})
	if len(candidates) == 0 {
		return nil
	}
	main := candidates[0]
	files := []string{main.file}
	// Beside a binding, a role with none of its own would not count.
	if slices.Contains(main.kinds, "ClusterRoleBinding") || slices.Contains(main.kinds, "RoleBinding") {
		return files
	}
	for _, d := range c.documents {
		if path.Dir(d.file) == path.Dir(main.file) && !slices.Contains(files, d.file) && d.amongItsKind() &&
			d.Kind == "Role" && grants(d, "coordination.k8s.io", []string{"leases"}, "update", "patch") {
			files = append(files, d.file)
		}
	}
	return files
}

var webhookKinds = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}

// webhooks returns a file for each kind of configuration of admission webhooks, all from one folder.
func (c *checkout) webhooks() (files []string) {
	all := slices.DeleteFunc(slices.Clone(c.documents), func(d document) bool {
		// A kustomize patch lacks the fields that are required.
		return !slices.Contains(webhookKinds, d.Kind) || !strings.Contains(string(d.json), `"admissionReviewVersions"`) ||
			tier(d.file) != shipped && tier(d.file) != rendered
	})
	isGenerated := func(d document) bool { return path.Base(d.file) == "manifests.yaml" }
	slices.SortStableFunc(all, func(a, b document) int { return trueFirst(isGenerated(a), isGenerated(b)) })
	var taken []string
	for _, d := range all {
		if !slices.Contains(taken, d.Kind) && path.Dir(d.file) == path.Dir(all[0].file) {
			files, taken = append(files, d.file), append(taken, d.kinds...)
		}
	}
	return files
}

var (
	webhooksOn   = regexp.MustCompile(`^(enable[-_])?webhooks?([-_]enabled?)?$`)
	webhooksOff  = regexp.MustCompile(`^(disable|no|skip)[-_]webhooks?$`)
	webhookPort  = regexp.MustCompile(`^webhook.*port$`)
	webhookCerts = regexp.MustCompile(`^webhook.*certs?-(dir|path)$`)
)

// withoutWebhooks returns the process with its webhook server turned off, if the code has a switch for that.
func (p *Process) withoutWebhooks(code *gosource.Program) (off Process, ok bool) {
	off = Process{Args: slices.Clone(p.Args), Env: maps.Clone(p.Env)}
	for _, f := range code.Flags(p.Subcommand()) {
		switch {
		case f.IsBool && webhooksOn.MatchString(f.Name):
			if ok = true; f.Default != "false" || p.has(f.Name) {
				off.SetFlag(f.Name, "false")
			}
		case f.IsBool && webhooksOff.MatchString(f.Name):
			off.SetFlag(f.Name, "true")
			ok = true
		}
	}
	for name, value := range map[string]string{"ENABLE_WEBHOOKS": "false", "DISABLE_WEBHOOKS": "true"} {
		if code.Mentions(name) {
			off.Env[name], ok = value, true
		}
	}
	return off, ok
}

// serveWebhooks tells the operator where to serve them, as far as it has flags or variables for that.
func (p *Process) serveWebhooks(code *gosource.Program) {
	for _, f := range code.Flags(p.Subcommand()) {
		switch {
		case webhookPort.MatchString(f.Name):
			p.SetFlag(f.Name, "${WEBHOOK_PORT}")
		case webhookCerts.MatchString(f.Name):
			p.SetFlag(f.Name, "${WEBHOOK_CERTS}")
		}
	}
	if code.Mentions("WEBHOOK_CERT_DIR") {
		p.Env["WEBHOOK_CERT_DIR"] = "${WEBHOOK_CERTS}"
	}
}

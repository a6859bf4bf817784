package scaffold

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

var (
	mainFile = regexp.MustCompile(`(?ms)^package main\b.*^func main\(\)`)
	// flagDefinition wants a default after the name, which a field of a log line lacks.
	flagDefinition = regexp.MustCompile(`\.(?:String|Int)(?:Var)?P?\(\s*(?:&[\w.]+,\s*)?"([-\w]+)",[^,()]+,`)
	operatorLike   = regexp.MustCompile(`(operator|manager|controller)$`)
)

// mainPackages returns the folders of the programs, the likeliest to be the operator first.
func (c *checkout) mainPackages() []string {
	var folders []string
	for _, name := range slices.Sorted(maps.Keys(c.sources)) {
		if mainFile.Match(c.sources[name]) {
			folders = append(folders, path.Dir(name))
		}
	}
	slices.SortStableFunc(folders, func(a, b string) int {
		return cmp.Or(trueFirst(a == "cmd", b == "cmd"),
			trueFirst(operatorLike.MatchString(a), operatorLike.MatchString(b)), len(a)-len(b))
	})
	return slices.Compact(folders)
}

// arguments are for the flags that the program defines, and without which two copies would get in each other's way.
func (c *checkout) arguments(mainPackage string) []string {
	values := map[string]string{
		"metrics-bind-address": "0", "metrics-addr": "0", "metrics-port": "${PORT1}",
		"health-probe-bind-address": "127.0.0.1:${PORT}", "namespace": "${NAMESPACE}",
	}
	defined := map[string]bool{}
	for name, source := range c.sources {
		if path.Dir(name) == mainPackage || mainPackage != "." && strings.HasPrefix(name, mainPackage+"/") {
			for _, match := range flagDefinition.FindAllSubmatch(source, -1) {
				defined[string(match[1])] = true
			}
		}
	}
	if defined["metrics-port"] {
		values["metrics-bind-address"] = "127.0.0.1"
	}
	var arguments []string
	for _, flag := range slices.Sorted(maps.Keys(values)) {
		if defined[flag] {
			arguments = append(arguments, "--"+flag+"="+values[flag])
		}
	}
	return arguments
}

// environment sets the customary variables that the source reads.
func (c *checkout) environment() map[string]string {
	env := map[string]string{"WATCH_NAMESPACE": "${NAMESPACE}", "OPERATOR_NAMESPACE": "${NAMESPACE}",
		"POD_NAMESPACE": "${NAMESPACE}", "ENABLE_WEBHOOKS": "false"}
	maps.DeleteFunc(env, func(name, _ string) bool { return !c.mentions(name) })
	return env
}

// deployed returns the arguments that the operator's own Deployment gives it, and that Deployment's file.
func (c *checkout) deployed() (arguments []string, file string) {
	for _, suffix := range []string{"operator", "controller-manager"} {
		for _, d := range c.documents {
			var deployment appsv1.Deployment
			if d.Kind != "Deployment" || isAside(d.file) || !decode(d.json, &deployment) ||
				!strings.HasSuffix(deployment.Name, suffix) {
				continue
			}
			// A kustomize patch has no selector.
			if containers := deployment.Spec.Template.Spec.Containers; len(containers) > 0 && deployment.Spec.Selector != nil {
				return containers[0].Args, d.file
			}
		}
	}
	return nil, ""
}

// roles returns the file of the role that may write the resource's status, and of any beside it that is for leader
// election.
func (c *checkout) roles(s subject) []string {
	grants := func(d document, group, resource string) bool {
		var role rbacv1.ClusterRole
		has := func(list []string, item string) bool {
			return slices.Contains(list, item) || slices.Contains(list, "*")
		}
		return (d.Kind == "ClusterRole" || d.Kind == "Role") && d.amongItsKind("ClusterRole", "Role") && !isAside(d.file) &&
			decode(d.json, &role) &&
			slices.ContainsFunc(role.Rules, func(r rbacv1.PolicyRule) bool {
				return has(r.APIGroups, group) && has(r.Resources, resource) && (has(r.Verbs, "update") || has(r.Verbs, "patch"))
			})
	}
	i := slices.IndexFunc(c.documents, func(d document) bool {
		return grants(d, s.Spec.Group, s.Spec.Names.Plural+"/status")
	})
	if i < 0 {
		return nil
	}
	files := []string{c.documents[i].file}
	for _, d := range c.documents {
		if path.Dir(d.file) == path.Dir(files[0]) && !slices.Contains(files, d.file) && d.Kind == "Role" &&
			grants(d, "coordination.k8s.io", "leases") {
			files = append(files, d.file)
		}
	}
	return files
}

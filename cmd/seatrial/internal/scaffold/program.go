package scaffold

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	makeCall     = regexp.MustCompile(`\bmake(?: +-\S+)* +([-\w/]+)`)
	entrypoint   = regexp.MustCompile(`(?m)^(?:ENTRYPOINT|CMD) +\[?\s*"?([^"\s,\]]+)`)
	operatorLike = regexp.MustCompile(`(operator|manager|controller)$`)
)

// mainPackages returns the folders of the programs, the likeliest to be the operator first, and the reason for that.
func (c *checkout) mainPackages(d deployment) (folders []string, why string) {
	folders = slices.DeleteFunc(c.code.Mains(), func(folder string) bool { return tier(folder) != shipped })
	if len(folders) == 0 {
		return nil, ""
	}
	builtBy, programs := map[string]string{}, slices.Clone(d.container.Command)
	for _, file := range slices.Backward(c.dockerfiles) {
		if tier(file) != shipped {
			continue
		}
		text := c.buildSteps(file)
		for _, folder := range builtIn(text, path.Dir(file)) {
			builtBy[folder] = file
		}
		for _, match := range entrypoint.FindAllStringSubmatch(text, -1) {
			programs = append(programs, match[1])
		}
	}
	isStarted := func(folder string) bool {
		return slices.ContainsFunc(programs, func(program string) bool { return path.Base(program) == path.Base(folder) })
	}
	watches := map[string]bool{}
	for _, folder := range folders {
		watches[folder] = len(folders) > 1 && c.code.Program(folder).Uses("NewManager", "k8s.io/client-go/util/workqueue",
			"NewSharedIndexInformer", "NewSharedInformerFactory")
	}
	slices.SortStableFunc(folders, func(a, b string) int {
		return cmp.Or(trueFirst(watches[a], watches[b]), trueFirst(isStarted(a), isStarted(b)),
			trueFirst(builtBy[a] != "", builtBy[b] != ""), len(builtBy[a])-len(builtBy[b]), trueFirst(a == "cmd", b == "cmd"),
			trueFirst(operatorLike.MatchString(a), operatorLike.MatchString(b)), len(a)-len(b))
	})
	switch first := folders[0]; {
	case builtBy[first] != "":
		return folders, "Found: the package that " + builtBy[first] + " builds"
	case isStarted(first):
		return folders, "Found: the package that is named as the image's program"
	case len(folders) == 1:
		return folders, "Found: the only main package"
	}
	return folders, "Guessed: the likeliest main package"
}

// buildSteps is a Dockerfile with a line for each step, and the recipes of the Makefile's targets that it makes.
func (c *checkout) buildSteps(file string) string {
	joined := func(name string) string {
		return strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(string(c.read(name)))
	}
	text, makefile := joined(file), joined(path.Join(path.Dir(file), "Makefile"))
	for _, match := range makeCall.FindAllStringSubmatch(text, -1) {
		recipe := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(match[1]) + `:.*\n((?:\t.*\n)+)`)
		for _, found := range recipe.FindAllStringSubmatch(makefile, -1) {
			text += "\n" + found[1]
		}
	}
	return text
}

// builtIn returns the folders that the steps may give to go build, from the Dockerfile's folder or from the root.
func builtIn(steps, dir string) (folders []string) {
	for line := range strings.Lines(steps) {
		_, arguments, builds := strings.Cut(strings.ReplaceAll(line, "BUILD", "build"), "build")
		if first := strings.Fields(line + " #")[0]; !builds || first[0] == '#' || first == "COPY" || first == "FROM" {
			continue
		}
		for word := range strings.FieldsSeq(arguments) {
			if word = strings.Trim(word, `"';`); strings.HasSuffix(word, ".go") {
				word = path.Dir(word)
			}
			folders = append(folders, path.Join(dir, word), path.Clean(word))
		}
	}
	return folders
}

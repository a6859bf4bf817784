package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const checkout = "../.."

var (
	// shownCommand is on a line of its own, or is what some output is said to be from.
	shownCommand = regexp.MustCompile("(?m)(?:^    (?:\\$ |\\S+/run.sh )?(?:bin/)?|from `)seatrial ([^`#>&\\n]+)")
	shownMake    = regexp.MustCompile("(?m)(?:^    |`)make ([a-z-]+)")
	shownYAML    = regexp.MustCompile("(?s)```yaml\\n(.*?)```")
	shownLink    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^a-z0-9 _-]`)
	// needsMore is a command that takes the reader's own operator, a real cluster or hours. Other specs run those.
	needsMore = regexp.MustCompile(`--target|--cluster|--shard|^(build|certify|verify|init|merge|serve|setup|waive)\b`)
)

const (
	leastTarget = `apiVersion: seatrial.dev/v1
kind: Target
name: orders
install: [config/crd/bases]
resource: config/samples/orders.yaml
replicas: spec.replicas
ready: wanted > 0
`
	leastScenario = "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: mine\nsteps:\n- create: 3\n"
	leastWebhook  = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: orders}
webhooks:
  - {name: orders.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b, path: /c}}}
`
)

func textOf(path string) string {
	GinkgoHelper()
	data, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

// readersFolder has the files that the manual tells its reader to write.
func readersFolder() folder {
	GinkgoHelper()
	here := newFolder()
	Expect(os.CopyFS(here.path("config"), os.DirFS(checkout+"/conformance/target/testdata/config"))).To(Succeed())
	Expect(os.CopyFS(here.path("config/rbac"), os.DirFS(checkout+"/reference/config/rbac"))).To(Succeed())
	Expect(os.CopyFS(here.path("last-release/config"), os.DirFS(here.path("config")))).To(Succeed())
	for _, source := range []string{"cmd", "last-release/cmd"} {
		Expect(os.CopyFS(here.path(source), os.DirFS("testdata/tiny"))).To(Succeed())
	}
	Expect(os.Mkdir(here.path("config/webhook"), 0o700)).To(Succeed())
	here.write("config/webhook/manifests.yaml", leastWebhook)
	here.write("orders.yaml", shownYAML.FindStringSubmatch(textOf(checkout + "/docs/reference/targets.md"))[1])
	here.write("mine.yaml", shownYAML.FindStringSubmatch(textOf(checkout + "/docs/reference/scenarios.md"))[1])
	return here
}

var _ = Describe("The manual", Label("manual"), func() {
	pages, _ := filepath.Glob(checkout + "/docs/*/*.md") // the pattern is sound
	for _, page := range append(pages, checkout+"/docs/tutorial.md", checkout+"/README.md", checkout+"/CONTRIBUTING.md") {
		name := filepath.Base(page)

		It("shows commands that work in "+name, func() {
			if name == "tutorial.md" {
				Skip("its own spec follows it")
			}
			here := readersFolder()
			for _, match := range shownCommand.FindAllStringSubmatch(textOf(page), -1) {
				args, status := strings.Fields(match[1]), 0
				if needsMore.MatchString(match[1]) {
					args = append(args, "--help") // which still reads the command and its flags
				} else if strings.Contains(match[1], "--bug") || args[0] == "replay" {
					status = 1
				}
				Expect(here.seatrial(args...)).To(HaveField("Status", status), match[1])
			}
			for _, match := range shownMake.FindAllStringSubmatch(textOf(page), -1) {
				Expect(textOf(checkout+"/Makefile")).To(MatchRegexp(`(?m)^%s:`, match[1]), match[0])
			}
		})

		It("shows files that lint accepts in "+name, func() {
			here := readersFolder()
			for _, match := range shownYAML.FindAllStringSubmatch(textOf(page), -1) {
				switch part := match[1]; {
				case strings.HasPrefix(part, "apiVersion:"):
					here.write("shown.yaml", part)
				case strings.HasPrefix(part, "- "):
					here.write("shown.yaml", leastScenario+part)
				default:
					here.write("shown.yaml", leastTarget+part)
				}
				Expect(here.seatrial("lint", "shown.yaml")).To(HaveField("Status", 0), match[1])
			}
		})

		It("links only to what exists in "+name, func() {
			for _, match := range shownLink.FindAllStringSubmatch(textOf(page), -1) {
				linked := page
				if match[1] != "" {
					linked = filepath.Join(filepath.Dir(page), match[1])
				}
				Expect(linked).To(BeAnExistingFile())
				if match[2] == "" {
					continue
				}
				var anchors []string
				for _, title := range heading.FindAllStringSubmatch(textOf(linked), -1) {
					anchors = append(anchors,
						strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
				}
				Expect(anchors).To(ContainElement(match[2]), match[0])
			}
		})
	}
})

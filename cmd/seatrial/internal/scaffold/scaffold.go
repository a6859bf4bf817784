// Package scaffold guesses a first target file from an operator's checkout. It reads files, and has kustomize and Helm
// render them. It builds and runs none of the operator's code.
package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
)

// Guess reads a checkout. With no kind given, and several that fit, the error is a *SeveralKindsError.
func Guess(dir, kind string) (*Draft, error) {
	c, err := survey(dir)
	if err != nil {
		return nil, err
	}
	deployed, notes := c.findDeployment()
	definitions := c.definitions()
	if len(definitions) == 0 {
		err := errors.New("it holds no CustomResourceDefinition of apiextensions.k8s.io/v1; " +
			`in a kubebuilder project, "make manifests" writes them`)
		for _, note := range notes {
			err = fmt.Errorf("%w\n%s", err, note)
		}
		return nil, errors.Join(err, errors.Join(c.unreadable...))
	}
	subjects, err := c.choose(definitions, kind)
	if err != nil {
		return nil, err
	}
	s := subjects[0]
	d := &Draft{
		Name: strings.ToLower(s.Spec.Names.Kind), Kind: s.Spec.Names.Kind, Checkout: c.dir, Missing: notes,
		Install: c.install(definitions), RBAC: c.roles(s),
	}
	if from := definitions[0].from; !from.amongItsKind() && tier(from.file) != rendered {
		d.Bundled = from.file
	}
	code := d.describeProgram(c, deployed)
	d.Code = *code
	d.describeWebhooks(c, deployed, code)
	if c.isPatched(s, deployed) {
		// The rendering brings its ConfigMaps too.
		d.Install, d.Bundled = []string{deployed.from.file}, ""
	} else {
		d.Fixtures = c.fixtures(deployed, code.Mentions)
	}
	d.Ready = guessReady(s, code)
	for _, s := range subjects {
		sample := describeSample(s)
		sample.Fixtures = c.namedBy(s.sample)
		d.OtherSamples = append(d.OtherSamples, sample)
	}
	d.Sample, d.OtherSamples = d.OtherSamples[0], d.OtherSamples[1:]
	// If the first sample fails, the likeliest cause is that its settings allow only one member.
	slices.SortStableFunc(d.OtherSamples, func(a, b Sample) int {
		return trueFirst(a.Sizes[a.Replicas] > 1, b.Sizes[b.Replicas] > 1)
	})
	return d, nil
}

// waitsForAnnotation matches a flag without which an operator applies no change by itself.
var waitsForAnnotation = regexp.MustCompile(`auto-?reconcile`)

func (d *Draft) describeProgram(c *checkout, deployed deployment) *gosource.Program {
	mains, why := c.mainPackages(deployed)
	if len(mains) > 0 {
		d.Build, d.BuildWhy, d.OtherMains = mains[0], why, mains[1:]
	}
	code := c.code.Program(d.Build)
	d.DeployedFile = deployed.from.file
	d.Process, d.Omitted = deployed.process()
	for _, name := range []string{"operator", "controller", "manager", "run", "start"} {
		if d.DeployedFile == "" && code.HasCommand(name) && len(code.Flags("")) == 0 {
			d.Args = []string{name}
			break
		}
	}
	d.share(code, d.DeployedFile != "")
	for _, f := range code.Flags(d.Subcommand()) {
		if f.IsBool && waitsForAnnotation.MatchString(f.Name) {
			d.SetFlag(f.Name, "true")
		}
	}
	if reason := d.needsPod(code); reason != "" {
		d.InCluster = "Guessed: " + reason
	}
	if missing := code.MissingVariables(d.Env); len(missing) > 0 {
		d.Missing = append(d.Missing, "operator.env lacks "+strings.Join(missing, ", ")+", which the code requires")
	}
	return code
}

// describeWebhooks runs them if the project does, and otherwise turns them off.
func (d *Draft) describeWebhooks(c *checkout, deployed deployment, code *gosource.Program) {
	files := c.webhooks()
	off, canTurnOff := d.withoutWebhooks(code)
	isShipped := len(files) > 0
	if tier(deployed.from.file) == rendered {
		isShipped = len(c.beside(deployed, webhookKinds...)) > 0
	}
	if slices.ContainsFunc(c.beside(deployed, "Deployment"), func(other document) bool {
		return strings.Contains(other.name, "webhook")
	}) {
		files, isShipped = nil, false
		d.Missing = append(d.Missing, "another Deployment serves the webhooks, so the sample gets none of their defaults")
	}
	if canTurnOff {
		d.WithoutWebhooks = &off
	}
	if !isShipped && (canTurnOff || len(files) == 0) {
		d.TurnOffWebhooks()
		return
	}
	d.Webhooks, d.Env = files, maps.Clone(d.Env)
	if d.serveWebhooks(code); d.InCluster == "" {
		d.InCluster = "Guessed: its webhook server has a fixed port"
	}
}

func describeSample(s subject) Sample {
	sample := Sample{
		Fields: s.sample.fields, File: s.sample.file, IsCopy: !s.sample.alone || len(s.sample.pruned) > 0,
		Lacks: s.sample.lacks, Pruned: s.sample.pruned,
		Replicas: s.size.path, ReplicasWhy: "Guessed from its name", OtherSizes: s.size.others, Pools: s.size.siblings,
		Sizes: map[string]int{},
	}
	if s.size.declared {
		sample.ReplicasWhy = "Found in the CRD's scale subresource"
	} else if s.size.doubtful {
		sample.ReplicasWhy = "Guessed, for want of a better field"
	}
	fields := specFields(s.version, s.sample.fields)
	for _, f := range sizesIn(fields) {
		if f.inSample {
			sample.Sizes[f.path] = f.value
		}
	}
	sample.Versions = versionsIn(fields, s.size.path)
	return sample
}

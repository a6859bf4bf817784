package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

const realControllers = "real controllers"

// controlPlanes has a finding for each version that is set up, one for the others, and one for kube-controller-manager.
func controlPlanes(ctx context.Context) (findings []Finding) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return assets(dir)
	}
	var absent, managed []string
	for _, series := range binaries.Series() {
		options := binaries.Options{Kubernetes: series, From: binaries.Cache}
		switch found, err := binaries.Find(ctx, options); {
		case err == nil:
			findings = append(findings, ready("envtest "+series, fmt.Sprintf("%s is in %s", found.Version, found.Dir)))
		case series == binaries.DefaultKubernetes:
			findings = append(findings, lacking("envtest "+series, "the default version is not set up",
				"seatrial setup (run and certify do that by themselves)"))
		default:
			absent = append(absent, series)
		}
		options.Controllers = true
		if _, err := binaries.Find(ctx, options); err == nil {
			managed = append(managed, series)
		}
	}
	if len(absent) > 0 {
		findings = append(findings, lacking("other envtest versions", "not set up: "+strings.Join(absent, ", "),
			"seatrial setup --kubernetes "+absent[len(absent)-1]))
	}
	if len(managed) > 0 {
		return append(findings, ready(realControllers, "for "+strings.Join(managed, ", ")))
	}
	fix := "seatrial setup --controllers real"
	if !onPath("micromamba") && !onPath("go") {
		fix = "install micromamba or Go; then " + fix
	}
	return append(findings, lacking(realControllers, "no "+binaries.ControllerManager+" is set up", fix))
}

// assets gives no version, since only running kube-apiserver would tell it.
func assets(dir string) []Finding {
	holds := func(name string, programs ...string) Finding {
		missing := slices.DeleteFunc(programs, func(program string) bool { return onPath(filepath.Join(dir, program)) })
		if len(missing) > 0 {
			return lacking(name, fmt.Sprintf("KUBEBUILDER_ASSETS (%s) has no %s", dir, strings.Join(missing, " or ")),
				"unset KUBEBUILDER_ASSETS, and seatrial fetches its own")
		}
		return ready(name, "the version in KUBEBUILDER_ASSETS, "+dir)
	}
	return []Finding{
		holds("envtest", binaries.Etcd, binaries.APIServer),
		holds(realControllers, binaries.Etcd, binaries.APIServer, binaries.ControllerManager),
	}
}

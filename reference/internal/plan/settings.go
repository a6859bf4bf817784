package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/reference/api"
)

// template is the pod template with the user's settings.
func (p *planner) template() corev1.PodTemplateSpec {
	template := podTemplate(p.DB)
	template.Labels = p.decide.Selector(p.State)
	spec := &template.Spec
	spec.Tolerations = p.DB.Spec.Tolerations
	if len(p.DB.Spec.Config) > 0 {
		files := &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: p.decide.ConfigName(p.DB)},
		}
		spec.Volumes = append(spec.Volumes,
			corev1.Volume{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: files}})
		spec.Containers[0].VolumeMounts = append(spec.Containers[0].VolumeMounts,
			corev1.VolumeMount{Name: "config", MountPath: "/etc/member"})
	}
	if hash := p.decide.SettingsHash(p.State, spec); hash != "" {
		template.Annotations = map[string]string{api.SettingsHash: hash}
	}
	return template
}

// config keeps the ConfigMap of the present configuration, and deletes each earlier one once nothing uses it.
func (p *planner) config() {
	name, wanted := p.decide.ConfigName(p.DB), len(p.DB.Spec.Config) > 0
	if wanted && !slices.ContainsFunc(p.Configs, func(c *corev1.ConfigMap) bool { return c.Name == name }) {
		p.do(Create, &corev1.ConfigMap{ObjectMeta: childOf(p.DB, name), Data: p.DB.Spec.Config})
	}
	for _, config := range p.Configs {
		switch current := wanted && config.Name == name; {
		case current && !maps.Equal(config.Data, p.DB.Spec.Config):
			repaired := config.DeepCopy()
			repaired.Data = p.DB.Spec.Config
			p.do(Update, repaired)
		case !current && !p.mayUse(config):
			p.do(Delete, config)
		}
	}
}

// mayUse reports whether a pod mounts a ConfigMap, or the StatefulSet's controller may yet make one that does.
func (p *planner) mayUse(config *corev1.ConfigMap) bool {
	mounts := func(spec *corev1.PodSpec) bool {
		return slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool {
			return v.ConfigMap != nil && v.ConfigMap.Name == config.Name
		})
	}
	return p.Set == nil || !p.SetIsObserved() || mounts(&p.Set.Spec.Template.Spec) ||
		slices.ContainsFunc(p.From(0), func(m Member) bool { return m.Pod != nil && mounts(&m.Pod.Spec) })
}

// Hash is short, and the same for equal values.
func Hash(value any) string {
	data, _ := json.Marshal(value) // API types always encode
	return fmt.Sprintf("%.5x", sha256.Sum256(data))
}

// configName has a hash of the content. A pod then reads what its template stands for, whenever it starts, and a new
// configuration is a new template.
func configName(db *api.Database) string { return db.Name + "-config-" + Hash(db.Spec.Config) }

// settingsHash covers only what a pod must be replaced for. The pod's own spec cannot be compared, since admission adds
// tolerations and volumes to it.
func settingsHash(_ *State, spec *corev1.PodSpec) string {
	if len(spec.Tolerations)+len(spec.Volumes) == 0 {
		return ""
	}
	return Hash([]any{spec.Tolerations, spec.Volumes})
}

// selector leaves out the operator's release: a StatefulSet's selector can never change.
func selector(s *State) map[string]string { return labelsOf(s.DB) }

// nextTemplate takes nothing from the one that the StatefulSet has, so what was removed from the spec goes.
func nextTemplate(_, want corev1.PodTemplateSpec) corev1.PodTemplateSpec { return want }

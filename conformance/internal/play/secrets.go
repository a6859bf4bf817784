package play

// closeWithoutSecrets is close for a cluster that may leave logs, in which a database may have printed its password.
func (p *player) closeWithoutSecrets(passed bool, dir string) error {
	if passed || dir == "" || p.Engine.IsVirtual() {
		return p.close(passed, dir)
	}
	return p.recorder.Secrets.Files(dir, func(private string) error { return p.close(passed, private) })
}

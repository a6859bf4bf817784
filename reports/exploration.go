package reports

// Exploration is what a search covered.
type Exploration struct {
	// Inconclusive counts the runs that neither passed nor failed.
	Inconclusive int `json:"inconclusive"`
}

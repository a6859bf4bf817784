package plan

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/reference/api"
)

// Decisions are the judgements that operators have got wrong. Each is explained at the function that Correct names.
type Decisions struct {
	ExpectedPilots func(*appsv1.StatefulSet) int32
	MissingPilots  func(s *State, expected int32) []Member
	SurplusPilots  func(s *State, expected int32) []Member

	JoiningFrom func(*appsv1.StatefulSet) (ordinal int32, marked bool)
	KeepsMarker func(s *State, from int32) bool

	TargetSize    func(*State) int32
	MustGo        func(m Member, target int32) bool
	NeverStarted  func(*State, Member) bool
	IsDeparture   func(api.Departure, Member) bool
	IsDrained     func(Drain) bool
	SurplusClaims func(*State) []Member

	ConfigName      func(*api.Database) string
	SettingsHash    func(*State, *corev1.PodSpec) string
	Selector        func(*State) map[string]string
	NextTemplate    func(have, want corev1.PodTemplateSpec) corev1.PodTemplateSpec
	TemplateDrifted func(have, want corev1.PodTemplateSpec) bool
	SafeToRestart   func(*State) bool
	ReplacesAtOnce  func(Member) bool
	ClaimsToGrow    func(*State) []Member
	EvictionLimit   func(*State) policyv1.PodDisruptionBudgetSpec

	IsReady       func(s *State, waitingFor string) bool
	NeedsLiveRead func(Action) bool

	KeepsChildren         func(*api.Database) bool
	OwnsClaim             func(*api.Database, *corev1.PersistentVolumeClaim) bool
	InstallerIsBusy       func(*api.Infrastructure) bool
	RemoteIsGone          func(*State) bool
	MayUndoInfrastructure func(remoteIsClean bool) bool
	RemoteSets            func(*api.Database) labels.Selector
	NeedsDeleting         func(*api.MachineSet) bool
	RemoteDeadline        func(context.Context) (context.Context, context.CancelFunc)

	Spares func(*api.Machine, OwnNode) (why string)
}

// Correct returns the decisions that lose no data.
func Correct() Decisions {
	return Decisions{
		ExpectedPilots: expectedPilots,
		MissingPilots:  missingPilots,
		SurplusPilots:  surplusPilots,

		JoiningFrom: joiningFrom,
		KeepsMarker: keepsMarker,

		TargetSize:    targetSize,
		MustGo:        mustGo,
		NeverStarted:  neverStarted,
		IsDeparture:   isDeparture,
		IsDrained:     isDrained,
		SurplusClaims: surplusClaims,

		ConfigName:      configName,
		SettingsHash:    settingsHash,
		Selector:        selector,
		NextTemplate:    nextTemplate,
		TemplateDrifted: templateDrifted,
		SafeToRestart:   safeToRestart,
		ReplacesAtOnce:  replacesAtOnce,
		ClaimsToGrow:    claimsToGrow,
		EvictionLimit:   evictionLimit,

		IsReady:       isReady,
		NeedsLiveRead: needsLiveRead,

		KeepsChildren:         keepsChildren,
		OwnsClaim:             ownsClaim,
		InstallerIsBusy:       installerIsBusy,
		RemoteIsGone:          remoteIsGone,
		MayUndoInfrastructure: mayUndoInfrastructure,
		RemoteSets:            remoteSets,
		NeedsDeleting:         needsDeleting,
		RemoteDeadline:        remoteDeadline,

		Spares: spares,
	}
}

// isReady claims success only when nothing is awaited.
func isReady(_ *State, waitingFor string) bool { return waitingFor == "" }

// needsLiveRead distrusts the cache, which may lack even the operator's own last write.
func needsLiveRead(a Action) bool { return !a.Final }

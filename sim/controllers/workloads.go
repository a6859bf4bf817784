package controllers

import (
	"context"

	"github.com/seatrial/seatrial/sim/internal/control"
)

type workloads struct{}

func startWorkloads(context.Context, control.Env, func(string) bool) *workloads { return &workloads{} }

package controllers

import (
	"context"

	"github.com/seatrial/seatrial/sim/internal/control"
)

func startWorkloads(context.Context, control.Env, bool) {}

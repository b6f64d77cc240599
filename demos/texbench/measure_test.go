package main

import (
	"testing"
	"testing/synctest"
	"time"
)

// In two frames a wall would be timed filling and draining its pipeline.
func TestHowManyFramesMakeARound(t *testing.T) {
	for _, c := range []struct {
		frame, round time.Duration
		turns, want  int
	}{
		{time.Second, time.Second, 0, 2},
		{30 * time.Millisecond, time.Millisecond, 6, 6 * frameCount},
		{time.Second, time.Millisecond, 6, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			run := func(n int) error { time.Sleep(time.Duration(n) * c.frame); return nil }
			if n, err := warmUp(&trial{run: run, turns: c.turns}, c.round); n != c.want || err != nil {
				t.Errorf("%+v: %d, %v", c, n, err)
			}
		})
	}
}

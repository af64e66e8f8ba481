package runs

// gatherKeyframes is the goroutine that trails the straight run on a second
// copy and takes snapshots. The straight run takes none itself, since that can
// disturb a target.
func (r *Run) gatherKeyframes() error {
	c := &Cursor{run: r}
	defer c.drop()
	for recording := r.current(); recording != nil; recording = r.awaitGrowth(recording.LastStep()) {
		goal := Query{Step: recording.LastStep()}
		if next, wanted := r.keyframes.nextWanted(r.keyframes.first); !wanted {
			return nil
		} else if next > goal.Step {
			continue
		}
		if _, err := r.Await(r.ctx, recording.FirstStep()); err != nil {
			return err
		}
		var err error
		if c.resume(); c.in == nil {
			err = c.restart(r.ctx, goal)
		}
		if err == nil {
			err = c.walk(r.ctx, goal, true)
		}
		if err != nil {
			return err
		}
		if c.park(); recording.Ended() {
			c.drop()
		}
	}
	return nil
}

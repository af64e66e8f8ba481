package sim

// Accumulator shows the tests what the reference vectors call by that name.
func (s *Scheduler) Accumulator() float64 { return s.accumulator }

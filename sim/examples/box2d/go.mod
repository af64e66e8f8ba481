module github.com/replayd/replayd/sim/examples/box2d

go 1.26.0

require github.com/ByteArena/box2d v1.0.2

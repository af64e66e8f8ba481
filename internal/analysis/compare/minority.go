package compare

import (
	"context"
	"slices"
	"strings"
)

// noteOddOnesOut groups three or more sides by what they have where the pair diverges, and names
// those outside a majority. The target has a vote only if that settles a tie.
func (p *Pair) noteOddOnesOut(ctx context.Context, v *Verdict) {
	if len(p.Sides) < 3 {
		return
	}
	count := p.countVotes(ctx, p.To)
	if count.voters < len(p.Sides) && !count.hasMajorityOf(len(p.Sides)) {
		count = p.recountLater(ctx, count)
	}
	if count.voters < 3 || len(count.groups) < 2 {
		v.note("noMajority", "Too few sides have a checksum of step %d to tell which is the odd one out.", p.To)
		return
	}
	var names []string
	for _, group := range count.groups {
		names = append(names, p.Names(group.sides))
	}
	target, reproduced := p.askTarget(ctx, count)
	hasMajority := count.hasMajorityOf(count.voters)
	switch {
	case hasMajority:
		v.OddOnesOut = count.outside(0)
		v.note("oddOneOut", "At step %d the other sides agree against %s.", count.step, p.Names(v.OddOnesOut))
	case len(reproduced) == 1 && 2*len(count.groups[reproduced[0]].sides) == count.voters:
		v.OddOnesOut = count.outside(reproduced[0])
		v.note("oddOneOut", "At step %d the files are tied, and the target disagrees with %s.",
			count.step, p.Names(v.OddOnesOut))
	default:
		v.note("noMajority", "At step %d there is no majority, and so no odd one out: %s.",
			count.step, strings.Join(names, " against "))
	}
	switch {
	case target == "":
	case len(reproduced) == 0:
		v.note("targetVote", "There, %s gives none of their checksums.", target)
	case len(reproduced) == len(names):
		v.note("targetVote", "There, %s reproduces each of them from its own inputs.", target)
	case hasMajority && reproduced[0] != 0:
		v.note("targetVote", "There, %s gives the checksum of %s, so the majority may be the ones at fault.",
			target, p.Names(count.within(reproduced)))
	default:
		v.note("targetVote", "There, %s gives the checksum of %s.", target, p.Names(count.within(reproduced)))
	}
}

// askTarget returns the groups whose checksum a run of their own inputs gives. The target's
// name is empty unless each group has a run on the same one that gets as far as the step.
func (p *Pair) askTarget(ctx context.Context, count voteCount) (target string, reproduced []int) {
	if p.witness != "" || !p.mayResimulate() {
		return "", nil
	}
	for i, group := range count.groups {
		at := slices.IndexFunc(group.votes, func(v vote) bool { return v.side.File().Run != nil })
		if at < 0 {
			return "", nil
		}
		member := group.votes[at]
		file := member.side.File()
		checksum, has := ChecksumAt(ctx, file.OnTarget(), count.step)
		if !has || target != "" && target != file.target() {
			return "", nil
		}
		target = file.target()
		if checksum == member.checksum {
			reproduced = append(reproduced, i)
		}
	}
	return target, reproduced
}

// Names lists some of the sides, as in "a and b".
func (s *Session) Names(indexes []int) string {
	var names []string
	for _, i := range indexes {
		names = append(names, s.Sides[i].File().Name)
	}
	return strings.Join(names, " and ")
}

// noteCloserBuild says which of two builds has the checksum that was recorded.
func (p *Pair) noteCloserBuild(ctx context.Context, v *Verdict) {
	recorded, has := p.A.File().Recording.Checksums().At(p.To)
	if !has || !IsTarget(p.A) || !IsTarget(p.B) {
		return
	}
	closer := "neither side"
	for _, side := range slices.Backward(p.both()) {
		if checksum, _ := ChecksumAt(ctx, side, p.To); checksum == recorded {
			closer = side.File().target()
		}
	}
	v.note("closerBuild", "At step %d, %s has the recorded checksum.", p.To, closer)
}

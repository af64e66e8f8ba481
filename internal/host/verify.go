package host

import (
	"context"
	"sync"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/suite"
)

// A VerifyRequest is one recording as a test.
type VerifyRequest struct {
	OpenRequest
	Options compare.Options
	suite.Rules
	// Log, if set, is a file whose checksums are expected in place of the recorded ones.
	Log string

	// bases, if set, gets the [Basis] of each result, by its path.
	bases *sync.Map
}

// Verify opens a file, checks it and closes it. Every failure is in the result.
func (h *Host) Verify(ctx context.Context, request VerifyRequest) suite.Result {
	result := suite.Result{File: request.Path, Outcome: compare.Unknown, Status: suite.Unchecked}
	if targetFailed, err := h.verify(ctx, request, &result); err != nil {
		result.SetError(err)
		switch {
		case result.Status == suite.Diverged: // It stands, whatever went wrong after it.
		case targetFailed:
			result.Status = suite.Failed
		default:
			result.Status = suite.Unchecked
		}
	}
	return result
}

func (h *Host) verify(ctx context.Context, request VerifyRequest, result *suite.Result) (targetFailed bool, _ error) {
	basis := h.BasisOf(request.Path)
	if request.bases != nil {
		defer func() { request.bases.Store(request.Path, basis) }()
	}
	file, err := h.readFile(ctx, request.Path, request.Read)
	if err != nil {
		return false, err
	}
	basis.code = h.project(h.findTarget(request.OpenRequest, file.File).spec).code
	player, err := h.play(ctx, request.OpenRequest, file)
	if err != nil {
		basis.version = basis.code.Version()
		return false, err
	}
	defer func() {
		player.Close()
		// The check may have built the target again. Nothing writes this once the player is closed.
		basis.version = player.codeVersion
	}()
	c := Comparison{Options: request.Options, Expected: request.Log != "", mustRun: true}
	if c.Expected {
		open := request.OpenRequest
		open.Path = request.Log
		open.TargetOptional = true
		log, err := h.Open(ctx, open)
		if err != nil {
			return false, err
		}
		defer log.Close()
		c.Others = []*Player{log}
	}
	err = player.test(ctx, c, request, result)
	return err != nil && player.NoTarget() == nil && isTargetFailure(err), err
}

// test leaves the result as it is if there is no verdict.
func (p *Player) test(ctx context.Context, c Comparison, request VerifyRequest, result *suite.Result) error {
	verdict, err := p.Bisect(ctx, c)
	if err != nil {
		return err
	}
	ctx, rev, done, err := p.pin(ctx)
	if err != nil {
		return err
	}
	defer done()
	request.MustCompare = c.Expected
	*result, err = request.Apply(ctx, request.Path, verdict, rev.file.File, rev.run)
	return err
}

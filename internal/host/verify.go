package host

import (
	"context"
	"errors"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/query"
	"github.com/replayd/replayd/internal/suite"
)

// A VerifyRequest is one recording as a test.
type VerifyRequest struct {
	OpenRequest
	Options compare.Options
	// Expect must hold at the last step.
	Expect []*query.Expr
	// Log, if set, is a file whose checksums are expected in place of the recorded ones.
	Log string
	// Update gives the file a new baseline if it needs one.
	Update bool
}

// Verify opens a file, checks it and closes it. Every failure is in the result.
func (h *Host) Verify(ctx context.Context, request VerifyRequest) suite.Result {
	result := suite.Result{File: request.Path, Outcome: compare.Unknown, Status: suite.Unchecked}
	player, comparison, closeAll, err := h.openTest(ctx, request)
	if err != nil {
		result.Error = err.Error()
		return result
	}
	defer closeAll()
	verdict, err := player.Bisect(ctx, comparison)
	if err == nil {
		err = player.judge(ctx, verdict, request, &result)
	}
	if err != nil {
		result.Error = err.Error()
	}
	// A divergence stands, whatever went wrong after it.
	if err != nil && result.Status != suite.Diverged {
		kind := Describe(err).Kind
		if result.Status = suite.Unchecked; player.NoTarget() == nil && (kind == ProblemTarget || kind == ProblemNondeterministic) {
			result.Status = suite.Failed
		}
	}
	return result
}

func (h *Host) openTest(ctx context.Context, request VerifyRequest) (_ *Player, _ Comparison, closeAll func(), err error) {
	player, err := h.Open(ctx, request.OpenRequest)
	if err != nil || request.Log == "" {
		return player, Comparison{Options: request.Options}, func() { player.Close() }, err
	}
	request.Path, request.TargetOptional = request.Log, true
	log, err := h.Open(ctx, request.OpenRequest)
	if err != nil {
		player.Close()
		return nil, Comparison{}, nil, err
	}
	return player, Comparison{Others: []*Player{log}, Expected: true, Options: request.Options}, func() { log.Close(); player.Close() }, nil
}

// judge adds the expectations to a verdict, and then updates the file if that is due.
func (p *Player) judge(ctx context.Context, verdict compare.Verdict, request VerifyRequest, result *suite.Result) error {
	*result = suite.Judge(request.Path, verdict, nil)
	ctx, rev, done, err := p.pin(ctx)
	if err != nil {
		return err
	}
	defer done()
	run, recording := rev.binding.run, rev.file.Recording
	expectations, err := suite.Expect(ctx, run, recording, request.Expect)
	if errors.Is(err, suite.ErrCannotEvaluate) {
		return badRequest("%w", err)
	} else if err != nil {
		return err
	}
	*result = suite.Judge(request.Path, verdict, expectations)
	if !request.Update || !result.NeedsBaseline(recording.Header().Target, run.Source().Info) {
		return nil
	}
	if len(result.Unmet()) > 0 {
		result.NotUpdated = "an expectation does not hold"
	} else if err := updateBaseline(ctx, run, rev.file); err != nil {
		result.NotUpdated = err.Error()
	} else {
		result.Status = suite.Updated
	}
	if result.Status == suite.Passed {
		result.Status = suite.Unchecked // It is of another version, and stays so.
	}
	return nil
}

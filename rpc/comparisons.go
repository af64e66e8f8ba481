package rpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/figure"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/plots"
)

type bisectParams struct {
	playerParams
	// Other is a second player, whose file is compared with this one's.
	Other string `json:"other,omitempty"`
	// Others are still more players.
	Others []string `json:"others,omitempty"`
	// Against is a second build.
	Against *command `json:"against,omitempty"`
	// Expected is a player, such as a log's, whose checksums the run is checked
	// against in place of the recorded ones. It is side a.
	Expected string `json:"expected,omitempty"`
	compare.Options
}

// sides are a player, and what it is compared with.
type sides struct {
	player     *host.Player
	comparison host.Comparison
}

func (p bisectParams) sides(h *host.Host) (s sides, err error) {
	s.player, err = h.Player(p.Player)
	if err != nil {
		return s, err
	}
	s.comparison = host.Comparison{Options: p.Options, Expected: p.Expected != ""}
	ids := p.Others
	if p.Other != "" {
		ids = append([]string{p.Other}, ids...)
	}
	if p.Expected != "" {
		if len(ids) > 0 || p.Against != nil {
			return s, invalidParams("expected cannot be given with other, others or against")
		}
		ids = []string{p.Expected}
	}
	for _, id := range ids {
		other, err := h.Player(id)
		if err != nil {
			return s, err
		}
		s.comparison.Others = append(s.comparison.Others, other)
	}
	s.comparison.Against, err = p.Against.words("against")
	return s, err
}

func bisect(ctx context.Context, s sides, _ bisectParams) (compare.Verdict, error) {
	return s.player.Bisect(ctx, s.comparison)
}

func findOrigin(ctx context.Context, s sides, _ bisectParams) (blame.Result, error) {
	return s.player.Blame(ctx, s.comparison)
}

type diffParams struct {
	bisectParams
	Step int `json:"step" wire:"required"`
	// Draw adds each side's drawing.
	Draw bool `json:"draw,omitempty"`
}

func diff(ctx context.Context, s sides, params diffParams) (compare.Moment, error) {
	return s.player.Diff(ctx, s.comparison, params.Step, params.Draw)
}

type diffTreeParams struct {
	bisectParams
	host.DiffTreeRequest
}

func diffTree(ctx context.Context, s sides, params diffTreeParams) (host.DiffTreeView, error) {
	return s.player.DiffTree(ctx, s.comparison, params.DiffTreeRequest)
}

type diffChecksumsParams struct {
	bisectParams
	Step int `json:"step" wire:"required"`
}

func diffChecksums(ctx context.Context, s sides, params diffChecksumsParams) (compare.StepChecksums, error) {
	return s.player.DiffChecksums(ctx, s.comparison, params.Step)
}

type diffInputsParams struct {
	playerParams
	// Other is the player whose file is side b. The default is the same file.
	Other string `json:"other,omitempty"`
	Step  int    `json:"step" wire:"required"`
}

func diffInputs(_ context.Context, s *server, params diffInputsParams) (compare.PairedInputs, error) {
	a, err := s.host.Player(params.Player)
	if err != nil {
		return compare.PairedInputs{}, err
	}
	b, err := s.host.Player(cmp.Or(params.Other, params.Player))
	if err != nil {
		return compare.PairedInputs{}, err
	}
	return a.DiffInputs(b, params.Step), nil
}

type plotParams struct {
	bisectParams
	figure.PlotRequest
	Format plots.Format `json:"format,omitempty"`
	Theme  plots.Theme  `json:"theme,omitempty"`
	// Width and Height are in pixels. Without a height, the plot takes what it needs.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
	// Grow makes the plot taller than Height if its panels need that.
	Grow bool `json:"grow,omitempty"`
}

type plotResult struct {
	MimeType string `json:"mimeType"`
	// Data is SVG text, or a PNG in base64.
	Data   string       `json:"data"`
	Layout plots.Layout `json:"layout"`
}

func plot(ctx context.Context, s sides, params plotParams) (plotResult, error) {
	var image bytes.Buffer
	options := plots.Options{
		Format: params.Format, Theme: params.Theme, Width: params.Width, Height: params.Height, Grow: params.Grow,
	}
	layout, err := s.player.Plot(ctx, s.comparison, params.PlotRequest, options, &image)
	if params.Format == plots.PNG {
		return plotResult{"image/png", base64.StdEncoding.EncodeToString(image.Bytes()), layout}, err
	}
	return plotResult{"image/svg+xml", image.String(), layout}, err
}

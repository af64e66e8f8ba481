package dap

import "github.com/google/go-dap"

// clientFeatures is go-dap's InitializeRequestArguments, in which an absent
// linesStartAt1 would read as false.
type clientFeatures struct {
	LinesStartAt1             *bool `json:"linesStartAt1"`
	ColumnsStartAt1           *bool `json:"columnsStartAt1"`
	SupportsProgressReporting bool  `json:"supportsProgressReporting"`
}

func firstNumber(startsAt1 *bool) int {
	if startsAt1 != nil && !*startsAt1 {
		return 0
	}
	return 1
}

func (s *session) features() clientFeatures {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client
}

func (s *session) initialize(r *request, client clientFeatures) error {
	s.mu.Lock()
	s.client = client
	s.mu.Unlock()
	s.reply(r, dap.Capabilities{
		SupportsConfigurationDoneRequest: true, SupportsRestartRequest: true, SupportsCancelRequest: true,
		SupportsStepBack: true, SupportsGotoTargetsRequest: true, SupportsLoadedSourcesRequest: true,
		SupportsFunctionBreakpoints: true, SupportsConditionalBreakpoints: true, SupportsDataBreakpoints: true,
		SupportsExceptionInfoRequest: true, SupportsClipboardContext: true,
		ExceptionBreakpointFilters: []dap.ExceptionBreakpointsFilter{{
			Filter: divergenceFilter, Label: "First divergence", Default: true,
			Description: "Stop at the first step that differs from the recording, the other file or the second build",
		}},
	})
	s.emit("initialized", nil)
	return nil
}

package rpc

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/replayd/replayd/internal/host"
)

// An order says when a request runs.
type order int

const (
	// inOrder requests move or read one player, and take effect in the order sent.
	inOrder order = iota
	// atOnce requests leave that queue.
	atOnce
)

// A method is one request of the protocol. The extension's types are generated
// from params and result.
type method struct {
	name           string
	order          order
	params, result reflect.Type
	call           func(context.Context, *server, json.RawMessage) (any, error)
}

const seekMethod = "replay/seek"

var methods = []method{
	serverMethod("replay/open", atOnce, open),
	serverMethod("replay/close", inOrder, closePlayer),
	playerMethod("replay/status", inOrder, immediate((*host.Player).Status)),
	playerMethod("replay/restart", inOrder, withoutParams((*host.Player).Restart)),

	playerMethod("replay/step", inOrder, step),
	playerMethod(seekMethod, inOrder, seek),
	playerMethod("replay/frame", inOrder, frame),
	playerMethod("replay/play", inOrder, immediate((*host.Player).Play)),
	playerMethod("replay/pause", inOrder, immediate((*host.Player).Pause)),
	playerMethod("replay/speed", inOrder, speed),
	playerMethod("replay/loop", inOrder, loop),
	playerMethod("replay/follow", inOrder, follow),

	playerMethod("replay/checksum", inOrder, withoutParams((*host.Player).Checksum)),
	playerMethod("replay/state", inOrder, withoutParams((*host.Player).State)),
	playerMethod("replay/tree", inOrder, tree),
	playerMethod("replay/draw", inOrder, withoutParams((*host.Player).Draw)),

	playerMethod("replay/info", atOnce, immediate((*host.Player).Info)),
	playerMethod("replay/inputs", atOnce, inputs),
	playerMethod("replay/timeline", atOnce, timeline),
	playerMethod("replay/log", atOnce, targetLog),

	serverMethod("replay/bisect", atOnce, bisectForSessions),
	comparisonMethod("replay/blame", findOrigin),
	comparisonMethod("replay/diff", diff),
	comparisonMethod("replay/diffTree", diffTree),
	comparisonMethod("replay/diffChecksums", diffChecksums),
	serverMethod("replay/diffInputs", atOnce, diffInputs),
	comparisonMethod("replay/plot", plot),
	playerMethod("replay/doctor", atOnce, examine),

	playerMethod("replay/find", atOnce, find),
	comparisonMethod("replay/debugPrepare", debugPrepare),
	playerMethod("replay/debugRun", atOnce, debugRun),
	playerMethod("replay/debugEnd", atOnce, debugEnd),

	serverMethod("replay/dapStart", atOnce, dapStart),
	serverMethod("replay/dapSend", inOrder, dapSend),
	serverMethod("replay/dapEnd", inOrder, dapEnd),

	serverMethod("replay/convert", atOnce, convert),
	playerMethod("replay/minimize", atOnce, minimize),
	serverMethod("replay/recordings", atOnce, recordings),
	serverMethod("replay/verify", atOnce, verify),
	serverMethod("replay/config", atOnce, config),
}

// notifications names each event of the engine on the wire.
var notifications = map[reflect.Type]string{
	reflect.TypeFor[host.Moved]():     "replay/didMove",
	reflect.TypeFor[host.Reloading](): "replay/willReload",
	reflect.TypeFor[host.Reloaded]():  "replay/didReload",
	reflect.TypeFor[host.Checked]():   "replay/didCheck",
	reflect.TypeFor[host.Logged]():    "replay/didLog",
	reflect.TypeFor[dapMessage]():     dapNotification,
	reflect.TypeFor[outdatedFiles]():  outdatedNotification,
}

func (s *server) forward(event host.Event) {
	s.notify(notifications[reflect.TypeOf(event)], event)
	s.hub.Hear(event)
}

// A handler answers a request, given the server or the player that it is about.
type handler[On, Params, Result any] = func(context.Context, On, Params) (Result, error)

func serverMethod[P, R any](name string, order order, handle handler[*server, P, R]) method {
	call := func(ctx context.Context, s *server, raw json.RawMessage) (any, error) {
		var params P
		if err := decodeParams(raw, &params); err != nil {
			return nil, err
		}
		if err := checkRequired(raw, reflect.TypeFor[P]()); err != nil {
			return nil, err
		}
		return handle(ctx, s, params)
	}
	return method{name, order, reflect.TypeFor[P](), reflect.TypeFor[R](), call}
}

type playerParams struct {
	Player string `json:"player"`
}

func (p playerParams) player() string { return p.Player }

type namesPlayer interface{ player() string }

func playerMethod[P namesPlayer, R any](name string, order order, handle handler[*host.Player, P, R]) method {
	return serverMethod(name, order, func(ctx context.Context, s *server, params P) (result R, err error) {
		player, err := s.host.Player(params.player())
		if err != nil {
			return result, err
		}
		return handle(ctx, player, params)
	})
}

// withoutParams is the handler for a player's method that takes no arguments.
func withoutParams[R any](call func(*host.Player, context.Context) (R, error)) handler[*host.Player, playerParams, R] {
	return func(ctx context.Context, player *host.Player, _ playerParams) (R, error) { return call(player, ctx) }
}

// immediate is withoutParams for one that neither waits nor fails.
func immediate[R any](call func(*host.Player) R) handler[*host.Player, playerParams, R] {
	return func(_ context.Context, player *host.Player, _ playerParams) (R, error) { return call(player), nil }
}

type namesSides interface {
	sides(*host.Host) (sides, error)
}

// comparisonMethod is for params that embed [bisectParams].
func comparisonMethod[P namesSides, R any](name string, handle handler[sides, P, R]) method {
	return serverMethod(name, atOnce, func(ctx context.Context, s *server, params P) (result R, err error) {
		compared, err := params.sides(s.host)
		if err != nil {
			return result, err
		}
		return handle(ctx, compared, params)
	})
}

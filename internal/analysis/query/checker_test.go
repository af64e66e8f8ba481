package query

import (
	"errors"
	"testing"

	"github.com/replayd/replayd/internal/base/jsontree"
)

func TestAnUnknownFieldGetsASuggestion(t *testing.T) {
	for text, want := range map[string]UnknownFieldError{
		`state.alvie`:                         {"state.alvie", "state.alive", false},
		`state.Alive`:                         {"state.Alive", "state.alive", false},
		`state.maxSpeed > 1`:                  {"state.maxSpeed", `state["max-speed"]`, false},
		`state.bodys[id=17].vx > 0`:           {"state.bodys", "state.bodies", false},
		`state.bodies[id=17].vxx > 0`:         {"state.bodies[id=17].vxx", "state.bodies[id=17].vx", false},
		`state.bodies[id=99].ph > 0`:          {"state.bodies[id=99].ph", "state.bodies[id=99].hp", false},
		`step > 600 && state.alvie`:           {"state.alvie", "state.alive", false},
		`state.alive || state.winner == 1`:    {"state.winner", "", false},
		`any(state.bodies, .xv > 0)`:          {".xv", ".vx", false},
		`any(inputs, .jmup)`:                  {".jmup", ".jump", false},
		`state.bodies.length > 3`:             {"state.bodies.length", "len(state.bodies)", true},
		`state.bodies.Count > 3`:              {"state.bodies.Count", "len(state.bodies)", true},
		`inputs.length > 0`:                   {".length", "len(...)", true},
		`filter(state.bodies, true).size > 0`: {".size", "len(...)", true},
		`state.odd.x > 0`:                     {"state.odd.x", "", true},
	} {
		err := compile(t, text).ConditionChecker().Check(testEnv(t))
		if got, ok := errors.AsType[*UnknownFieldError](err); !ok || *got != want {
			t.Errorf("%s: got %#v, want %+v", text, err, want)
		}
	}
}

func TestWhatOtherStepsMayHaveIsNoMistake(t *testing.T) {
	for _, text := range []string{
		`state.bodies[id=99].hp > 0`, `state.bodies[7].vx > 0`, `inputs[3].jump`, `state.none.x > 0`,
		`(state.gone ?? 0) > 1`, `state.gone?.x == 1`, `any(reverse(state.bodies), .hp == 0)`, `step == 0 && state.odd`,
	} {
		if err := compile(t, text).ConditionChecker().Check(testEnv(t)); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAFieldThatWasSeenIsNotDoubtedAgain(t *testing.T) {
	later, err := jsontree.Parse([]byte(`{"winner":1}`))
	if err != nil {
		t.Fatal(err)
	}
	checker := compile(t, `state.winner`).ValueChecker()
	for i, env := range []Env{testEnv(t), {State: later}, testEnv(t)} {
		if err := checker.Check(env); (err != nil) != (i == 0) {
			t.Errorf("check %d: %v", i, err)
		}
	}
}

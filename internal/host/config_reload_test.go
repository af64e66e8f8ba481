package host

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// waysToSave each call halfway at the moment when the file is neither the old one nor the new.
var waysToSave = map[string]func(w *workspace, text string, halfway func()){
	"truncated and written": func(w *workspace, text string, halfway func()) {
		w.write("replayd.json", "")
		halfway()
		w.write("replayd.json", text)
	},
	"written in two parts": func(w *workspace, text string, halfway func()) {
		file, err := os.Create(w.path("replayd.json"))
		w.must(err)
		_, err = file.WriteString(text[:len(text)/2])
		w.must(err)
		halfway()
		_, err = file.WriteString(text[len(text)/2:])
		w.must(err)
		w.must(file.Close())
	},
	"moved aside and made again": func(w *workspace, text string, halfway func()) {
		w.must(os.Rename(w.path("replayd.json"), w.path(".backup")))
		halfway()
		w.write("replayd.json", text)
	},
	"renamed over": func(w *workspace, text string, halfway func()) {
		w.write(".new", text)
		w.must(os.Rename(w.path(".new"), w.path("replayd.json")))
	},
}

// counterConfig is a replayd.json whose target diverges at a step.
func (w *workspace) counterConfig(drift int, build []string, flags ...string) string {
	target := map[string]any{
		"name": "counter", "command": programs.CounterCommand(append(flags, "--drift", strconv.Itoa(drift))...),
	}
	if build != nil {
		target["build"] = build
	}
	text, err := json.Marshal(map[string]any{"targets": []any{target}})
	w.must(err)
	return string(text)
}

func (w *workspace) openCounter(poll bool) *Player {
	w.write("replayd.json", w.counterConfig(10, nil))
	if programs.Counter([]string{"--record", w.path("a.jsonl")}) != 0 {
		w.Fatal("recording failed")
	}
	return w.open("a.jsonl", OpenRequest{Watch: true, Poll: poll})
}

// settlesOn waits for the verdict of the last save, and wants no trace of those before it.
func (w *workspace) settlesOn(player *Player, drift int) {
	w.Helper()
	await(w, func(e Checked) bool { return e.Verdict != nil && e.Verdict.Step != nil && *e.Verdict.Step == drift })
	if s := player.Status(); s.Reloading || s.Stale != nil || s.NoTarget != nil || s.FileProblem != nil {
		w.Errorf("got %+v", s)
	}
}

func TestASaveOfReplaydJSONHoldsInEveryPhaseOfAReload(t *testing.T) {
	for way, save := range waysToSave {
		for mode, poll := range map[string]bool{"events": false, "polling": true} {
			t.Run(way+"/"+mode, func(t *testing.T) {
				w := newWorkspace(t)
				player := w.openCounter(poll)
				saveNow := func(text string) { save(w, text, func() {}) }
				// The save lands while a process of the earlier reload stands at its gate.
				saveAtGate := func(gate string, drift int) {
					programs.Eventually(t, "the gate is reached", func() bool {
						_, err := os.Stat(gate + ".waiting")
						return err == nil
					})
					saveNow(w.counterConfig(drift, nil))
					w.must(os.WriteFile(gate, nil, 0o666))
					w.settlesOn(player, drift)
				}

				// A whole reload falls within the save.
				save(w, w.counterConfig(20, nil), func() {
					await(w, func(e Reloaded) bool { return e.Stale != nil || e.NoTarget != nil })
				})
				w.settlesOn(player, 20)

				// The target is being started.
				saveNow(w.counterConfig(21, nil))
				await[Reloading](w, nil)
				saveNow(w.counterConfig(30, nil))
				w.settlesOn(player, 30)

				// It is being built.
				gate := w.path(".build")
				saveNow(w.counterConfig(31, programs.CounterCommand("--record=.out", "--stall=5", "--gate", gate)))
				saveAtGate(gate, 40)

				// It is being checked.
				gate = w.path(".check")
				saveNow(w.counterConfig(41, nil, "--stall=5", "--gate", gate))
				saveAtGate(gate, 50)
			})
		}
	}
}

func TestSavesOfReplaydJSONHoldAmongRequests(t *testing.T) {
	for way, save := range waysToSave {
		t.Run(way, func(t *testing.T) {
			w := newWorkspace(t)
			player := w.openCounter(false)
			// A request reads the file too, at any moment of a save.
			request := func() { _, _ = player.Bisect(t.Context(), Comparison{}) }
			done := make(chan struct{})
			go func() {
				defer close(done)
				for range 20 {
					request()
				}
			}()
			for i := range 20 {
				save(w, w.counterConfig(11+i%2, nil, "--say", fmt.Sprint(i%3)), request)
			}
			save(w, w.counterConfig(90, nil), request)
			<-done
			w.settlesOn(player, 90)
		})
	}
}

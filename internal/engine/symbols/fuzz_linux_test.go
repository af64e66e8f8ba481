package symbols

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
)

// FuzzModule checks that any file is refused, or answers all that is asked about the start of its code.
func FuzzModule(f *testing.F) {
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		f.Add(smallProgram(f, version))
	}
	path := filepath.Join(f.TempDir(), "game")
	f.Fuzz(func(t *testing.T, file []byte) { openAndAsk(t, path, file) })
}

func openAndAsk(t *testing.T, path string, file []byte) {
	check(t, os.WriteFile(path, file, 0o666))
	module, err := Open(path)
	if err != nil {
		return
	}
	module.Sources()
	for offset := range uint64(min(len(module.code.bytes), 64)) {
		askAbout(t, module, module.code.address+offset)
	}
}

func askAbout(t *testing.T, module *Module, address uint64) {
	function := module.FunctionAt(address)
	if function == nil {
		return
	}
	if frames := function.Frames(address); frames[len(frames)-1].Function != function.Name() {
		t.Fatalf("%x is in %s, but has the frames %+v", address, function.Name(), frames)
	}
	if start, end := function.StraightCode(address); address < start || address > end {
		t.Fatalf("the straight code around %x is from %x to %x", address, start, end)
	}
	function.Calls(address)
	for _, row := range function.Rows() {
		module.Operations(row)
	}
}

// smallProgram has no library, so that most changes to its bytes fall on the debug information.
func smallProgram(t testing.TB, debugFlag string) []byte {
	if _, err := exec.LookPath("g++"); err != nil {
		simtest.Missing(t, "g++")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "game.cpp"), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	compiler := exec.Command("g++", debugFlag, "-O1", "-nostdlib", "-static", "-fno-stack-protector",
		"-Wl,-n,-e,main", "-o", "game", "game.cpp")
	compiler.Dir = dir
	if output, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program, err := os.ReadFile(filepath.Join(dir, "game"))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestNoChangedByteMakesTheReaderHang(t *testing.T) {
	program, path := smallProgram(t, "-gdwarf-4"), filepath.Join(t.TempDir(), "game")
	for i, old := range program {
		program[i] = 0xff
		openAndAsk(t, path, program)
		program[i] = old
	}
}

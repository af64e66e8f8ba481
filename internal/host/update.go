package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/rewrite"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/internal/suite"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
)

// updateBaseline replaces a file with its new baseline, or leaves it as it is.
func updateBaseline(ctx context.Context, run *runs.Run, file *format.File) error {
	if err := checkReplaceable(file); err != nil {
		return err
	}
	// Keyframes wait on disk, since those of an hour can fill the memory.
	waiting, err := os.CreateTemp(filepath.Dir(file.Path), ".replayd-*.tmp")
	if err != nil {
		return inOutput(file.Path, err)
	}
	defer func() { _, _ = waiting.Close(), os.Remove(waiting.Name()) }()
	baseline, err := suite.Baseline(ctx, run, file.Recording, keepIn(waiting))
	if err != nil {
		return err
	}
	if err := checkNothingLost(file, baseline); err != nil {
		return err
	}
	if _, change, err := file.Reload(); err != nil || change != format.Unchanged || run.Source().Outdated() {
		return cmp.Or(err, ErrModified)
	}
	return format.WriteFile(file.Path, file.Format, baseline)
}

// checkReplaceable refuses a file that holds more than what was read from it.
func checkReplaceable(file *format.File) error {
	const remedy = "; replayd record writes a new file"
	info, err := os.Stat(file.Path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file" + remedy)
	case file.Format == rewrite.LinkFormat:
		return errors.New("it is a link, and the text around that would be lost" + remedy)
	case !file.Recording.Ended():
		return errors.New("it has no end, so it may be damaged or still growing" + remedy)
	case isCompressed(file.Path):
		return errors.New("it is compressed; unpack it first")
	}
	return nil
}

func isCompressed(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var start [2]byte
	_, _ = file.Read(start[:]) // A short file has no signature.
	return start == [2]byte{0x1f, 0x8b}
}

// checkNothingLost allows what the old file could not hold either, such as a seed that was assumed.
func checkNothingLost(file *format.File, baseline *replay.Recording) error {
	losses, err := format.Losses(file.Format, baseline)
	known, _ := format.Losses(file.Format, file.Recording)
	if losses = slices.DeleteFunc(losses, func(loss string) bool { return slices.Contains(known, loss) }); len(losses) > 0 {
		return fmt.Errorf("the format %s cannot hold: %s", file.Format, strings.Join(losses, "; "))
	}
	return err
}

func keepIn(file *os.File) suite.Keep {
	var end int64
	return func(data []byte) (func() ([]byte, error), error) {
		offset, size := end, len(data)
		end += int64(size)
		_, err := file.WriteAt(data, offset)
		return func() ([]byte, error) {
			data := make([]byte, size)
			_, err := file.ReadAt(data, offset)
			return data, err
		}, err
	}
}

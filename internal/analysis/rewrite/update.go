package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/outfile"
	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
)

const notUpdatable note.Code = "notUpdatable"

// UpdateBaseline replaces a file with what the run's target does now, or leaves it as it is.
func UpdateBaseline(ctx context.Context, run *runs.Run, file *format.File) error {
	if err := checkReplaceable(file); err != nil {
		return err
	}
	spool, err := newSpool(file.Path)
	if err != nil {
		return err
	}
	defer spool.Discard()
	baseline, err := newBaseline(ctx, run, file.Recording, spool)
	if err != nil {
		return err
	}
	if err := checkNothingLost(file, baseline); err != nil {
		return err
	}
	_, change, err := file.Reload()
	if err != nil || change != format.Unchanged || run.Source().KnownChange() != nil {
		return cmp.Or(err, errors.New("the file or its target changed during the update; run this again"))
	}
	return format.WriteFile(file.Path, file.Format, baseline)
}

// checkReplaceable refuses a file that holds more than what was read from it.
func checkReplaceable(file *format.File) error {
	recordInstead := func(why string) error {
		remedy := note.Remedy{Action: note.Record, Advice: "; {action} writes a new file"}
		return note.Wrap(notUpdatable, errors.New(why), remedy)
	}
	info, err := os.Stat(file.Path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return recordInstead("it is not a regular file")
	case file.Format == LinkFormat:
		return recordInstead("it is a link, and the text around that would be lost")
	case !file.Recording.Ended():
		return recordInstead("it has no end, so it may be damaged or still growing")
	case textfile.IsGzip(outfile.Head(file.Path)):
		return errors.New("it is compressed; unpack it first")
	}
	return nil
}

// checkNothingLost allows what the old file could not hold either, such as a seed that was assumed.
func checkNothingLost(file *format.File, baseline *replay.Recording) error {
	losses, err := format.Losses(file.Format, baseline)
	known, _ := format.Losses(file.Format, file.Recording)
	losses = slices.DeleteFunc(losses, func(loss string) bool { return slices.Contains(known, loss) })
	if len(losses) > 0 {
		return fmt.Errorf("the format %s cannot hold: %s", file.Format, strings.Join(losses, "; "))
	}
	return err
}

package checksumlog_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/replayd/replayd/replay/format/checksumlog"
)

func ExampleRead() {
	text := strings.NewReader("loading level 2\n600 -> 00ab12cd\n601 -> 7f3e0a91\n")
	checksums, _, err := checksumlog.Read(text, checksumlog.Options{Pattern: `^(?P<step>\d+) -> (?P<checksum>\w+)`})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(checksums.At(601))
	// Output: 000000007f3e0a91 true
}

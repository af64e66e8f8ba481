package simtest

import "regexp"

// A Link leads from a Markdown page to a file, to a heading, or to a heading in a file.
type Link struct{ Path, Anchor string }

var (
	markdownLink = regexp.MustCompile(`\]\(([^)\s:]*?)(?:#([^)\s]+))?\)`)
	markdownCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
)

// Links returns those of a page, apart from web addresses.
func Links(page string) (links []Link) {
	for _, match := range markdownLink.FindAllStringSubmatch(markdownCode.ReplaceAllString(page, ""), -1) {
		links = append(links, Link{match[1], match[2]})
	}
	return links
}

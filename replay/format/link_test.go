package format_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/replayd/replayd/replay/format"
)

func wrap(text string, width int, lineBreak string) string {
	var wrapped strings.Builder
	for ; len(text) > width; text = text[width:] {
		wrapped.WriteString(text[:width] + lineBreak)
	}
	return wrapped.String() + text
}

func TestALinkIsFoundWhereverItWasPasted(t *testing.T) {
	want := open(t, saved(t, sample(t, textSample))).Recording
	line := string(load(t, write(t, "link", want)))
	if !regexp.MustCompile(`^replayd1-\d+-[0-9A-Za-z]+\n$`).MatchString(line) {
		t.Fatalf("the link is %q", line)
	}
	link := strings.TrimSpace(line)
	for name, text := range map[string]string{
		"among words":     "It desyncs with replayd 1-2 times a day, see " + link + " and tell me why",
		"wrapped":         wrap(link, 72, "\r\n"),
		"wrapped tightly": wrap(link, 5, "\n    "),
		"quoted in mail":  wrap(link, 70, "\n> > "),
		"in a shell":      wrap(link, 70, "\\\n"),
		"with soft marks": wrap(link, 40, "\u200b\u00ad\u00a0"),
		"in a URL":        "vscode://replayd.replayd/open?link=" + url.QueryEscape(wrap(link, 64, "\r\n")) + "&step=3",
		"in Markdown":     "[" + link[:30] + "…](https://example.com/#" + link + ")\n```\n" + link + "\n```",
		"in UTF-16":       toUTF16(line),
		"in a long log":   strings.Repeat("some line\n", 10000) + line,
	} {
		file, err := format.Read(name, strings.NewReader(text))
		if err != nil {
			t.Error(err)
			continue
		}
		wantSame(t, file.Recording, want)
	}
}

func TestACutOrMangledLinkIsReported(t *testing.T) {
	link := strings.TrimSpace(sample(t, linkSample))
	try := func(text, want string) {
		t.Helper()
		_, err := format.Read("pasted", strings.NewReader(text))
		wantMessage(t, err, "pasted: "+want)
	}
	for i := len("replayd1-"); i < len(link); i++ {
		try(link[:i], "the link is cut off")
	}
	for i := strings.LastIndexByte(link, '-') + 1; i < len(link); i++ {
		try(link[:i]+link[i+1:], "the link is cut off")
		try(link[:i]+link[i+1:]+" and more words", "the link does not match its checksum")
		try(link[:i]+map[bool]string{true: "y", false: "z"}[link[i] == 'z']+link[i+1:], "the link does not match its checksum")
	}
	try(strings.ToLower(link), "the link does not match its checksum")
	try(strings.Replace(link, "replayd1", "replayd2", 1), "the link has version 2, and this replayd reads version 1; upgrade replayd")
	try("replayd1-9999999999-abc", "the link is cut off")
	other := load(t, write(t, "link", open(t, saved(t, start)).Recording))
	try(link+"\n"+string(other), "the text has links to more than one recording")
}

func FuzzLink(f *testing.F) {
	link := sample(f, linkSample)
	for _, seed := range []string{link, wrap(link, 7, "\n> "), link[:40], "replayd1-0-", "replayd1-8-00000000000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := format.Read("pasted", strings.NewReader(text))
		if err != nil {
			wantFormatError(t, err)
		} else if file.Format == "link" {
			wantSame(t, open(t, write(t, "replay", file.Recording)).Recording, file.Recording)
		}
	})
}

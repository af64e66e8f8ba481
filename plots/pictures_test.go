package plots

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/vg"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func render(t tester, figure Figure, options Options) ([]byte, Layout) {
	t.Helper()
	var out bytes.Buffer
	layout, err := Render(&out, figure, options)
	if err != nil {
		t.Fatalf("Render: %v", err)
	}
	return out.Bytes(), layout
}

func decode(t tester, data []byte) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("not a PNG: %v", err)
	}
	return picture
}

// centre is where a viewer puts a step, by the documented formula.
func centre(l Layout, step int) float64 {
	return l.Left + (float64(step-l.From)+0.5)/float64(l.To-l.From+1)*(l.Right-l.Left)
}

func is(picture image.Image, x, y int, want color.NRGBA) bool {
	return color.NRGBAModel.Convert(picture.At(x, y)) == want
}

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

func parse(t tester, data []byte) element {
	t.Helper()
	var root element
	if err := xml.Unmarshal(data, &root); err != nil {
		t.Fatalf("not XML: %v", err)
	}
	for _, e := range root.all() {
		if !slices.Contains([]string{"svg", "g", "path", "text"}, e.XMLName.Local) || e.attribute("style") != "" {
			t.Errorf("unexpected element %s %v", e.XMLName.Local, e.Attributes)
		}
		if d := e.attribute("d") + e.attribute("y"); strings.Contains(d, "NaN") || strings.Contains(d, "Inf") {
			t.Errorf("a position is not finite: %s", d)
		}
	}
	return root
}

func (e element) attribute(name string) string {
	for _, a := range e.Attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e element) all() []element {
	all := []element{e}
	for _, child := range e.Children {
		all = append(all, child.all()...)
	}
	return all
}

func (e element) texts() []string {
	var texts []string
	for _, e := range e.all() {
		if e.XMLName.Local == "text" {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

// checkText fails if a text leaves the picture or runs into another.
func checkText(t tester, root element, layout Layout) {
	t.Helper()
	boxes := map[image.Rectangle]string{}
	for _, e := range root.all() {
		if e.XMLName.Local != "text" {
			continue
		}
		number := func(name string) float64 {
			v, err := strconv.ParseFloat(strings.TrimSuffix(e.attribute(name), "px"), 64)
			if err != nil {
				t.Fatalf("%s of %q: %v", name, e.Text, err)
			}
			return v
		}
		weight := xfont.WeightNormal
		if e.attribute("font-weight") == "bold" {
			weight = xfont.WeightBold
		}
		x, y, size := number("x"), float64(layout.Height)+number("y"), number("font-size")
		width := float64(sans(vg.Length(size), weight).width(e.Text))
		box := image.Rect(int(x), int(y-size*0.7), int(x+width), int(y+size*0.2))
		if !box.In(image.Rect(0, 0, layout.Width, layout.Height)) {
			t.Errorf("%q at %v leaves the picture", e.Text, box)
		}
		for other, text := range boxes {
			if box.Overlaps(other) {
				t.Errorf("%q at %v runs into %q at %v", e.Text, box, text, other)
			}
		}
		boxes[box] = e.Text
	}
}

// skipUnderRace is for tests that draw many pixels on one goroutine: the race
// detector has nothing to find in them, and makes them fifteen times slower.
func skipUnderRace(t *testing.T) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("runs without the race detector")
	}
}

package plots

import "image/color"

// A palette is a theme's colours. Sides a and b are the editor's blue and orange, which stay apart
// for colour-blind readers. Height, width or dashes repeat whatever the hues say.
type palette struct {
	paper, ink, muted, rule, grid color.NRGBA
	matches, differs, unpaired    color.NRGBA
	sides                         [4]color.NRGBA
}

var palettes = map[Theme]palette{
	Light: {
		paper: rgb(0xffffff), ink: rgb(0x1f2328), muted: rgb(0x5c6570), rule: rgb(0xb4bbc3), grid: rgb(0xebedf0),
		matches: rgb(0x45b3a0), differs: rgb(0xb01e68), unpaired: rgb(0x98a0aa),
		sides: [4]color.NRGBA{rgb(0x005cb8), rgb(0xa84300), rgb(0x55247a), rgb(0x1f2328)},
	},
	Dark: {
		paper: rgb(0x1f1f1f), ink: rgb(0xe2e2e2), muted: rgb(0xa0a4a8), rule: rgb(0x5a5d61), grid: rgb(0x2f3032),
		matches: rgb(0x2a8a7c), differs: rgb(0xec6f9b), unpaired: rgb(0x7c8188),
		sides: [4]color.NRGBA{rgb(0x4daafc), rgb(0xff9d45), rgb(0xf0d4ff), rgb(0xa0a4a8)},
	},
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(opacity * 0xff)
	return c
}

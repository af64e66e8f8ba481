package plots

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// letter is empty for any side but a and b.
func (s Side) letter() string {
	switch s {
	case SideA:
		return "A"
	case SideB:
		return "B"
	default:
		return ""
	}
}

// drawLetter draws the letter of side a or b in its colour, ending at x.
func (p *page) drawLetter(c draw.Canvas, side Side, x, y vg.Length) {
	p.bold.draw(c, p.sides[side-SideA], x-p.bold.width(side.letter()), y, side.letter())
}

// pens has one for each series.
func (p *page) pens(series []Series) []pen {
	pens := make([]pen, len(series))
	others := 0
	for i, each := range series {
		switch each.Side {
		case SideA, SideB:
			pens[i] = p.sidePen(int(each.Side - SideA))
		case SideOther:
			pens[i] = p.sidePen(2 + others)
			others++
		default:
			pens[i] = p.sidePen(i)
		}
	}
	return pens
}

// sidePen gives the first side a broad line and the others fine, broken ones
// over it, so that all show where they coincide.
func (p *page) sidePen(side int) pen {
	if side == 0 {
		return pen{colour: p.sides[0], width: 3.5, radius: 4.5, marker: (*shape).dot}
	}
	dashes := [][]vg.Length{{5, 4}, {1.5, 3}, {9, 3, 1.5, 3}, {2, 7}}
	colour := p.sides[1]
	if side > 1 {
		colour = p.sides[2+side%2]
	}
	return pen{
		colour: colour, width: 1.5, dashes: dashes[(side-1)%len(dashes)],
		radius: 3, marker: (*shape).diamond, rim: p.paper,
	}
}

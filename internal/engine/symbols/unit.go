package symbols

import (
	"cmp"
	"debug/dwarf"
	"path/filepath"
	"slices"
	"sort"
)

// A unit is what one run of the compiler made. It is read when it is first needed. Of
// debug information that is damaged it has what came before the damage.
type unit struct {
	module *Module
	entry  *dwarf.Entry
	ranges ranges

	isLoaded  bool
	functions []*Function
	scopes    map[dwarf.Offset]*scope
	files     []string
	// rows are in the order of their addresses.
	rows []Row
}

// A scope is a namespace, a class or a function.
type scope struct {
	name   string
	parent *scope
	// origin is the entry that has the name, for a definition or a copy of a function.
	origin dwarf.Offset
}

// A Row is a stretch of machine code that comes from one line.
type Row struct {
	Start, End uint64
	File       string
	Line       int
}

func (u *unit) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(text(u.entry, dwarf.AttrCompDir), path)
	}
	return filepath.Clean(path)
}

func (u *unit) load() {
	if u.isLoaded {
		return
	}
	u.isLoaded = true
	u.scopes = map[dwarf.Offset]*scope{}
	u.readRows()
	reader := u.module.debug.Reader()
	reader.Seek(u.entry.Offset)
	if entry, _ := reader.Next(); entry != nil && entry.Children {
		u.readChildren(reader, nil, nil)
	}
}

func (u *unit) readRows() {
	reader, _ := u.module.debug.LineReader(u.entry)
	if reader == nil {
		return
	}
	paths := map[*dwarf.LineFile]string{nil: ""}
	pathOf := func(file *dwarf.LineFile) string {
		if _, known := paths[file]; !known {
			paths[file] = u.absolute(file.Name)
		}
		return paths[file]
	}
	isDropped := false
	var next dwarf.LineEntry
	for last := (dwarf.LineEntry{EndSequence: true}); reader.Next(&next) == nil; last = next {
		if last.EndSequence {
			isDropped = next.Address == 0
		} else if length := next.Address - last.Address; 0 < length && length <= u.module.size &&
			last.Line > 0 && !isDropped {
			u.rows = append(u.rows, Row{last.Address, next.Address, pathOf(last.File), last.Line})
		}
	}
	slices.SortFunc(u.rows, func(x, y Row) int { return cmp.Compare(x.Start, y.Start) })
	for _, file := range reader.Files() {
		u.files = append(u.files, pathOf(file))
	}
}

// readChildren reads the entries inside one. The body is the innermost with code that they are in, or nil.
func (u *unit) readChildren(reader *dwarf.Reader, parent *scope, outer *body) {
	for {
		entry, _ := reader.Next()
		if entry == nil || entry.Tag == 0 {
			return
		}
		own, inner := parent, outer
		switch entry.Tag {
		case dwarf.TagNamespace, dwarf.TagClassType, dwarf.TagStructType, dwarf.TagUnionType:
			own = u.addScope(entry, parent)
		case dwarf.TagSubprogram:
			own = u.addScope(entry, parent)
			f := &Function{body: *u.newBody(entry, own), unit: u}
			if inner = &f.body; len(f.ranges) > 0 {
				u.functions = append(u.functions, f)
			}
		case dwarf.TagInlinedSubroutine:
			if inner = u.newBody(entry, &scope{origin: originOf(entry)}); outer != nil {
				outer.inlined = append(outer.inlined, inner)
			}
		}
		if entry.Children {
			u.readChildren(reader, own, inner)
		}
	}
}

func originOf(entry *dwarf.Entry) dwarf.Offset {
	origin, _ := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
	return origin
}

func (u *unit) addScope(entry *dwarf.Entry, parent *scope) *scope {
	u.scopes[entry.Offset] = &scope{text(entry, dwarf.AttrName), parent, originOf(entry)}
	return u.scopes[entry.Offset]
}

func (u *unit) newBody(entry *dwarf.Entry, own *scope) *body {
	ranges, _ := u.module.debug.Ranges(entry)
	ranges = slices.DeleteFunc(ranges, func(r [2]uint64) bool { return r[1] < r[0] || r[1]-r[0] > u.module.size })
	b := &body{scope: own, ranges: ranges, callLine: number(entry, dwarf.AttrCallLine)}
	if file := number(entry, dwarf.AttrCallFile); file >= 0 && file < len(u.files) {
		b.callFile = u.files[file]
	}
	return b
}

// nameOf gives a name as C++ writes it, such as "physics::Body::move".
func (m *Module) nameOf(s *scope) (name string) {
	// Damaged entries may lead in a circle.
	const mostLinks = 100
	for links := 0; s != nil && links < mostLinks; links++ {
		if origin := m.scopeAt(s.origin); origin != nil {
			s = origin
			continue
		}
		if s.name != "" && name != "" {
			name = "::" + name
		}
		name, s = s.name+name, s.parent
	}
	return name
}

// scopeAt may look in another unit, as after optimization at link time.
func (m *Module) scopeAt(offset dwarf.Offset) *scope {
	after := sort.Search(len(m.units), func(i int) bool { return m.units[i].entry.Offset > offset })
	if after == 0 {
		return nil
	}
	m.units[after-1].load()
	return m.units[after-1].scopes[offset]
}

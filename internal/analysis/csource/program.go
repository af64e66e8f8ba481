package csource

import "slices"

// A Program is some files, with their statements listed by the names in them.
type Program struct {
	users     map[name][]*Statement
	functions map[string][]*function
	// generators has the names of a library's random generators, which every use of them changes.
	generators map[string]bool
}

// NewProgram lists the statements in the order of the files.
func NewProgram(files []*File) *Program {
	p := &Program{
		users: map[name][]*Statement{}, functions: map[string][]*function{}, generators: libraryDraws(),
	}
	for _, file := range files {
		for _, s := range file.Statements {
			for _, generator := range s.definedGenerators() {
				p.generators[generator] = true
			}
			if s.isHead() {
				p.functions[s.function.name] = append(p.functions[s.function.name], s.function)
				continue
			}
			for i, t := range s.tokens {
				if users := p.users[s.nameAt(i)]; isName(t.text) && (len(users) == 0 || users[len(users)-1] != s) {
					p.users[s.nameAt(i)] = append(users, s)
				}
			}
		}
	}
	return p
}

func (s *Statement) isHead() bool { return s.function != nil && s.function.statements[0] == s }

// Users returns the statements in functions that use what one defines, also by way of other definitions.
// Of an enum it takes the constants from a line on, since a change leaves those before it alone.
func (p *Program) Users(definition *Statement, line int) (users []*Statement) {
	search(definition, func(s *Statement) (next []*Statement) {
		if s != definition && s.function != nil {
			users = append(users, s)
			return nil
		}
		// Another copy of the same header is no user.
		if s != definition && slices.Equal(s.Defines(), definition.Defines()) {
			return nil
		}
		for _, defined := range s.Defines() {
			if s != definition || s.find("enum") < 0 || s.tokens[s.find(defined)].line >= line {
				next = append(next, p.users[name{s.function, defined}]...)
			}
		}
		return next
	})
	return users
}

// Reaches reports whether what a statement does could make a difference to one that is a goal.
func (p *Program) Reaches(from *Statement, isGoal func(*Statement) bool) (found bool) {
	followed := map[name]bool{}
	search(from, func(s *Statement) (next []*Statement) {
		if found = found || isGoal(s); found {
			return nil
		}
		for _, changed := range p.changedNames(s) {
			if !followed[changed] {
				followed[changed] = true
				next = append(next, p.users[changed]...)
			}
		}
		return slices.Concat(next, s.governed(), p.called(s))
	})
	return found
}

// Feeds reports whether a statement is a goal, or changes a name that a goal has.
func (p *Program) Feeds(s *Statement, isGoal func(*Statement) bool) bool {
	return isGoal(s) || slices.ContainsFunc(p.changedNames(s), func(changed name) bool {
		return slices.ContainsFunc(p.users[changed], isGoal)
	})
}

// search visits each statement once that can be reached from the first.
func search(first *Statement, visit func(*Statement) (next []*Statement)) {
	seen := map[*Statement]bool{first: true}
	for queue := []*Statement{first}; len(queue) > 0; queue = queue[1:] {
		for _, next := range visit(queue[0]) {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
}

// changedNames has a function's own name if its callers are affected, by a result or through a pointer.
func (p *Program) changedNames(s *Statement) (names []name) {
	affectsCallers := s.word(0) == "return"
	for _, index := range s.written() {
		names = append(names, s.nameAt(index))
		isIndirect := s.word(index-1) == "*" && index == 1 || s.word(index+1) == "["
		affectsCallers = affectsCallers || isIndirect && s.nameAt(index).owner != nil
	}
	for _, defined := range s.Defines() {
		names = append(names, name{s.function, defined})
	}
	for _, seeded := range s.Seeds() {
		names = append(names, name{nil, seeded})
	}
	for i, t := range s.tokens {
		if p.generators[t.text] {
			names = append(names, s.nameAt(i))
		}
	}
	if callee, changed := s.changedByCall(); changed >= 0 && p.functions[callee] == nil {
		names = append(names, s.nameAt(changed))
	}
	if affectsCallers && s.function != nil {
		names = append(names, name{nil, s.function.name})
	}
	return names
}

// governed returns the statements of which it decides whether they run.
func (s *Statement) governed() []*Statement {
	if s.function != nil && (s.isHead() || jumps[s.word(0)] && len(s.tokens) <= 3 && s.word(1) == ";") {
		return s.function.statements
	}
	rest := s.File.Statements[s.index+1:]
	if !s.IsCondition() || len(rest) == 0 {
		return nil
	}
	count := 1
	for count < len(rest) && rest[count].depth > s.depth {
		count++
	}
	if count < len(rest) && rest[count].word(0) == "else" {
		count++
	}
	return rest[:count]
}

func (p *Program) called(s *Statement) (statements []*Statement) {
	for i, t := range s.tokens {
		if !s.isCall(i) {
			continue
		}
		for _, callee := range p.functions[t.text] {
			statements = append(statements, callee.statements[0])
		}
	}
	return statements
}

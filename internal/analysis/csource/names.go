package csource

import (
	"maps"
	"slices"
)

var (
	assignments     = wordSet("= += -= *= /= %= &= |= ^= <<= >>= ++ --")
	afterDeclared   = wordSet("= ; , ) [ {")
	typeDecorations = wordSet("* & const")

	// outsideNames give something else in each run: a clock, the system's randomness, an id or an address.
	outsideNames = wordSet(`time clock clock_gettime gettimeofday timespec_get ftime times getrusage
		mach_absolute_time GetTickCount GetTickCount64 QueryPerformanceCounter timeGetTime GetSystemTimeAsFileTime
		SDL_GetTicks SDL_GetTicks64 SDL_GetTicksNS SDL_GetPerformanceCounter glfwGetTime GetTime GetFrameTime
		__rdtsc __builtin_ia32_rdtsc getrandom getentropy arc4random arc4random_uniform rand_s
		getpid _getpid gettid GetCurrentProcessId GetCurrentThreadId pthread_self`)
	outsideTypes = wordSet("system_clock steady_clock high_resolution_clock random_device uintptr_t intptr_t")

	// seeders have the generator of the C library that each one seeds.
	seeders = map[string][]string{
		"srand": {"rand"}, "srandom": {"random"}, "srand48": {"drand48", "lrand48", "mrand48"},
	}
	// engineDraws are the generators of game libraries.
	engineDraws    = wordSet("GetRandomValue SDL_rand SDL_randf")
	generatorTypes = wordSet(`mt19937 mt19937_64 minstd_rand minstd_rand0 default_random_engine
		ranlux24 ranlux48 knuth_b`)

	// firstArgumentWriters are the functions of the standard libraries that change what their first argument points to.
	firstArgumentWriters = wordSet(`memset memcpy memmove strcpy strncpy qsort
		sort stable_sort shuffle reverse rotate fill swap`)
)

// libraryDraws returns the functions that draw from a library's generator.
func libraryDraws() map[string]bool {
	draws := maps.Clone(engineDraws)
	for _, seeded := range seeders {
		for _, draw := range seeded {
			draws[draw] = true
		}
	}
	return draws
}

func (s *Statement) isMember(index int) bool {
	return s.word(index-1) == "." || s.word(index-1) == "->"
}

func (s *Statement) isCall(index int) bool { return isName(s.word(index)) && s.word(index+1) == "(" }

// Calls reports whether it calls a function that is no member.
func (s *Statement) Calls(name string) bool {
	index := s.find(name)
	return index >= 0 && s.isCall(index) && !s.isMember(index)
}

// OutsideSource returns the name by which it reads something that differs from run to run, or "".
func (s *Statement) OutsideSource() string {
	for i, t := range s.tokens {
		if outsideTypes[t.text] || outsideNames[t.text] && s.isCall(i) && !s.isMember(i) {
			return t.text
		}
	}
	return ""
}

// Seeds returns the functions of the C library whose generator it seeds.
func (s *Statement) Seeds() (functions []string) {
	for _, t := range s.tokens {
		functions = append(functions, seeders[t.text]...)
	}
	return functions
}

// definedGenerators returns the names that it declares with the type of one of C++'s random generators.
func (s *Statement) definedGenerators() (names []string) {
	for i, t := range s.tokens {
		if !generatorTypes[t.text] {
			continue
		}
		declared := i + 1
		for typeDecorations[s.word(declared)] {
			declared++
		}
		if isName(s.word(declared)) {
			names = append(names, s.word(declared))
		}
	}
	return names
}

// changedByCall is for a statement that only makes a call, and so must be there to change something.
// If the callee is a library's, it changes the name at an index, as v.clear() changes v. The index may be -1.
func (s *Statement) changedByCall() (callee string, changed int) {
	at := s.find("(") - 1
	if !s.isCall(at) || jumps[s.word(0)] || s.IsCondition() || len(s.written())+len(s.Defines()) > 0 {
		return "", -1
	}
	callee, changed = s.word(at), -1
	if s.isMember(at) {
		changed = s.beforeSubscripts(at - 2)
	} else if firstArgumentWriters[callee] {
		changed = s.lastMember(at + 2)
	}
	if !isName(s.word(changed)) {
		return "", -1
	}
	return callee, changed
}

// lastMember follows a.b[i].c from its first name to its last. It stops before a call, as in a.b.begin().
func (s *Statement) lastMember(index int) int {
	for next := s.afterSubscripts(index+1) + 1; s.isMember(next) && !s.isCall(next); {
		index, next = next, s.afterSubscripts(next+1)+1
	}
	return index
}

// Defines returns the macro, the variables, the type or the constants that it declares.
func (s *Statement) Defines() (names []string) {
	if s.word(0) == "#" {
		if s.word(1) == "define" {
			names = []string{s.word(2)}
		}
		return names
	}
	isEnum := s.find("enum") >= 0
	declaresInBrackets := isEnum || s.isHead() || s.word(0) == "for"
	for i, t := range s.tokens {
		// In an expression, "x * y" would look like a declaration.
		if jumps[t.text] || t.text == "(" && !declaresInBrackets {
			break
		}
		before := i - 1
		for typeDecorations[s.word(before)] {
			before--
		}
		isInList := s.word(before) == "," && (len(names) > 0 || isEnum) || isEnum && s.word(before) == "{"
		isTyped := isName(s.word(before)) || s.word(before) == ">" && s.find("<") >= 0 && !s.IsCondition()
		if isName(t.text) && (isTyped || isInList) && (afterDeclared[s.word(i+1)] || isEnum) {
			names = append(names, t.text)
		}
		if assignments[t.text] && !isEnum {
			break
		}
	}
	return names
}

// written returns the indexes of the names that it assigns to, or takes the address of.
func (s *Statement) written() (indexes []int) {
	for i, t := range s.tokens {
		target := -1
		switch {
		case t.text == "&" && (s.word(i-1) == "(" || s.word(i-1) == ","),
			(t.text == "++" || t.text == "--") && isName(s.word(i+1)):
			target = s.lastMember(i + 1)
		case assignments[t.text]:
			target = s.beforeSubscripts(i - 1)
		}
		if isName(s.word(target)) {
			indexes = append(indexes, target)
		}
	}
	return indexes
}

func (s *Statement) afterSubscripts(index int) int  { return s.skipPairs(index, +1, "[", "]") }
func (s *Statement) beforeSubscripts(index int) int { return s.skipPairs(index, -1, "]", "[") }

func (s *Statement) skipPairs(index, direction int, opener, closer string) int {
	for open := 0; s.word(index) != "" && (open > 0 || s.word(index) == opener); index += direction {
		switch s.word(index) {
		case opener:
			open++
		case closer:
			open--
		}
	}
	return index
}

// Writes reports whether it assigns to a variable or a member with one of some names.
func (s *Statement) Writes(names []string) bool {
	return slices.ContainsFunc(s.written(), func(index int) bool {
		return slices.Contains(names, s.word(index)) && s.nameAt(index).owner == nil
	})
}

// A name is a local variable of a function, or anything else with no owner. All members of one name are one.
type name struct {
	owner *function
	text  string
}

func (s *Statement) nameAt(index int) name {
	if s.function != nil && s.function.locals[s.word(index)] && !s.isMember(index) {
		return name{s.function, s.word(index)}
	}
	return name{nil, s.word(index)}
}

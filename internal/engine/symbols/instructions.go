package symbols

import (
	"fmt"

	"golang.org/x/arch/x86/x86asm"
)

// pageSize is the unit by which a linker moves a program's variables when its code grows.
const pageSize = 4096

// A placedInstruction knows the address after it, to which its operands are relative.
type placedInstruction struct {
	x86asm.Inst
	next uint64
}

// decode returns a function's code, or nil if it cannot be decoded. Only x86-64's can.
func (f *Function) decode() (all []placedInstruction) {
	m := f.Module()
	for _, r := range f.ranges {
		for at := r[0]; at < r[1]; {
			decoded, err := x86asm.Decode(m.code.at(at, r[1]-at), 64)
			if err != nil || m.processor != amd64 {
				return nil
			}
			at += uint64(decoded.Len)
			all = append(all, placedInstruction{decoded, at})
		}
	}
	return all
}

// Instructions lists a function's code in a form that stays the same if only other functions change.
// Unlike [Module.Operations], it keeps the order and the registers. It is nil if the code cannot be decoded.
func (f *Function) Instructions() (all []string) {
	for _, in := range f.decode() {
		text := in.Op.String()
		for _, argument := range in.Args {
			text += " " + f.describeArgument(argument, in.MemBytes, in.next)
		}
		all = append(all, text)
	}
	return all
}

// describeArgument takes the address after the instruction.
func (f *Function) describeArgument(argument x86asm.Arg, size int, next uint64) string {
	m := f.Module()
	switch argument := argument.(type) {
	case x86asm.Rel:
		target := next + uint64(argument)
		if owner := m.FunctionAt(target); owner != nil {
			return fmt.Sprint(owner.Name(), "+", owner.Offset(target))
		}
		return fmt.Sprint(target)
	case x86asm.Mem:
		if argument.Base != x86asm.RIP {
			break
		}
		target := next + uint64(int32(argument.Disp))
		if constant := m.constants.at(target, uint64(size)); len(constant) > 0 {
			return fmt.Sprintf("[%x]", constant)
		}
		return fmt.Sprint(target % pageSize)
	}
	return fmt.Sprint(argument)
}

package symbols

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// Callee returns where a call goes, or through which pointer, if an address is the last byte of one.
// It knows the direct calls of x86-64 and ARM64.
func (m *Module) Callee(address uint64) (target uint64, isCall bool) {
	const (
		x86Call, x86CallThroughPointer = 0xe8, 0x15
		armCall, armOffsetBits         = 0b100101, 26
	)
	code := m.code.at(address-4, 5)
	if code == nil || m.processor == otherProcessor {
		return 0, false
	}
	word := binary.LittleEndian.Uint32(code[1:])
	if m.processor == arm64 {
		words := int32(word<<(32-armOffsetBits)) >> (32 - armOffsetBits)
		return address - 3 + uint64(words)*4, address%4 == 3 && word>>armOffsetBits == armCall
	}
	return address + 1 + uint64(int32(word)), code[0] == x86Call || code[0] == x86CallThroughPointer
}

// StraightCode returns the stretch around an address that no jump enters or leaves but at its ends.
// It is empty if the function's code cannot be decoded.
func (f *Function) StraightCode(address uint64) (start, end uint64) {
	code := f.decode()
	if code == nil {
		return address, address
	}
	var bounds []uint64
	for _, r := range f.ranges {
		bounds = append(bounds, r[0], r[1])
	}
	for _, in := range code {
		offset, isRelative := in.Args[0].(x86asm.Rel)
		if isRelative && in.Op != x86asm.CALL {
			bounds = append(bounds, in.next, in.next+uint64(offset))
		} else if in.Op == x86asm.JMP || in.Op == x86asm.RET {
			bounds = append(bounds, in.next)
		}
	}
	slices.Sort(bounds)
	after, _ := slices.BinarySearch(bounds, address+1)
	if after == 0 || after == len(bounds) {
		return address, address
	}
	return bounds[after-1], bounds[after]
}

// opposites have one name for a jump and its opposite, since a compiler picks either to suit its layout.
var opposites = map[x86asm.Op]x86asm.Op{
	x86asm.JNE: x86asm.JE, x86asm.JLE: x86asm.JG, x86asm.JGE: x86asm.JL, x86asm.JBE: x86asm.JA,
	x86asm.JAE: x86asm.JB, x86asm.JNS: x86asm.JS, x86asm.JNP: x86asm.JP,
}

// Operations says what the code of a row does, with its constants. It leaves out what changes with an edit
// somewhere else: addresses, registers, places on the stack, and moves among those.
// Of code that it cannot decode, which is all but x86-64's, it gives only the size.
func (m *Module) Operations(row Row) (operations []string) {
	code := m.code.at(row.Start, row.End-row.Start)
	for address := row.Start; address < row.End; {
		instruction, err := x86asm.Decode(code[min(address-row.Start, uint64(len(code))):], 64)
		if err != nil || instruction.Op == 0 || m.processor != amd64 {
			return append(operations, slices.Repeat([]string{"byte"}, int(row.End-address))...)
		}
		address += uint64(instruction.Len)
		if operation := m.describe(instruction, address); operation != "" {
			operations = append(operations, operation)
		}
	}
	return operations
}

// describe takes the address after the instruction.
func (m *Module) describe(instruction x86asm.Inst, next uint64) string {
	operands := ""
	for _, argument := range instruction.Args {
		switch argument := argument.(type) {
		case x86asm.Imm:
			operands += m.constant(int64(argument))
		case x86asm.Mem:
			operands += m.memory(argument, instruction.MemBytes, next)
		case x86asm.Rel:
			if instruction.Op != x86asm.CALL {
				continue
			}
			if callee := m.FunctionAt(next + uint64(argument)); callee != nil {
				operands += " " + callee.Name()
			}
		}
	}
	switch instruction.Op {
	case x86asm.NOP, x86asm.JMP, x86asm.PUSH, x86asm.POP, x86asm.XCHG:
		return ""
	case x86asm.MOV, x86asm.MOVAPS, x86asm.MOVAPD, x86asm.MOVSD_XMM, x86asm.MOVSS, x86asm.MOVQ, x86asm.MOVD:
		if operands == "" {
			return ""
		}
	}
	if instruction.Args[0] == x86asm.RSP {
		return ""
	}
	return cmp.Or(opposites[instruction.Op], instruction.Op).String() + operands
}

func (m *Module) constant(value int64) string {
	if m.fixed.hold(uint64(value)) {
		return " address"
	}
	return fmt.Sprint(" ", value)
}

func (m *Module) memory(operand x86asm.Mem, size int, next uint64) string {
	switch operand.Base {
	case x86asm.RSP:
		return ""
	case x86asm.RIP:
		// A float constant lies among the data that cannot be written.
		return fmt.Sprintf(" [%x]", m.constants.at(next+uint64(int32(operand.Disp)), uint64(size)))
	case x86asm.RBP:
		if int32(operand.Disp) < 0 {
			return ""
		}
	}
	return " [" + m.constant(operand.Disp) + "]"
}

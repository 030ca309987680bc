/* Assembly: a function, an untyped entry with a size, a label inside it, and padding. */
	.text
	.type __pfx_asm_copy, @function
__pfx_asm_copy:
	.fill 16, 1, 0x90
	.size __pfx_asm_copy, 16

	.globl asm_copy
	.type asm_copy, @function
asm_copy:
	mov %rdi, %rax
	ret
	.size asm_copy, . - asm_copy

	.globl asm_stub
asm_stub:
	xor %eax, %eax
	.globl asm_stub_middle
asm_stub_middle:
	inc %eax
	ret
	.size asm_stub, . - asm_stub

	.type asm_copy.cold.3, @function
asm_copy.cold.3:
	ret
	.size asm_copy.cold.3, . - asm_copy.cold.3

/* Padding symbols as objtool makes them, and some that only look so. */
.macro symbol name, size
	.type \name, @function
\name:	.fill \size, 1, 0x90
	.size \name, \size
.endm

	.text
	symbol __pfx_padded, 16
	symbol padded, 5
	symbol __pfx_apart, 16
	symbol __pfx_without_function, 8
	symbol apart, 5
	symbol __pfx_global, 16
	.globl global
	symbol global, 5

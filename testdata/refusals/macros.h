/* For the assembly fixtures beside this file. */
/* clang-format off */

/* Starts a function. */
.macro function name, section=.text
	.section \section, "ax"
	.globl \name
	.type \name, %function
\name:
.endm

/* Adds an entry to one of the kernel's tables. */
.macro entry table, fields:vararg
	.pushsection \table, "a"
	\fields
	.popsection
.endm

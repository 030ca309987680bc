/* One function for each rule of s390x. Each traceable one starts with a nop of 6 bytes. */
#include "macros.h"

.macro traceable name, section=.text
	function \name, \section
0:	brcl 0, .
	entry __mcount_loc, .quad 0b
.endm

traceable within_notrace_func
	br %r14
traceable plain
	br %r14
function untraceable
	br %r14
traceable interrupt, .irqentry.text
	br %r14

traceable unsteppable
	lghi %r2, 1        /* +6 */
	stosm 160(%r15), 3 /* +10 */
	epsw %r1, %r2      /* +14 */
	exrl %r1, plain    /* +18 */
	lgrl %r1, plain    /* +24, of the same first byte */
	br %r14

traceable with_data
	lr %r1, %r2 /* +6 */
	.short 1    /* +8 */
	br %r14     /* +10 */

traceable with_tables
1:	brcl 0, 4f /* +6 */
2:	mc 0, 0    /* +12 */
3:	lr %r1, %r2 /* +16 */
4:	br %r14
	entry __jump_table, .long 1b - ., 4b - ., 0, 0
	entry __bug_table, .long 2b - ., 0, 0
	entry __ex_table, .long 3b - ., 4b - ., 0

traceable patched
1:	lr %r1, %r2 /* +6 */
	lr %r1, %r2 /* +8 */
	br %r14
	.pushsection .altinstr_replacement, "ax"
2:	lghi %r1, 0
	.popsection
	.pushsection .altinstructions, "a"
	.long 1b - ., 2b - ., 49
	.byte 4
	.popsection

#ifdef FEW_SLOTS
function alloc_s390_insn_page
	br %r14
traceable many_places
	.rept 700
	lr %r1, %r2
	.endr
	br %r14
#endif

/* One function for each rule of riscv64. Each traceable one starts with four compressed nops. */
#include "macros.h"

.macro traceable name, section=.text
	function \name, \section
0:	.fill 4, 2, 1
	entry __patchable_function_entries, .quad 0b
.endm

traceable within_notrace_func
	ret
#ifdef KPROBES_ON_FTRACE
function kprobe_ftrace_handler
	ret
#endif
traceable plain
	ret /* +8 */
function untraceable
	ret
traceable interrupt, .irqentry.text
	ret

traceable unsteppable
	csrr a0, sstatus  /* +8 */
	fence             /* +12 */
	c.ebreak          /* +16 */
	addi a0, a1, 1000 /* +18 */
	ret

traceable compressed
1:	c.beqz a0, 1b   /* +8 */
	c.addiw a0, 1   /* +10 */
	c.addi a0, 1    /* +12 */
	c.jr ra         /* +14 */

.option norvc
traceable with_tables
1:	nop    /* +8 */
2:	ebreak /* +12 */
3:	ret
	entry __jump_table, .long 1b - ., 3b - ., 0, 0
	entry __bug_table, .long 2b - ., 0, 0

traceable patched
1:	nop /* +8 */
	ret
	.subsection 1
2:	fence
	.previous
	.pushsection .alternative, "a"
	.long 1b - ., 2b - .
	.short 0, 4
	.long 1
	.popsection

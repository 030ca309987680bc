/* One function for each rule of arm64. Each traceable one starts with two patchable nops. */
#include "macros.h"

.arch armv8.1-a

.macro traceable name, section=.text
	.section \section, "ax"
#ifdef CALL_OPS
	.balign 8
0:	nop
	nop
	function \name, \section
#else
	function \name, \section
0:
#endif
	nop
	nop
	entry __patchable_function_entries, .quad 0b
.endm

.macro alternative site, replacement:vararg
	.subsection 1
9:	\replacement
	.previous
	.pushsection .altinstructions, "a"
	.long \site - ., 9b - .
	.short 1
	.byte 4, 4
	.popsection
.endm

traceable within_notrace_func
	ret

#ifdef TRACING_CODE
function kprobe_dispatcher
	ret
#endif

/* How a kernel shows that it tells ldar and stlr from exclusives. */
#ifdef EXACT_EXCLUSIVES
function aarch64_insn_gen_load_acq_store_rel
	ret
#endif

traceable plain
	ret
function untraceable
	ret

traceable user_access
1:	ldtr x0, [x1] /* +8 */
2:	ret
	entry __ex_table, .long 1b - ., 2b - ., 1

traceable unsteppable
	msr daifset, #2   /* +8 */
	mrs x0, daif      /* +12 */
	yield             /* +16 */
	mrs x0, tpidr_el1 /* +20, which can be stepped */
	ret

traceable atomic
	ldar x0, [x1]  /* +8 */
	add x0, x0, #1 /* +12 */
	stlr x0, [x1]  /* +16 */
	ldar x0, [x1]  /* +20 */
	.rept 33       /* +24 to +152 */
	add x0, x0, #1
	.endr
	ret

traceable exclusive
	ldxr x0, [x1]
	stlr x0, [x2]     /* +12 */
	add x0, x0, #1    /* +16 */
	stxr w3, x0, [x1]
	ret               /* +24 */

traceable patched_exclusive
1:	nop
	ret /* +12 */
	alternative 1b, ldxr x0, [x1]

traceable patched
1:	nop /* +8 */
	ret
	alternative 1b, msr pan, #1

/* As readl() is, for a Cortex-A57 erratum. */
traceable device_load
1:	ldr w0, [x0] /* +8 */
	ret          /* +12 */
	alternative 1b, ldar w0, [x0]
traceable after_device_load
	ret

/* As xchg() is with LSE: the store that would end the sequence is gone. */
traceable exchange
	ldar x0, [x1]
1:	stlr x0, [x1]
	nop /* +16 */
2:	stlr x0, [x1]
	nop /* +24 */
	stlr x0, [x1]
	ret /* +32 */
	alternative 1b, swpal x0, x0, [x1]
	alternative 2b, swpal x0, x0, [x1]

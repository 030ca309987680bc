/* One function for each rule of x86-64. Each traceable one starts with a call of five bytes. */
#include "macros.h"

#define FEATURE_ALWAYS 117

.macro traceable name, section=.text
	function \name, \section
0:	.byte 0x0f, 0x1f, 0x44, 0, 0
	entry __mcount_loc, .quad 0b
.endm

/* struct alt_instr has grown from 12 bytes to 14. */
.macro alternative site, site_end, feature, replacement:vararg
	.pushsection .altinstr_replacement, "ax"
8:	\replacement
9:	.popsection
	.pushsection .altinstructions, "a"
	.long \site - ., 8b - .
#ifdef OLD_TABLES
	.short \feature
#else
	.long \feature
#endif
	.byte \site_end - \site, 9b - 8b
	.popsection
.endm

/* How a kernel shows that it refuses what ftrace cannot trace. */
#ifndef ALLOW_NOTRACE
traceable within_notrace_func
	ret
#endif

#ifdef TRACING_CODE
function kprobe_dispatcher
	ret
#endif

/* How a kernel shows that it steps with int3, and not with the trap flag. */
#ifndef TRAP_FLAG
function kprobe_emulate_call_indirect
	ret
#endif

traceable plain
	mov $1, %eax
	ret
function untraceable
	ret
function plain.cold, .text.unlikely
	ret
function untraceable.cold, .text.unlikely
	ret
traceable listed
	ret
	entry _kprobe_blacklist, .quad listed
traceable listed.isra.0
	ret
traceable uninstrumented, .noinstr.text
	ret
traceable starting, .init.text
	ret
function leaving, .exit.text
	ret
function __pfx_padded
	.fill 16, 1, 0x90
function padded
	endbr64
0:	.byte 0x0f, 0x1f, 0x44, 0, 0
	entry __mcount_loc, .quad 0b
	ret
traceable __switch_to
	ret

traceable label
	inc %eax
1:	.byte 0x66, 0x90 /* +7 */
	ret
2:	ret
	entry __jump_table, .long 1b - ., 2b - ., 0, 0

traceable user_access
1:	mov (%rdi), %eax /* +5, which x86 accepts */
2:	ret
	entry __ex_table, .long 1b - ., 2b - ., 1

traceable static_call
	jz 2f
1:	call plain /* +7 */
	inc %eax
2:	ret
	entry .static_call_sites, .long 1b - ., 0

traceable bug
	jz 2f
1:	ud2 /* +7 */
2:	ud2 /* +9 */
	ud2 /* +11, in no table */
#ifdef OLD_TABLES
	entry __bug_table, .long 1b - ., 0, 2b - ., 0
#else
	entry __bug_table, .long 1b - ., 0, 0, 2b - ., 0, 0
#endif

traceable unsteppable
	call *(%rax) /* +5 */
	int3         /* +7 */
	iretq        /* +8 */
	mov %eax, %ss /* +10 */
	vmcall       /* +12 */
	call *%rax   /* +15, which is emulated */
	ret

/* The longest nops, as clang pads with them. */
traceable long_nops
	inc %eax
	.byte 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0 /* +7 */
	.byte 0x66, 0x66, 0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0       /* +22 */
	ret

traceable patched
1:	inc %eax
	inc %eax /* +7 */
2:	call *0(%rip) /* +9 */
3:	call *0(%rip) /* +15 */
4:	ret
	alternative 1b, 2b, 1, lea 1(%rax), %rax
	alternative 2b, 3b, FEATURE_ALWAYS, call plain
	alternative 3b, 4b, 1, call plain

traceable checked_call
	mov $-0x12345678, %r10d /* +5 */
	add -15(%r11), %r10d    /* +11 */
	je 2f
1:	ud2
2:	call *%r11 /* +19 */
	ret
	entry __kcfi_traps, .long 1b - .

.data
.globl variable
variable: .long 0

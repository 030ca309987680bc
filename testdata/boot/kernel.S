/* A kernel with just enough functions and table entries to be recognized without its symbols. */
#ifdef __x86_64__
#define CALL call
#define FTRACE_SITE call __fentry__
#define JUMP_LABEL .byte 0x0f, 0x1f, 0x44, 0, 0
#define BUG ud2
#define LOAD mov (%rdi), %rax
#define RETURN ret
#elif defined __s390x__
#define CALL brasl %r14,
#define FTRACE_SITE brcl 0, .
#define JUMP_LABEL brcl 0, .
#define BUG mc 0, 0
#define LOAD lg %r2, 0(%r3)
#define RETURN br %r14
#else
#define RETURN ret
#define CALL bl
#define FTRACE_SITE nop; nop
#define JUMP_LABEL nop
#define BUG brk 0x800
#define LOAD ldtr x0, [x1]
#endif

/* What follows the two pointers of s390x's struct alt_instr: a facility and lengths. */
#ifdef OLD_TABLES
#define ALTERNATIVE_TAIL 0, 82, 6, 6
#elif !defined ALTERNATIVE_TAIL
#define ALTERNATIVE_TAIL 0, 82, 6
#endif

.macro entry table, fields:vararg
	.pushsection \table, "a"
	\fields
	.popsection
.endm

.macro begin name
	.balign 4
	.type \name, %function
\name:
.endm

.macro end name
	RETURN
	.size \name, . - \name
.endm

.macro traceable name
	begin \name
0:	FTRACE_SITE
	entry __mcount_loc, .quad 0b
	CALL callee
	end \name
.endm

.macro blacklisted name
	traceable \name
	entry _kprobe_blacklist, .quad \name
.endm

.macro with_sites name
	begin \name
0:	FTRACE_SITE
	entry __mcount_loc, .quad 0b
1:	JUMP_LABEL
	entry __jump_table, .long 1b - ., 5f - .
	entry __jump_table, .quad key - .
2:	LOAD
#ifdef OLD_TABLES
	entry __ex_table, .long 2b - ., 5f - ., 0, 0
#else
	entry __ex_table, .long 2b - ., 5f - .
	entry __ex_table, .short 2, 0
#endif
3:	CALL callee
#ifdef __x86_64__
	entry .static_call_sites, .long 3b - ., key - .
#elif defined __s390x__
	entry .altinstructions, .long 3b - ., 6f - .
	entry .altinstructions, .byte ALTERNATIVE_TAIL
	.pushsection .altinstr_replacement, "ax"
6:	lr %r1, %r1
	lgr %r1, %r1
	.popsection
#else
	entry .altinstructions, .long 3b - ., replacement - ., 0x04040001
#endif
4:	BUG
	entry __bug_table, .long 4b - ., 0, 0
5:	end \name
.endm

.macro numbered kind
	\kind \kind\()_\@
.endm

	.section .head.text, "ax"
	.space 64

	.text
#ifndef __s390x__
	begin __fentry__
	end __fentry__
#endif
	begin callee
	end callee
	.globl audit
	begin audit
	end audit
#ifdef __aarch64__
replacement:
	msr daifset, #2
#endif
	/* Named like the bound of a table. */
	.globl __start_tty
	traceable __start_tty
	.irp name, jump_label_init, static_call_init, ftrace_init, init_kprobes, report_bug, \
		search_exception_tables, apply_alternatives_all, within_notrace_func
	traceable \name
	.endr
	blacklisted get_kprobe
	blacklisted notify_die
	.rept 16
	numbered blacklisted
	.endr
	.rept SITES
	numbered with_sites
	.endr
	.rept 260
	numbered traceable
	.endr
	/* Its length takes two bytes in kallsyms. */
	traceable LONG_NAME

	.section .init.text, "ax"
	traceable early_setup
	.space 64

	.section .exit.text, "ax"
	begin late_cleanup
	end late_cleanup

	/* tests/boot_image.py fills these two. */
	.section .rodata
	.balign 8
room_for_kallsyms:
	.space 12288

	.section .init.data, "aw"
	.balign 8
	.space 64
room_for_relocations:
	.space 8192

	.data
	.balign 8
	.globl key
	.type key, %object
key:	.quad 0
	.size key, 8

#ifdef __x86_64__
	.section .percpu, "aw"
	.quad 0
	.type counter, %object
counter:
	.quad 0
	.size counter, 8
#endif

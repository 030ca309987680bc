/*
 * Each function has a copy of the inlined `site`, which starts on a jump label. They differ in
 * what leads to it. The code is only ever read.
 */
#ifdef __x86_64__
#define LABEL ".byte 0x66, 0x90"
#define WORK "inc %eax"
#define JUMP "jmp"
#define JUMP_IF "jz"
#define CALL "call"
#define COMPUTED_JUMP "jmp *%rax"
#define FEATURE ".long 1"
#else
#define LABEL "nop"
#define WORK "add x0, x0, #1"
#define JUMP "b"
#define JUMP_IF "b.eq"
#define CALL "bl"
#define COMPUTED_JUMP "br x0"
#define FEATURE ".short 1"
#endif

#define IN(section, text) ".pushsection " section "\n" text "\n.popsection\n"
#define TABLE(name, fields) IN(name ", \"a\"", fields)
#define CODE(name, text) IN(name ", \"ax\"", text)
#define INLINE static inline __attribute__((always_inline))

/* The label is 1. */
INLINE void site(void)
{
	asm("1: " LABEL "\n2:" TABLE("__jump_table", ".long 1b - ., 2b - ., 0, 0"));
}

#define FUNCTION(name, before, after) \
	void name(void)               \
	{                             \
		asm(before);          \
		site();               \
		asm(after);           \
	}

FUNCTION(after_plain_work, WORK, "")
FUNCTION(after_a_branch, JUMP_IF " 3f", "3:")
FUNCTION(after_a_call, CALL " after_plain_work", "")
FUNCTION(at_a_loop_head, WORK, JUMP_IF " 1b")
FUNCTION(in_a_switch, COMPUTED_JUMP "\n" WORK, "")
FUNCTION(entered_by_cold_code, WORK, CODE(".text.unlikely", JUMP " 1b"))
FUNCTION(entered_by_a_label, "3: " LABEL "\n" WORK,
         TABLE("__jump_table", ".long 3b - ., 1b - ., 0, 0"))
FUNCTION(entered_by_a_fixup, "3: " WORK "\n" WORK, TABLE("__ex_table", ".long 3b - ., 1b - ., 1"))
FUNCTION(after_a_replaced_branch, "3: " WORK "\n" WORK "\n" WORK,
         CODE(".altinstr_replacement", "4: " JUMP " 2b\n5:")
                 TABLE(".altinstructions",
                       ".long 3b - ., 4b - .\n" FEATURE "\n.byte 1b - 3b, 5b - 4b"))

#ifdef __x86_64__
/* Nothing before it will do, but a static call returns. */
INLINE void other_site(void)
{
	asm("1: call after_plain_work\n" WORK "\n" TABLE(".static_call_sites", ".long 1b - ., 0"));
}
#else
/* It starts two instructions after the load. */
INLINE void other_site(void)
{
	asm(WORK);
}
#endif

void holds_the_other_site(void)
{
#ifndef __x86_64__
	asm("ldar x0, [x1]\n" WORK);
#endif
	other_site();
}

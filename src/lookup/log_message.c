#include "lookup/log_message.h"

#include <ctype.h>

#include "lookup/tool_frame.h"

/*
 * The text before a %pS, and what the kernel passes to it. The first match counts. An address
 * under any other text is ADDRESS_UNKNOWN.
 */
static const struct label {
	const char *text;
	enum address_kind kind;
} labels[] = {
	/* regs->ip, from __show_regs of each architecture, and from the machine check handler */
	{ "RIP:", ADDRESS_INSTRUCTION },
	{ "RIP ", ADDRESS_INSTRUCTION },
	{ "EIP:", ADDRESS_INSTRUCTION },
	{ "IP:", ADDRESS_INSTRUCTION },
	{ "pc :", ADDRESS_INSTRUCTION },
	{ "NIP ", ADDRESS_INSTRUCTION },
	{ "--- interrupt:", ADDRESS_INSTRUCTION },
	{ "Krnl PSW", ADDRESS_INSTRUCTION },
	{ "epc :", ADDRESS_INSTRUCTION },
	{ "EIP is at", ADDRESS_INSTRUCTION },
	{ "PC is at", ADDRESS_INSTRUCTION },
	/* The trap of a WARN, a BUG, or a check by kCFI, IBT or UBSAN */
	{ "WARNING:", ADDRESS_INSTRUCTION },
	{ "Kernel BUG at", ADDRESS_INSTRUCTION },
	{ "CFI failure at", ADDRESS_INSTRUCTION },
	{ "Missing ENDBR:", ADDRESS_INSTRUCTION },
	/* regs->ip in other messages */
	{ "idling at", ADDRESS_INSTRUCTION },
	{ "rIP:", ADDRESS_INSTRUCTION },
	{ "faulting IP", ADDRESS_INSTRUCTION },
	{ "Bad FPU state", ADDRESS_INSTRUCTION },
	{ "invalid instruction at", ADDRESS_INSTRUCTION },
	{ "exception during handler:", ADDRESS_INSTRUCTION },
	/* An instruction that the kernel patches */
	{ "jump_label", ADDRESS_INSTRUCTION },
	{ "static_call insn", ADDRESS_INSTRUCTION },
	{ "static call site", ADDRESS_INSTRUCTION },
	{ "return thunk", ADDRESS_INSTRUCTION },
	{ "retpoline at:", ADDRESS_INSTRUCTION },
	{ "patch-site", ADDRESS_INSTRUCTION },
	{ "kprobe-ftrace at", ADDRESS_INSTRUCTION },
	{ ".addr =", ADDRESS_INSTRUCTION },
	/* KFENCE finds a bad access by its page fault, and the rest when the object is freed. */
	{ "KFENCE: memory corruption", ADDRESS_RETURN },
	{ "KFENCE: invalid free", ADDRESS_RETURN },
	{ "KFENCE:", ADDRESS_INSTRUCTION },
	/* With hardware tags, KASAN is called by a fault too. */
	{ "KASAN: invalid-access", ADDRESS_RET_OR_THIS_IP },
	{ "KASAN:", ADDRESS_RETURN },
	{ "KMSAN:", ADDRESS_RETURN },
	{ "KCSAN:", ADDRESS_RETURN },
	{ "reordered to:", ADDRESS_RETURN },
	/* _RET_IP_, or the link register */
	{ "lr :", ADDRESS_RETURN },
	{ "LR ", ADDRESS_RETURN },
	{ "ra :", ADDRESS_RETURN },
	{ "<-", ADDRESS_RETURN },
	{ "call_site=", ADDRESS_RETURN },
	{ "callsite=", ADDRESS_RETURN },
	{ "location=", ADDRESS_RETURN },
	{ "caller is", ADDRESS_RETURN },
	{ "called from", ADDRESS_RETURN },
	{ "allocated at", ADDRESS_RETURN },
	{ "Allocated in", ADDRESS_RETURN },
	{ "Freed in", ADDRESS_RETURN },
	{ "corrupted in:", ADDRESS_RETURN },
	/* lockdep, and the tracing of interrupts and preemption */
	{ "at:", ADDRESS_RET_OR_THIS_IP },
	{ "irqs last", ADDRESS_RET_OR_THIS_IP },
	{ "set at", ADDRESS_RET_OR_THIS_IP },
	{ "caller", ADDRESS_RET_OR_THIS_IP },
	{ "parent=", ADDRESS_RET_OR_THIS_IP },
};

/* The label between `from` and `to`, other than as the end of a longer word; or NULL. */
static const struct label *find_label(const char *from, const char *to)
{
	for (const struct label *label = labels; label < labels + ARRAY_SIZE(labels); label++) {
		const char *found =
			memmem(from, (size_t)(to - from), label->text, strlen(label->text));

		if (found && (found == from || !is_symbol_char(found[-1]) ||
		              starts_with(label->text, "irqs")))
			return label;
	}
	return NULL;
}

struct scan {
	const struct log_line *line;
	bool in_stack;
	struct arena *arena;
	log_ref_vec *refs;
	/* The end of the last reference. Looking back no further keeps a long line linear. */
	const char *since;
	enum message_form form;
};

static bool is_preceded_by(const struct scan *scan, const char *start, const char *text)
{
	size_t length = strlen(text);

	return (size_t)(start - scan->since) >= length && starts_with(start - length, text);
}

/* print_ip_sym's "[<ADDRESS>] ", before the symbol. */
static uint64_t address_before(const struct scan *scan, const char *start)
{
	const size_t length = strlen("[<ffffffff81000000>] ");
	uint64_t address;

	if ((size_t)(start - scan->since) < length)
		return 0;
	start -= length;
	return *start == '[' && scan_address(&start, &address) && is_kernel_address(address)
	               ? address
	               : 0;
}

/* The kernel indents a frame, which shows even after a prefix that is not known here. */
/* ppc64le prints "[STACK] [ADDRESS] " before a frame. */
static bool follows_stack_pointer(const struct scan *scan, const char *start)
{
	const size_t length = strlen("] [c000000000123456] ");

	return (size_t)(start - scan->since) >= length && starts_with(start - length, "] [c00") &&
	       is_preceded_by(scan, start, "] ");
}

/* Most architectures put a ? first, ppc64le a word after, and s390x parentheses around. */
static bool is_unreliable(const struct scan *scan, const char *start, const char *end)
{
	return is_preceded_by(scan, start, "? ") || starts_with(end, " (unreliable)") ||
	       (starts_with(scan->line->message, "([<") && *end == ')');
}

static bool stands_as_frame(const struct scan *scan, const char *start)
{
	return start == scan->line->message || is_preceded_by(scan, start, "? ") ||
	       is_preceded_by(scan, start, "=> ") || is_preceded_by(scan, start, ">] ") ||
	       is_preceded_by(scan, start, "  ") || follows_stack_pointer(scan, start) ||
	       scan->in_stack;
}

static enum address_kind classify(struct scan *scan, const char *start, const char *end)
{
	const char *from = MAX(scan->since, scan->line->message);
	const struct label *label = from < start ? find_label(from, start) : NULL;

	scan->form = MESSAGE_OTHER;
	/* A return probe's hit is "(CALLER <- FUNC)"; the function tracer's is "FUNC <-CALLER". */
	if (starts_with(end, " <-"))
		return end[strlen(" <-")] == ' ' ? ADDRESS_RETURN : ADDRESS_INSTRUCTION;
	if (label && label->kind == ADDRESS_INSTRUCTION)
		scan->form = MESSAGE_PROGRAM_COUNTER;
	if (is_preceded_by(scan, start, "(") && *end == ')')
		return ADDRESS_INSTRUCTION;
	if (label)
		return label->kind;
	if (!stands_as_frame(scan, start))
		return ADDRESS_UNKNOWN;
	scan->form = MESSAGE_FRAME;
	/* arm64 marks a pc from saved registers with (P), which other letters may follow. */
	return starts_with(end, " (P") ? ADDRESS_INSTRUCTION : ADDRESS_RETURN;
}

static const char *start_of_symbol(const char *since, const char *end)
{
	while (end > since && is_symbol_char(end[-1]))
		end--;
	return end;
}

static void add_returning_function(struct scan *scan, const char *text)
{
	struct log_ref function = { .kind = ADDRESS_INSTRUCTION };

	if (!skip_text(&text, " <- ") || !scan_symbol(&text, scan->arena, &function) ||
	    !function.lacks_offset)
		return;
	scan_sym_addr(&text, &function);
	if (*text == ')')
		vec_push_in(scan->arena, scan->refs,
		            { .ref = function.ref, .kind = ADDRESS_INSTRUCTION });
}

/* Each SYM+0xOFF/0xSIZE, as %pS and %pB print it. */
static void scan_printed_symbols(struct scan *scan)
{
	for (const char *plus = scan->since; (plus = strchr(plus, '+')); plus++) {
		const char *digits = plus;
		struct log_ref ref = { .ref.is_from_kernel = true };

		if (plus < scan->since || !skip_text(&digits, "+0x") ||
		    !starts_with(digits + strspn(digits, HEX_DIGITS), "/0x"))
			continue;

		const char *start = start_of_symbol(scan->since, plus), *end = start;
		if (!scan_symbol(&end, scan->arena, &ref))
			continue;
		ref.may_be_cut = !ref.ref.module && *end && !strchr(" ),:;}'\"", *end);
		ref.address = address_before(scan, start);
		scan_sym_addr(&end, &ref);
		ref.ref.is_unreliable = is_unreliable(scan, start, end);
		ref.kind = classify(scan, start, end);
		vec_push_in(scan->arena, scan->refs, ref);
		add_returning_function(scan, end);
		scan->since = end;
	}
}

/* What follows `label` in the line; NULL if it is not there. */
static const char *text_after(const struct scan *scan, const char *label)
{
	const char *found = strstr(scan->line->whole, label);

	if (!found ||
	    (found > scan->line->whole && is_symbol_char(found[-1]) && is_symbol_char(*label)))
		return NULL;
	found += strlen(label);
	return found + strspn(found, " ");
}

static bool add_symbol(struct scan *scan, const char *text, struct log_ref ref)
{
	if (!text || !scan_symbol(&text, scan->arena, &ref))
		return false;
	scan_sym_addr(&text, &ref);
	vec_push_in(scan->arena, scan->refs, ref);
	return true;
}

/* An address that the kernel had no symbol for, or crash's "ADDRESS [SYM+OFF]" on arm64. */
static bool add_address(struct scan *scan, const char *text, enum address_kind kind)
{
	struct log_ref ref = { .kind = kind, .is_optional = true };

	if (!text)
		return false;
	if (strspn(text, HEX_DIGITS) == 4 && text[4] == ':') /* x86's code segment */
		text += strlen("0010:");

	const char *start = text;
	if (!scan_address(&text, &ref.address) || !is_kernel_address(ref.address))
		return false;
	if (skip_text(&text, "  [") && !starts_with(text, "unknown"))
		return add_symbol(scan, text, ref);
	ref.ref.text = arena_strndup(scan->arena, start, (size_t)(text - start));
	ref.ref.offset = ref.address;
	vec_push_in(scan->arena, scan->refs, ref);
	return true;
}

/* crash prints "[exception RIP: SYM+OFF]", and the same place as an address on the next line. */
static bool scan_program_counter(struct scan *scan)
{
	const char *exception = text_after(scan, "[exception RIP:");
	const char *rip = text_after(scan, "RIP:");
	uint64_t address;

	if (exception)
		return !starts_with(exception, "unknown or") &&
		       add_symbol(scan, exception, (struct log_ref){ .kind = ADDRESS_INSTRUCTION });
	if (rip && strstr(rip, " RFLAGS: ") && scan->refs->count) {
		struct log_ref *last = vec_last(scan->refs);

		if (last->kind == ADDRESS_INSTRUCTION && last->ref.symbol && !last->ref.size &&
		    !last->address && scan_address(&rip, &address) && is_kernel_address(address)) {
			last->address = address;
			return false;
		}
	}
	return add_address(scan, rip, ADDRESS_INSTRUCTION) ||
	       add_address(scan, text_after(scan, "pc :"), ADDRESS_INSTRUCTION) ||
	       add_address(scan, text_after(scan, "PC:"), ADDRESS_INSTRUCTION);
}

/* The function tracer without the option sym-offset: "TIME: FUNC <-CALLER". */
static bool scan_function_trace(struct scan *scan)
{
	const char *arrow = strstr(scan->line->message, " <-");
	const char *colon = arrow ? memrchr(scan->since, ':', (size_t)(arrow - scan->since)) : NULL;

	if (!colon || colon == scan->since || !isdigit((uint8_t)colon[-1]) || arrow[3] == ' ' ||
	    !add_symbol(scan, colon + strlen(": "),
	                (struct log_ref){ .kind = ADDRESS_INSTRUCTION }))
		return false;
	add_symbol(scan, arrow + strlen(" <-"), (struct log_ref){ .kind = ADDRESS_RETURN });
	return true;
}

/* A sample without a stack: perf script ends its line with a frame, perf report with "[k] SYM". */
static bool scan_perf_sample(struct scan *scan)
{
	const char *message = scan->line->message, *symbol = text_after(scan, " [k] ");
	const char *colon = ends_with(message, ")") ? strrchr(message, ':') : NULL;
	struct log_ref ref = { .kind = ADDRESS_INSTRUCTION, .is_optional = true };

	if (symbol)
		return add_address(scan, symbol, ADDRESS_INSTRUCTION) ||
		       add_symbol(scan, symbol, ref);
	if (!colon ||
	    parse_tool_frame(colon + 1 + strspn(colon + 1, " "), scan->arena, &ref) != FRAME_MARKED)
		return false;
	ref.kind = ADDRESS_INSTRUCTION;
	vec_push_in(scan->arena, scan->refs, ref);
	return true;
}

static void scan_other_forms(struct scan *scan)
{
	const char *message = scan->line->message;

	if (scan_program_counter(scan)) {
		scan->form = MESSAGE_PROGRAM_COUNTER;
	} else if (skip_text(&message, "? ") && add_address(scan, message, ADDRESS_RETURN)) {
		vec_last(scan->refs)->ref.is_unreliable = true;
		scan->form = MESSAGE_FRAME;
	} else if (!add_address(scan, text_after(scan, "lr :") ?: text_after(scan, "LR:"),
	                        ADDRESS_RETURN) &&
	           !scan_function_trace(scan)) {
		scan_perf_sample(scan);
	}
}

enum message_form scan_message(const struct log_line *line, bool in_stack, struct arena *arena,
                               log_ref_vec *refs)
{
	struct scan scan = { line, in_stack, arena, refs, .since = line->whole };
	size_t before = refs->count;

	scan_printed_symbols(&scan);
	if (refs->count == before)
		scan_other_forms(&scan);
	return scan.form;
}

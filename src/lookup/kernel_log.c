#include "lookup/kernel_log.h"

#include <ctype.h>

#include "base/str.h"

/* Whether `label` occurs in the line before `end`, other than as the end of a longer word. */
static bool comes_before(const char *line, const char *end, const char *label)
{
	const char *found = memmem(line, (size_t)(end - line), label, strlen(label));

	return found && (found == line || !is_symbol_char(found[-1]));
}

/* The labels under which __show_regs and __warn print the program counter. */
static bool is_program_counter(const char *line, const char *start)
{
	static const char *const labels[] = {
		"RIP:", "RIP ",  "EIP:",      "IP:",      "pc :",
		"NIP ", "epc :", "EIP is at", "PC is at", "WARNING:"
	};

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (comes_before(line, start, labels[i]))
			return true;
	return false;
}

/* A backtrace holds return addresses, except where it repeats the place of the fault. */
static void classify_frame(struct log_state *log, struct symbol_ref *ref)
{
	ref->is_from_kernel = true;
	if (log->pc && !ref->is_unreliable && streq(log->pc, ref->text))
		log->pc = NULL;
	else
		ref->is_return_address = ref->offset != 0;
}

/* The reference is at `start` to `end` in the line. */
static void classify(struct log_state *log, const char *line, const char *start, const char *end,
                     struct symbol_ref *ref)
{
	bool is_probe_hit = start > line && start[-1] == '(' && *end == ')';

	ref->is_from_kernel = true;
	ref->is_unreliable = start - line >= 2 && starts_with(start - 2, "? ");
	if (is_program_counter(line, start)) {
		log->in_report = true;
		log->pc = ref->text;
	} else if (!is_probe_hit &&
	           !starts_with(end, " (P)")) { /* arm64 marks a saved pc with (P) */
		classify_frame(log, ref);
	}
}

/* A return probe's hit reads "(CALLER+OFF/SIZE <- FUNCTION)". */
static void add_returning_function(const char *text, struct arena *arena, symbol_ref_vec *refs)
{
	if (!starts_with(text, " <- "))
		return;

	size_t length = 0;
	for (text += strlen(" <- "); is_symbol_char(text[length]);)
		length++;
	if (length && text[length] == ')' && !isdigit((uint8_t)*text)) {
		const char *name = arena_strndup(arena, text, length);

		vec_push_in(arena, refs, { .text = name, .symbol = name });
	}
}

static void scan_line(struct log_state *log, const char *line, struct arena *arena,
                      symbol_ref_vec *refs)
{
	/*
	 * Labels are searched for only after the last reference, so a long line takes linear time.
	 */
	const char *since = line;

	for (const char *plus = line; (plus = strstr(plus, "+0x")); plus++) {
		const char *start = plus, *digits = plus + strlen("+0x");
		struct symbol_ref ref = { 0 };

		if (!starts_with(digits + strspn(digits, "0123456789abcdefABCDEF"), "/0x"))
			continue;
		while (start > since && is_symbol_char(start[-1]))
			start--;

		const char *end = start;
		if (isdigit((uint8_t)*start) || !symbol_ref_scan(&end, arena, &ref))
			continue;
		ref.text = arena_strndup(arena, start, (size_t)(end - start));
		classify(log, since, start, end, &ref);
		vec_push_in(arena, refs, ref);
		add_returning_function(end, arena, refs);
		since = end;
	}
}

/* dump_stack_print_info: "CPU: 0 PID: 1 Comm: init Not tainted RELEASE #1 ...". */
static void read_release(struct log_state *log, const char *line, struct arena *arena)
{
	const char *taint = strstr(line, " Comm: ") ? strcasestr(line, " tainted") : NULL;
	const char *end = taint ? strstr(taint, " #") : NULL;
	const char *start = end ? memrchr(taint, ' ', (size_t)(end - taint)) : NULL;

	if (start && isdigit((uint8_t)start[1]))
		log->release = arena_strndup(arena, start + 1, (size_t)(end - start - 1));
}

void symbol_refs_in_line(struct log_state *log, const char *line, bool is_indented,
                         struct arena *arena, symbol_ref_vec *refs)
{
	struct symbol_ref whole;

	if (symbol_ref_parse(line, arena, &whole)) {
		if (whole.size && (is_indented || log->in_report))
			classify_frame(log, &whole);
		/* In a report, a line of one word or number is not a reference. */
		if (!log->in_report || strchr(line, '+'))
			vec_push_in(arena, refs, whole);
		return;
	}
	if (strcasestr(line, "Call Trace:"))
		log->in_report = true;
	read_release(log, line, arena);
	scan_line(log, line, arena, refs);
}

#include "query/symbol_ref.h"

#include <ctype.h>

#include "base/str.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

static bool is_name_char(char c)
{
	return isalnum((uint8_t)c) || c == '_' || c == '.' || c == '$';
}

static size_t name_length(const char *text, bool with_dashes)
{
	size_t length = 0;

	while (is_name_char(text[length]) || (with_dashes && text[length] == '-'))
		length++;
	return length;
}

static bool skip(const char **text, const char *prefix)
{
	if (!starts_with(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/* Hex after 0x, else in `base`. False if there is no digit, or it does not fit. */
static bool read_number(const char **text, unsigned base, uint64_t *value)
{
	if (skip(text, "0x") || skip(text, "0X"))
		base = 16;

	const char *start = *text;
	for (*value = 0; base == 16 ? isxdigit((uint8_t) * *text) : isdigit((uint8_t) * *text);
	     ++*text) {
		int digit = isdigit((uint8_t) * *text) ? **text - '0'
		                                       : tolower((uint8_t) * *text) - 'a' + 10;

		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return false;
	}
	return *text > start;
}

/* " [MOD]", or with CONFIG_STACKTRACE_BUILD_ID " [MOD BUILD-ID]", as __sprint_symbol writes. */
static void read_module_suffix(const char **text, struct arena *arena, struct symbol_ref *mention)
{
	const char *name = *text + strspn(*text, " ");

	if (!skip(&name, "["))
		return;

	size_t length = name_length(name, true);
	const char *id = name + length + (name[length] == ' ');
	size_t digits = strspn(id, HEX_DIGITS);
	if (!length || id[digits] != ']')
		return;
	mention->module = arena_strndup(arena, name, length);
	mention->build_id = digits ? arena_strndup(arena, id, digits) : NULL;
	*text = id + digits + 1;
}

/* No symbol starts with a digit, and none is as long as an address with only hex digits. */
static bool is_address(const char *text)
{
	size_t digits = strspn(text, HEX_DIGITS);

	return isdigit((uint8_t)*text) || (!text[digits] && (digits == 8 || digits == 16));
}

static bool read_symbol(const char **text, struct arena *arena, struct symbol_ref *mention)
{
	size_t length = name_length(*text, false);

	if (!length)
		return false;
	mention->symbol = arena_strndup(arena, *text, length);
	*text += length;
	if (skip(text, "+") && (!read_number(text, 10, &mention->offset) ||
	                        (skip(text, "/") && !read_number(text, 10, &mention->size))))
		return false;
	read_module_suffix(text, arena, mention);
	return true;
}

bool symbol_ref_parse(const char *text, struct arena *arena, struct symbol_ref *mention)
{
	size_t length = name_length(text, true);

	*mention = (struct symbol_ref){ .text = text };
	if (length && text[length] == ':') {
		/* Digits alone are the code segment that x86 puts before RIP. */
		if (strspn(text, "0123456789") != length)
			mention->module = arena_strndup(arena, text, length);
		text += length + 1;
	}
	if (is_address(text))
		return read_number(&text, 16, &mention->offset) && !*text;
	return read_symbol(&text, arena, mention) && !*text;
}

/* Whether `words` stand in the line before `end`, and not as the tail of another word. */
static bool comes_before(const char *line, const char *end, const char *words)
{
	const char *found = memmem(line, (size_t)(end - line), words, strlen(words));

	return found && (found == line || !is_name_char(found[-1]));
}

/* How the architectures' __show_regs, and __warn, announce the very instruction. */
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
static void mark_frame(struct log_state *log, struct symbol_ref *mention)
{
	mention->is_from_kernel = true;
	if (log->pc && !mention->is_unreliable && streq(log->pc, mention->text))
		log->pc = NULL;
	else
		mention->is_return_address = mention->offset != 0;
}

/* `start` to `end` is where the mention stands in the line. */
static void classify(struct log_state *log, const char *line, const char *start, const char *end,
                     struct symbol_ref *mention)
{
	bool is_probe_hit = start > line && start[-1] == '(' && *end == ')';

	mention->is_from_kernel = true;
	mention->is_unreliable = start - line >= 2 && starts_with(start - 2, "? ");
	if (is_program_counter(line, start)) {
		log->in_report = true;
		log->pc = mention->text;
	} else if (!is_probe_hit && !starts_with(end, " (P)")) { /* arm64's mark for a saved pc */
		mark_frame(log, mention);
	}
}

/* A return probe's hit reads "(CALLER+OFF/SIZE <- FUNCTION)". */
static void add_returning_function(const char *text, struct arena *arena, symbol_ref_vec *mentions)
{
	size_t length = skip(&text, " <- ") ? name_length(text, false) : 0;

	if (length && text[length] == ')' && !isdigit((uint8_t)*text)) {
		const char *name = arena_strndup(arena, text, length);

		vec_push_in(arena, mentions, { .text = name, .symbol = name });
	}
}

static void scan_line(struct log_state *log, const char *line, struct arena *arena,
                      symbol_ref_vec *mentions)
{
	/* Labels are looked for since the last mention, which keeps a long line linear. */
	const char *since = line;

	for (const char *plus = line; (plus = strstr(plus, "+0x")); plus++) {
		const char *start = plus, *digits = plus + strlen("+0x");
		struct symbol_ref mention = { 0 };

		if (!starts_with(digits + strspn(digits, HEX_DIGITS), "/0x"))
			continue;
		while (start > since && is_name_char(start[-1]))
			start--;

		const char *end = start;
		if (isdigit((uint8_t)*start) || !read_symbol(&end, arena, &mention))
			continue;
		mention.text = arena_strndup(arena, start, (size_t)(end - start));
		classify(log, since, start, end, &mention);
		vec_push_in(arena, mentions, mention);
		add_returning_function(end, arena, mentions);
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
                         struct arena *arena, symbol_ref_vec *mentions)
{
	struct symbol_ref whole;

	if (symbol_ref_parse(line, arena, &whole)) {
		if (whole.size && (is_indented || log->in_report))
			mark_frame(log, &whole);
		/* Among a report's lines, a lone word or number is no request. */
		if (!log->in_report || strchr(line, '+'))
			vec_push_in(arena, mentions, whole);
		return;
	}
	if (strcasestr(line, "Call Trace:"))
		log->in_report = true;
	read_release(log, line, arena);
	scan_line(log, line, arena, mentions);
}

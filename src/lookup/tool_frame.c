#include "lookup/tool_frame.h"

#include <ctype.h>

enum {
	LONGEST_SYMBOL = 512 /* KSYM_NAME_LEN */
};

static void skip_spaces(const char **text)
{
	*text += strspn(*text, " ");
}

bool scan_address(const char **text, uint64_t *address)
{
	const char *next = *text;
	bool has_brackets = skip_text(&next, "[<");

	skip_text(&next, "0x");

	size_t digits = strspn(next, HEX_DIGITS);
	if (digits < 8 || digits > 16 || is_symbol_char(next[digits]) || next[digits] == '+' ||
	    !scan_number(&next, 16, address) || (has_brackets && !skip_text(&next, ">]")))
		return false;
	*text = next;
	return true;
}

void scan_sym_addr(const char **text, struct log_ref *ref)
{
	const char *next = *text;
	uint64_t address;

	if ((skip_text(&next, " <") || skip_text(&next, " (")) && scan_address(&next, &address) &&
	    (skip_text(&next, ">") || skip_text(&next, ")"))) {
		ref->address = address;
		*text = next;
	}
}

bool scan_symbol(const char **text, struct arena *arena, struct log_ref *ref)
{
	const char *end = *text;
	size_t length = 0;

	while (length <= LONGEST_SYMBOL && is_symbol_char(end[length]))
		length++;
	if (length > LONGEST_SYMBOL || isdigit((uint8_t)*end) ||
	    !symbol_ref_scan(&end, arena, &ref->ref))
		return false;
	ref->lacks_offset = (*text)[length] != '+';
	/* perf report -g address puts a blank before the offset. */
	if (ref->lacks_offset && starts_with(end, " +") && isdigit((uint8_t)end[2])) {
		end += strlen(" +");
		ref->lacks_offset = !scan_number(&end, 10, &ref->ref.offset);
	}
	/* bcc and perf have their own names for vmlinux. */
	if (ref->ref.module &&
	    (streq(ref->ref.module, "kernel") || starts_with(ref->ref.module, "kernel.")))
		ref->ref.module = ref->ref.build_id = NULL;
	ref->ref.text = arena_strndup(arena, *text, (size_t)(end - *text));
	*text = end;
	return true;
}

/* The lines of a call graph of perf report: "|", "---" and "|--12.50%--". */
static bool skip_call_graph(const char **text)
{
	const char *start = *text;

	*text += strspn(*text, "| ");
	if (skip_text(text, "--")) {
		*text += strspn(*text, "0123456789.%");
		*text += strspn(*text, "- ");
	}
	return *text != start;
}

/* drgn's and libbpf-tools' "#3", crash's "#3 [STACK-ADDRESS]", or memleak's "3" before "[<". */
static bool read_frame_number(const char **text, struct log_ref *frame)
{
	const char *next = *text;
	bool has_hash = skip_text(&next, "#");
	uint64_t number, stack;

	if (!scan_number(&next, 10, &number) || *next != ' ')
		return false;
	skip_spaces(&next);
	if (!has_hash && !starts_with(next, "[<"))
		return false;
	frame->kind = number ? ADDRESS_RETURN : ADDRESS_FIRST_FRAME;
	*text = next;
	if (skip_text(&next, "[") && scan_address(&next, &stack) && skip_text(&next, "] ")) {
		frame->kind = ADDRESS_CRASH_FRAME;
		*text = next;
	}
	return true;
}

/* perf's "(DSO)". A module is "([NAME])", or the path of its file. */
static enum frame_form read_dso(const char *text, struct arena *arena, struct log_ref *frame)
{
	if (streq(text, "(inlined)"))
		return FRAME_INLINED;
	if (*text != '(' || !ends_with(text, ")"))
		return NOT_A_FRAME;

	const char *dso = arena_strndup(arena, text + 1, strlen(text) - 2);
	const char *file = strrchr(dso, '/');
	const char *extension = file ? strstr(file, ".ko") : NULL;
	if (extension)
		frame->ref.module = arena_strndup(arena, file + 1, (size_t)(extension - file - 1));
	else if (*dso == '[' && !strpbrk(dso, ". ") && !streq(dso, "[unknown]"))
		scan_module_suffix(&dso, arena, &frame->ref);
	else if (!is_kernel_address(frame->address) && !strstr(dso, "kernel.") &&
	         !strstr(dso, "vmlinux"))
		return frame->address || file ? FRAME_OF_USER_SPACE : NOT_A_FRAME;
	/* Only the name shows that a frame of s390x is the kernel's. */
	if (frame->ref.symbol && !is_kernel_address(frame->address) &&
	    (frame->ref.module || strstr(dso, "kernel.")))
		frame->address = 0;
	return FRAME_MARKED;
}

/* What follows a symbol: crash's "at ADDRESS", ftrace's "<ADDRESS>", and a module. */
static void read_suffixes(const char **text, struct arena *arena, struct log_ref *frame)
{
	const char *next = *text;

	if (skip_text(&next, " at ") && scan_address(&next, &frame->address)) {
		*text = next;
		scan_module_suffix(text, arena, &frame->ref);
	}
	scan_sym_addr(text, frame);
}

enum frame_form parse_tool_frame(const char *message, struct arena *arena, struct log_ref *frame)
{
	const char *text = message;

	*frame = (struct log_ref){ .kind = ADDRESS_UNKNOWN };
	if (skip_text(&text, "=> "))
		frame->kind = ADDRESS_RETURN;
	else if (skip_call_graph(&text))
		frame->kind = ADDRESS_RET_OR_THIS_IP;
	else
		read_frame_number(&text, frame);

	bool is_marked = text != message;
	/* drgn prints a single frame as "#1 at ADDRESS (SYM+OFF/SIZE) in FUNC at FILE:LINE". */
	if (*message == '#' && skip_text(&text, "at "))
		return scan_address(&text, &frame->address) && is_kernel_address(frame->address) &&
		                       skip_text(&text, " (") && scan_symbol(&text, arena, frame)
		               ? FRAME_MARKED
		               : NOT_A_FRAME;

	const char *address = text;
	size_t address_length = scan_address(&text, &frame->address) ? (size_t)(text - address) : 0;
	skip_spaces(&text);

	/* bcc's tools often print a name as Python's bytes. */
	bool is_quoted = skip_text(&text, "b'");
	if (!skip_text(&text, "[unknown]") && *text && *text != '(' &&
	    !scan_symbol(&text, arena, frame))
		return NOT_A_FRAME;
	if (is_quoted && !skip_text(&text, "'"))
		return NOT_A_FRAME;
	read_suffixes(&text, arena, frame);
	skip_spaces(&text);
	if (!frame->ref.symbol && !address_length)
		return NOT_A_FRAME;
	is_marked |= is_quoted || (frame->address && frame->ref.symbol);

	enum frame_form form = *text       ? read_dso(text, arena, frame)
	                       : is_marked ? FRAME_MARKED
	                                   : FRAME_BARE;
	if (form >= FRAME_BARE && frame->address && !is_kernel_address(frame->address))
		return FRAME_OF_USER_SPACE;
	if (!frame->ref.symbol)
		frame->ref = (struct symbol_ref){ arena_strndup(arena, address, address_length),
			                          .offset = frame->address };
	return form;
}

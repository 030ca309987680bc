#include "lookup/kernel_log.h"

#include <ctype.h>

#include "base/text_lines.h"
#include "kernel/definition.h"
#include "lookup/log_message.h"
#include "lookup/tool_frame.h"

enum {
	LONGEST_OPERAND = 1024,
	CALLER_SLOTS = 61,
};

/* What the last lines of one task or CPU said. Several may print at once. */
struct stack_state {
	bool in_stack;
	bool has_frame;
	bool is_interrupted;  /* the last frame was the entry of an exception or interrupt */
	struct log_ref fault; /* the program counter, until the backtrace has repeated it */
};

struct log_reader {
	struct kernel_log log;
	struct arena *arena;
	struct report_splitter splitter;
	struct stack_state stacks[CALLER_SLOTS];
	uint32_t line;
	bool in_report; /* after the start of an oops or a backtrace, where a word is no operand */
	bool in_map;    /* in the key of a map of bpftrace */
	bool in_user_stack; /* the kernel's stack has ended, and names such as memcpy are libc's */
	bool in_journal;    /* where a blank line ends a record, and not a stack */
	bool has_prose;     /* a line was neither an operand nor a definition */
};

/* "p:EVENT PLACE", "r16 PLACE" or "-:EVENT", but not the "pc :" or "r10: 0" of a register dump. */
static bool looks_like_definition(const char *line)
{
	if (*line != 'p' && *line != 'r' && *line != '-')
		return false;

	const char *rest = line + 1 + (*line == 'r' ? strspn(line + 1, "0123456789") : 0);
	if (*rest == ':')
		return rest[1] && rest[1] != ' ';
	return *line != '-' && *rest == ' ' && rest[1] != ':';
}

static void add_ref(struct log_reader *reader, struct log_ref ref, enum ref_origin origin)
{
	ref.line = reader->line;
	vec_push_in(reader->arena, &reader->log.refs, ref);
	reports_add_refs(&reader->splitter, reader->log.refs.count, origin);
}

static void read_definition(struct log_reader *reader, const char *line)
{
	struct arena *arena = reader->arena;
	struct definition definition;
	const char *why = NULL;
	enum refusal refusal =
		definition_parse(arena_strdup(arena, line), arena, &definition, &why);

	if (refusal != ACCEPTED && !reader->in_report)
		vec_push_in(arena, &reader->log.errors,
		            { reader->line, why ?: refusal_message(refusal) });
	if (refusal != ACCEPTED || definition.kind != DEFINITION_PROBE)
		return;

	const char *event = definition.event ?: "";
	struct symbol_ref ref = {
		.text = definition.place,
		.module = definition.anchor.module,
		.symbol = definition.anchor.symbol,
		.offset = definition.anchor.symbol ? (uint64_t)definition.anchor.offset
		                                   : definition.address,
		.event = definition.group ? arena_printf(arena, "%s/%s", definition.group, event)
		                          : event,
	};
	add_ref(reader, (struct log_ref){ ref, .kind = ADDRESS_INSTRUCTION, .is_operand = true },
	        FROM_OPERAND);
}

/*
 * The assembly that saves the registers of interrupted kernel code. int3 is left out, because it
 * saves the address after itself, as a call does.
 */
static bool is_exception_entry(const struct log_ref *frame)
{
	const char *symbol = frame->ref.symbol;
	static const char *const names[] = {
		"asm_common_interrupt",
		"asm_spurious_interrupt",
		"asm_fred_entrypoint_kernel",
		"end_repeat_nmi",
		"el1_irq",
		"el1_sync",
		"el1_error",
		"pgm_check_handler",
		"io_int_handler",
		"ext_int_handler",
		"mcck_int_handler",
		"ret_from_exception",
	};

	/* This is riscv64's, whose frames have addresses. A driver's function has that name too. */
	if (streq(symbol, "handle_exception"))
		return frame->address && !frame->ref.module;
	if (starts_with(symbol, "asm_exc_") || starts_with(symbol, "asm_sysvec_"))
		return !streq(symbol, "asm_exc_int3");
	if (starts_with(symbol, "el1h_64_") || starts_with(symbol, "el1t_64_"))
		return !ends_with(symbol, "_handler");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (streq(symbol, names[i]))
			return true;
	return false;
}

static bool is_entry_from_user(const char *symbol)
{
	return starts_with(symbol, "entry_SYS") ||
	       (starts_with(symbol, "el0t_") && !ends_with(symbol, "_handler"));
}

static bool is_same_place(const struct log_ref *a, const struct log_ref *b)
{
	return a->ref.text &&
	       (streq(a->ref.text, b->ref.text) || (a->address && a->address == b->address));
}

/* A stack holds return addresses, except where it has the instruction that was interrupted. */
static void push_frame(struct stack_state *stack, struct log_ref *frame)
{
	stack->in_stack = stack->has_frame = true;
	if (frame->ref.is_unreliable)
		return;
	if (is_same_place(&stack->fault, frame)) {
		frame->kind = ADDRESS_INSTRUCTION;
		stack->fault.ref.text = NULL;
	} else if (stack->is_interrupted) {
		frame->kind = ADDRESS_INSTRUCTION;
	}
	stack->is_interrupted = frame->ref.symbol && is_exception_entry(frame);
}

/* False if the line is not just an operand. */
static bool read_operand(struct log_reader *reader, const struct log_line *line,
                         struct stack_state *stack)
{
	struct log_ref operand = { .is_operand = true };

	if (line->has_prefix || reader->in_map ||
	    strnlen(line->message, LONGEST_OPERAND) == LONGEST_OPERAND ||
	    !symbol_ref_parse(line->message, reader->arena, &operand.ref))
		return false;
	if ((operand.ref.size && (line->is_indented || reader->in_report)) ||
	    (reader->in_report && !strchr(line->message, '+') &&
	     (line->is_indented || operand.ref.symbol || !is_kernel_address(operand.ref.offset))) ||
	    (operand.ref.module && streq(operand.ref.module, "kernel")))
		return false;
	operand.ref.text = arena_strdup(reader->arena, line->message);
	/* bpftrace and bcc print a stack as indented lines, and so may a person write a list. */
	if (line->is_indented) {
		operand.kind = stack->has_frame ? ADDRESS_UNKNOWN : ADDRESS_FIRST_FRAME;
		push_frame(stack, &operand);
	} else {
		stack->has_frame = false;
	}
	add_ref(reader, operand, FROM_OPERAND);
	return true;
}

static enum address_kind kind_by_position(const struct log_reader *reader,
                                          const struct log_line *line,
                                          const struct stack_state *stack, enum frame_form form,
                                          const struct log_ref *frame)
{
	/* The kernel prints the address of a frame for which it has no symbol. */
	if (starts_with(line->message, "[<") ||
	    (form == FRAME_BARE && !frame->ref.symbol && reader->in_report && stack->in_stack))
		return ADDRESS_RETURN;
	if (!stack->has_frame)
		return ADDRESS_FIRST_FRAME;
	return form == FRAME_MARKED || reader->in_map ? ADDRESS_RETURN : ADDRESS_UNKNOWN;
}

/* False if the line is not a frame, or is one that the kernel printed with %pS. */
static bool read_tool_frame(struct log_reader *reader, const struct log_line *line,
                            struct stack_state *stack)
{
	struct log_ref frame;
	enum frame_form form = parse_tool_frame(line->message, reader->arena, &frame);
	bool is_numbered = *line->message == '#';

	if (form == NOT_A_FRAME || (frame.ref.size && !is_numbered && !reader->in_map))
		return false;
	if (form == FRAME_OF_USER_SPACE || form == FRAME_INLINED ||
	    (reader->in_map && reader->in_user_stack))
		return true;
	reader->in_user_stack = frame.ref.symbol && is_entry_from_user(frame.ref.symbol);

	/* A word alone is a frame only where it is indented, and the kernel prints none such. */
	if (form == FRAME_BARE && frame.lacks_offset && !reader->in_map &&
	    (reader->in_report || !line->is_indented))
		return false;
	if (frame.kind == ADDRESS_UNKNOWN)
		frame.kind = kind_by_position(reader, line, stack, form, &frame);
	frame.is_optional = true;
	push_frame(stack, &frame);
	add_ref(reader, frame, frame.ref.symbol ? FROM_TOOL : FROM_MESSAGE);
	return true;
}

static void read_message(struct log_reader *reader, const struct log_line *line,
                         struct stack_state *stack)
{
	log_ref_vec *refs = &reader->log.refs;
	size_t first = refs->count;
	enum message_form form = scan_message(line, stack->in_stack, reader->arena, refs);
	enum ref_origin origin = FROM_MESSAGE;

	for (size_t i = first; i < refs->count; i++)
		refs->items[i].line = reader->line;
	if (form == MESSAGE_FRAME) {
		push_frame(stack, vec_last(refs));
		origin = FROM_BACKTRACE;
	} else {
		/* x86 puts markers such as <TASK> among the frames. */
		stack->in_stack = strcasestr(line->whole, "Call Trace:") ||
		                  (stack->in_stack && ends_with(line->message, ">"));
		stack->has_frame = false;
		/* s390x prints the last branch on the next line, in the form of a frame. */
		stack->is_interrupted = starts_with(line->message, "Last Breaking-Event-Address");
		reader->in_report |= stack->in_stack;
	}
	if (form == MESSAGE_PROGRAM_COUNTER) {
		stack->fault = *vec_last(refs);
		reader->in_report = true;
		origin = FROM_REGISTERS;
	}
	if (first < refs->count)
		reports_add_refs(&reader->splitter, refs->count, origin);
}

/* lockdep, drgn and crash number their lines with a #. */
static bool is_comment(const struct log_line *line)
{
	return *line->message == '#' && !isdigit((uint8_t)line->message[1]) && !line->has_time;
}

/* perf script can put "FILE.c:LINE" below each frame. No module has a dot in its name. */
static bool is_source_position(const struct log_line *line)
{
	const char *colon = line->message + strcspn(line->message, ": ");

	return line->is_indented && *colon == ':' && isdigit((uint8_t)colon[1]) &&
	       memchr(line->message, '.', (size_t)(colon - line->message)) && !strchr(colon, '+');
}

static void read_line(struct log_reader *reader, char *text)
{
	struct log_line line = split_log_line(text);
	struct stack_state *stack = &reader->stacks[line.caller % CALLER_SLOTS];

	if (!*line.message) {
		if (!reader->in_journal)
			stack->has_frame = stack->in_stack = false;
		return;
	}
	if (is_comment(&line)) {
		if (starts_with(line.message, "# os release"))
			reports_read_line(&reader->splitter, &line);
		return;
	}
	reader->log.has_content = true;
	if (stack->has_frame && is_source_position(&line))
		return;
	if (read_operand(reader, &line, stack))
		return;
	if (!line.has_prefix && looks_like_definition(line.message)) {
		read_definition(reader, line.message);
		return;
	}
	reader->has_prose = true;
	if (is_journal_field(line.message)) {
		reader->in_journal = true;
		return;
	}
	reader->in_report |= reports_read_line(&reader->splitter, &line);
	if (read_tool_frame(reader, &line, stack))
		return;
	read_message(reader, &line, stack);
	/* The keys of a map are separated by commas. */
	if (*line.message == ',' && !strchr(line.message, ']'))
		return;
	reader->in_user_stack = false;
	reader->in_map = *line.message == '@' && !strchr(line.message, ']') &&
	                 (strchr(line.message, '[') || ends_with(line.message, ":"));
}

/* Among other text, a word or a number on a line of its own need not be meant as a place. */
static void relax_operands(log_ref_vec *refs)
{
	vec_for_each(ref, refs) {
		if (!ref->is_operand || ref->ref.event)
			continue;

		bool is_word = ref->ref.symbol && !strchr(ref->ref.text, '+');
		bool is_frame = ref->kind != ADDRESS_OPERAND;
		bool is_count = !ref->ref.symbol && !ref->ref.module &&
		                !is_kernel_address(ref->ref.offset) &&
		                (is_frame || !starts_with(ref->ref.text, "0x"));

		ref->is_optional = is_word || is_count || (is_frame && ref->ref.symbol);
		ref->lacks_offset = is_word && is_frame;
		/* A tracer names the nearest symbol; only a person counts from _text. */
		ref->is_operand =
			!is_frame || (ref->ref.symbol && (streq(ref->ref.symbol, "_text") ||
		                                          streq(ref->ref.symbol, "_stext")));
	}
}

struct kernel_log read_kernel_log(struct bytes text, struct arena *arena)
{
	struct log_reader reader = { .log.text = text, .arena = arena, .splitter.arena = arena };
	CLEANUP(buffer_free) struct buffer cleaned = { 0 };

	for (struct text_line line; take_line(&text, &line);) {
		reader.line++;
		for (char *rest = clean_log_line(line.text, &cleaned); rest;)
			read_line(&reader, strsep(&rest, "\n"));
	}
	reports_finish(&reader.splitter);
	if (reader.has_prose)
		relax_operands(&reader.log.refs);
	reader.log.reports = reader.splitter.reports;
	return reader.log;
}

/* output/lookups.h: the text forms. */
#include <inttypes.h>

#include "base/str.h"
#include "output/lookups.h"

static void print_position(struct buffer *out, const char *file, uint32_t line)
{
	append_printable(out, file);
	buffer_put_u8(out, ':');
	buffer_put_decimal(out, line);
}

static void print_field(struct buffer *out, const char *label, const char *text)
{
	buffer_printf(out, "  %-9s", label);
	append_printable(out, text);
	buffer_put_u8(out, '\n');
}

static void print_words(struct buffer *out, const char *label, const string_vec *words)
{
	if (!words->count)
		return;
	buffer_printf(out, "  %-8s", label);
	vec_for_each(word, words) {
		buffer_put_u8(out, ' ');
		append_printable(out, *word);
	}
	buffer_put_u8(out, '\n');
}

void print_symbol_info(struct buffer *out, const struct symbol_info *info)
{
	string_vec paths = image_paths(info->image);

	append_printable(out, info->name);
	buffer_put_u8(out, '\n');
	print_field(out, "module", info->image->identity.name);
	vec_for_each(path, &paths)
		print_field(out, "file", *path);
	if (info->symbol) {
		print_field(out, "section", info->section);
		buffer_printf(out, "  range    0x%" PRIx64 "-0x%" PRIx64 " (%" PRIu64 " byte%s)\n",
		              info->start, info->start + info->size, info->size,
		              plural(info->size));
		buffer_printf(out, "  type     %s %s\n", symbol_binding_name(info->symbol),
		              symbol_type_name(info->symbol));
	}
	if (info->source) {
		buffer_append_string(out, "  source   ");
		print_position(out, info->source, info->function->line);
		buffer_put_u8(out, '\n');
	}
	print_words(out, "aliases", &info->aliases);
	print_words(out, "clones", &info->clones);
	if (info->inlined_copies)
		buffer_printf(out, "  inlined  %zu time%s%s\n", info->inlined_copies,
		              plural(info->inlined_copies),
		              info->symbol ? "" : ", and has no symbol");
}

/* printf would take most of the time of a long list of addresses. */
static void put_hex(struct buffer *out, const char *prefix, uint32_t value)
{
	buffer_append_string(out, prefix);
	for (int shift = (31 - __builtin_clz(value | 1)) & ~3; shift >= 0; shift -= 4)
		buffer_put_u8(out, (uint8_t) "0123456789abcdef"[value >> shift & 0xf]);
}

static void print_frame(struct buffer *out, const char *prefix, const struct frame *frame)
{
	buffer_append_string(out, prefix);
	append_printable(out, frame->function);
	if (frame->file) {
		buffer_append_string(out, " at ");
		print_position(out, frame->file, frame->line);
	}
	buffer_put_u8(out, '\n');
}

/* What was asked, where the place alone would not show it. */
static void print_question(struct buffer *out, const struct answer *answer)
{
	const struct symbol_ref *mention = answer->mention;
	bool has_event = mention->event && *mention->event;

	if (mention->is_unreliable)
		buffer_append_string(out, "? ");
	if (!has_event && mention->symbol && streq(mention->symbol, answer->shown.symbol))
		return;
	append_printable(out, has_event ? mention->event : mention->text);
	buffer_append_string(out, " = ");
}

void print_answer(struct buffer *out, const struct answer *answer)
{
	print_question(out, answer);
	append_printable(out, answer->shown.symbol);
	put_hex(out, "+0x", answer->shown.offset);
	put_hex(out, "/0x", answer->shown.size);
	if (is_module(answer->site.at.image)) {
		buffer_append_string(out, " [");
		append_printable(out, answer->site.at.image->identity.name);
		buffer_put_u8(out, ']');
	}
	vec_for_each(frame, &answer->stack)
		print_frame(out, frame == answer->stack.items ? ": " : "    inlined into ", frame);
	vec_for_each(frame, &answer->entered) {
		buffer_append_string(out, "    entry of ");
		append_printable(out, frame->function);
		print_frame(out, ", ", &(struct frame){ "inlined", frame->file, frame->line });
	}
}

static void print_with_source(struct buffer *out, const struct line_listing *listing)
{
	CLEANUP(buffer_free) struct buffer line = { 0 };
	size_t next = 0;

	for (uint32_t number = listing->first; number <= listing->last; number++) {
		bool has_code = next < listing->lines.count && listing->lines.items[next] == number;

		next += has_code;
		if (has_code)
			buffer_printf(out, "%7u", number - listing->base);
		line.size = 0;
		for (const char *c = listing->text.items[number - 1]; *c; c++)
			buffer_append(&line, *c == '\t' ? "        " : c,
			              *c == '\t' ? 8 - line.size % 8 : 1);
		if (line.size)
			buffer_append_string(out, has_code ? "  " : "         ");
		append_printable(out, buffer_string(&line));
		buffer_put_u8(out, '\n');
	}
}

void print_line_listing(struct buffer *out, const struct line_listing *listing)
{
	buffer_put_u8(out, '<');
	if (listing->function) {
		append_printable(out, listing->function);
		buffer_put_u8(out, '@');
	}
	print_position(out, listing->file->path, listing->first - listing->base);
	buffer_append_string(out, ">\n");
	if (listing->text.count) {
		print_with_source(out, listing);
		return;
	}
	vec_for_each(number, &listing->lines)
		buffer_printf(out, "%7u\n", *number - listing->base);
}

/* The text of sym, where, funcs and lines. */
#include <inttypes.h>

#include "base/str.h"
#include "output/lookups.h"
#include "plan/spec.h"

static void start_kernel(struct lookup_output *output, struct target *target, const char *key,
                         bool several_kernels)
{
	struct buffer *out = &output->buffer;
	struct image *kernel = target_kernel(target);

	(void)key;
	output->previous_name = NULL;
	if (!several_kernels)
		return;
	buffer_append_string(out, out->size ? "\n# " : "# ");
	append_printable(out, target_release(target));
	buffer_printf(out, " %s", target_arch(target)->name);
	if (kernel) {
		buffer_put_u8(out, ' ');
		append_printable(out, kernel->identity.build_id);
	}
	buffer_put_u8(out, '\n');
}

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

static void print_names(struct buffer *out, const char *label, const string_vec *names)
{
	if (!names->count)
		return;
	buffer_printf(out, "  %-8s", label);
	vec_for_each(name, names) {
		buffer_put_u8(out, ' ');
		append_printable(out, *name);
	}
	buffer_put_u8(out, '\n');
}

static void print_symbol(struct lookup_output *output, const char *operand,
                         const struct symbol_info *info)
{
	struct buffer *out = &output->buffer;
	string_vec paths = image_paths(info->image);

	(void)operand;
	if (output->previous_name)
		buffer_put_u8(out, '\n');
	output->previous_name = info->name;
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
	print_names(out, "aliases", &info->aliases);
	print_names(out, "clones", &info->clones);
	if (info->inlined_copies)
		buffer_printf(out, "  inlined  %zu time%s%s\n", info->inlined_copies,
		              plural(info->inlined_copies),
		              info->symbol ? "" : ", and has no symbol");
}

/* With printf, formatting would take most of the time for a long list of addresses. */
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

/* The event's name or the reference as written, unless the result starts with the same symbol. */
static void print_reference(struct buffer *out, const struct symbolized *result)
{
	const struct symbol_ref *ref = result->ref;
	bool has_event = ref->event && *ref->event;

	if (ref->is_unreliable)
		buffer_append_string(out, "? ");
	if (!has_event && ref->symbol && streq(ref->symbol, result->shown.symbol))
		return;
	append_printable(out, has_event ? ref->event : ref->text);
	buffer_append_string(out, " = ");
}

static void print_source_line(struct buffer *out, const char *text)
{
	CLEANUP(buffer_free) struct buffer line = { 0 };

	for (text += strspn(text, " \t"); *text; text++)
		buffer_put_u8(&line, *text == '\t' ? ' ' : (uint8_t)*text);
	buffer_append_string(out, "        | ");
	append_printable(out, buffer_string(&line));
	buffer_put_u8(out, '\n');
}

static void print_place(struct lookup_output *output, const struct symbolized *result)
{
	struct buffer *out = &output->buffer;

	print_reference(out, result);
	append_printable(out, result->shown.symbol);
	put_hex(out, "+0x", result->shown.offset);
	put_hex(out, "/0x", result->shown.size);
	if (is_module(result->at.image)) {
		buffer_append_string(out, " [");
		append_printable(out, result->at.image->identity.name);
		buffer_put_u8(out, ']');
	}
	for (size_t i = 0; i < result->stack.count; i++) {
		print_frame(out, i ? "    inlined into " : ": ", &result->stack.items[i]);
		if (i < result->texts.count && result->texts.items[i])
			print_source_line(out, result->texts.items[i]);
	}
	vec_for_each(frame, &result->entered) {
		buffer_append_string(out, "    entry of ");
		append_printable(out, frame->function);
		print_frame(out, ", ", &(struct frame){ "inlined", frame->file, frame->line });
	}
}

/*
 * Escapes what a spec would read as syntax or as a glob. C names have none of it, but a linker's
 * veneers (e843419@...) and Rust's generics do.
 */
static void print_spec_name(struct buffer *out, const char *name)
{
	CLEANUP(buffer_free) struct buffer escaped = { 0 };

	append_spec_name(&escaped, name);
	append_printable(out, buffer_string(&escaped));
}

/* A name that several modules have is printed once. */
static void print_function(struct lookup_output *output, const struct listed_function *function)
{
	if (output->previous_name && streq(output->previous_name, function->name))
		return;
	output->previous_name = function->name;
	print_spec_name(&output->buffer, function->name);
	buffer_put_u8(&output->buffer, '\n');
}

/* A function's lines count from its first, but an editor and a decoded trace count the file's. */
static void print_file_line(struct lookup_output *output, const struct line_listing *listing,
                            uint32_t number)
{
	if (output->is_terminal && listing->function)
		buffer_printf(&output->buffer, "%6u", number);
}

static void print_with_source(struct lookup_output *output, const struct line_listing *listing)
{
	struct buffer *out = &output->buffer;
	CLEANUP(buffer_free) struct buffer line = { 0 };
	size_t next = 0;

	for (uint32_t number = listing->first; number <= listing->last; number++) {
		bool has_code = next < listing->lines.count && listing->lines.items[next] == number;

		next += has_code;
		print_file_line(output, listing, number);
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

static void print_lines(struct lookup_output *output, const char *operand,
                        const struct line_listing *listing)
{
	struct buffer *out = &output->buffer;

	(void)operand;
	buffer_put_u8(out, '<');
	if (listing->function) {
		append_printable(out, listing->function);
		buffer_put_u8(out, '@');
	}
	print_position(out, listing->file->path, listing->first - listing->base);
	buffer_append_string(out, ">\n");
	if (listing->text.count) {
		print_with_source(output, listing);
		return;
	}
	vec_for_each(number, &listing->lines) {
		print_file_line(output, listing, *number);
		buffer_printf(out, "%7u\n", *number - listing->base);
	}
}

const struct lookup_format lookup_text_format = {
	.start_kernel = start_kernel,
	.symbol = print_symbol,
	.place = print_place,
	.function = print_function,
	.lines = print_lines,
};

#include "tracefs/filter_text.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/str.h"

enum {
	MAX_STRING = 255, /* MAX_FILTER_STR_VAL, less its NUL */
	/* A trigger must fit in a page, with its filter. */
	MAX_FILTER_TEXT = 3900
};

struct writer {
	const struct planned_site *site;
	struct arena *arena;
	struct buffer text;
	const char *problem;
};

static bool has_field(const struct planned_site *site, const char *name)
{
	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable && streq(argument->name, name))
			return true;
	return false;
}

/* trace_find_event_field prefers the event's own. All kernels have two names for the others. */
static const char *kernel_field_name(struct writer *writer, struct field_ref field)
{
	const char *name = field_name(field);

	if (field.source == FIELD_PID)
		return "common_pid";
	if (field.argument || !has_field(writer->site, name))
		return name;
	name = field.source == FIELD_COMM ? "COMM" : "CPU";
	if (has_field(writer->site, name))
		writer->problem =
			arena_printf(writer->arena, "the fields %s and %s hide the kernel's",
		                     field_name(field), name);
	return name;
}

/* filter_parse_regex takes a pattern's leading ! for "not", and its leading digit for an index. */
static void put_string(struct writer *writer, const struct filter *filter)
{
	const char *string = filter->string;
	char quote = strchr(string, '"') ? '\'' : '"';
	bool escapes =
		filter->op == FILTER_GLOB && (*string == '!' || isdigit((unsigned char)*string));

	if (strlen(string) + escapes > MAX_STRING)
		writer->problem =
			arena_printf(writer->arena,
		                     "a string in a filter can have at most %d bytes", MAX_STRING);
	buffer_printf(&writer->text, "%c%s%s%c", quote, escapes ? "\\" : "", string, quote);
}

static void put_number(struct writer *writer, const struct filter *filter)
{
	const struct arch *arch = writer->site->site.at.image->arch;
	const struct argument *argument = filter->field.argument;
	uint64_t number = filter->number;

	if (field_is_big_endian(filter->field) && !arch->big_endian) {
		number = swap_network_order(arch, number, argument->display_size);
		if (filter->op >= FILTER_LESS_EQUAL && filter->op <= FILTER_GREATER)
			writer->problem = arena_printf(writer->arena,
			                               "%s is recorded big-endian, and the "
			                               "kernel's filter cannot swap it: "
			                               "only ==, != and & work",
			                               argument->name);
	}
	/* filter_pred_cpu gives false for it. */
	if (filter->field.source == FIELD_CPU && filter->op == FILTER_ANY_BIT)
		writer->problem = "the kernel's filter cannot apply & to cpu";
	if (filter->is_signed)
		buffer_put_decimal(&writer->text, (int64_t)number);
	else
		buffer_printf(&writer->text, number > INT64_MAX ? "0x%" PRIx64 : "%" PRIu64,
		              number);
}

/* `outer` is the operator that it is an operand of. They are declared from the loosest. */
static void put_filter(struct writer *writer, const struct filter *filter, enum filter_op outer)
{
	bool is_grouped = outer == FILTER_NOT || filter->op < outer;

	buffer_append_string(&writer->text, is_grouped ? "(" : "");
	if (filter->op == FILTER_NOT) {
		buffer_put_u8(&writer->text, '!');
		put_filter(writer, filter->left, filter->op);
	} else if (filter->left) {
		put_filter(writer, filter->left, filter->op);
		buffer_printf(&writer->text, " %s ", filter_op_text(filter->op));
		put_filter(writer, filter->right, filter->op);
	} else {
		buffer_printf(&writer->text, "%s %s ", kernel_field_name(writer, filter->field),
		              filter_op_text(filter->op));
		if (filter->string)
			put_string(writer, filter);
		else
			put_number(writer, filter);
	}
	buffer_append_string(&writer->text, is_grouped ? ")" : "");
}

static const char *write_filter(const struct planned_site *site, struct arena *arena,
                                const char **problem)
{
	struct writer writer = { .site = site, .arena = arena };

	*problem = NULL;
	if (!site->filter)
		return NULL;
	put_filter(&writer, site->filter, FILTER_OR);
	*problem = writer.text.size > MAX_FILTER_TEXT
	                   ? "the filter is longer than the kernel allows"
	                   : writer.problem;

	const char *text = arena_strdup(arena, buffer_string(&writer.text));
	buffer_free(&writer.text);
	return text;
}

const char *filter_unavailable(const struct planned_site *site, struct arena *arena)
{
	const char *problem;

	write_filter(site, arena, &problem);
	return problem;
}

const char *filter_text(const struct planned_site *site, struct arena *arena)
{
	return write_filter(site, arena, &(const char *){ NULL });
}

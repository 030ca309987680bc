#include "kernel/fields.h"

#include <ctype.h>

#include "base/str.h"
#include "kernel/named_arguments.h"
#include "kernel/tokens.h"

enum {
	MAX_PARAMETERS_TEXT = 128, /* MAX_BTF_ARGS_LEN */
	MAX_PATHS_TEXT = 256,      /* MAX_DENTRY_ARGS_LEN */
	MAX_RECORD_SIZE = 3072,    /* MAX_PROBE_EVENT_SIZE, on kernels that have it */
};

#define TOO_MANY_ARGUMENTS "a probe has at most 128 arguments"

struct expansion {
	struct btf_function function;
	struct arena *arena;
	string_vec words;
	size_t text_size;
	bool has_all;
	const char **why;
};

/* sprint_nth_btf_arg. The "..." of a variadic function counts, and has no name to read it by. */
static enum refusal add_parameter(struct expansion *expansion, uint64_t index, const char *type)
{
	if (index >= expansion->function.parameter_count)
		return refuse(expansion->why, REFUSED_BAD_ARGUMENT,
		              "the function has no such named parameter");

	const char *word = arena_printf(expansion->arena, "%s%s",
	                                expansion->function.parameters[index].name, type);
	expansion->text_size += strlen(word) + 1;
	if (expansion->text_size > MAX_PARAMETERS_TEXT)
		return refuse(expansion->why, REFUSED_TOO_LONG,
		              "the parameters' names are too long together");
	vec_push_in(expansion->arena, &expansion->words, word);
	return ACCEPTED;
}

static enum refusal expand_all(struct expansion *expansion)
{
	const struct btf_function *function = &expansion->function;

	if (expansion->has_all)
		return refuse(expansion->why, REFUSED_BAD_ARGUMENT, "$arg* can be given only once");
	expansion->has_all = true;
	if (function->presence != BTF_UNKNOWN && !function->parameter_count)
		return refuse(expansion->why, REFUSED_BAD_ARGUMENT,
		              "BTF lists no parameters for $arg*");
	for (size_t i = 0; i < function->parameter_count + function->is_variadic; i++)
		UNLESS_REFUSED(add_parameter(expansion, i, ""));
	return ACCEPTED;
}

/* traceprobe_expand_meta_args: $arg* and an unnamed $argN become the parameters' names. */
static enum refusal expand_word(struct expansion *expansion, const char *word)
{
	const char *number = starts_with(word, "$arg") ? word + strlen("$arg") : NULL;

	if (number && *number == '*')
		return expand_all(expansion);
	if (number && !isdigit((unsigned char)*number))
		return refuse(expansion->why, REFUSED_BAD_ARGUMENT, "$arg takes a number or *");
	if (!number || !expansion->function.parameter_count) {
		vec_push_in(expansion->arena, &expansion->words, word);
		return ACCEPTED;
	}

	uint64_t position = kernel_scan_unsigned(&number, 10);
	if (*number && *number != ':')
		return refuse(expansion->why, REFUSED_BAD_ARGUMENT, "only a type may follow $argN");
	return add_parameter(expansion, position - 1, number);
}

static enum refusal expand_words(const struct fetch_context *context, string_vec *words,
                                 struct arena *arena, struct field_list *list)
{
	struct expansion expansion = { .arena = arena, .why = &list->why };
	bool has_positions = false;

	vec_for_each(word, words)
		has_positions |= starts_with(*word, "$arg");
	if (!has_positions || !context->kernel->features.btf_arguments)
		return ACCEPTED;
	if (!context->is_entry && context->kind != PROBE_KRETPROBE)
		return refuse(&list->why, REFUSED_BAD_ARGUMENT,
		              "parameters can only be read at a function's entry");

	expansion.function = btf_find_function(context->kernel, context->symbol);
	vec_for_each(word, words) {
		list->culprit = *word;
		UNLESS_REFUSED(expand_word(&expansion, *word));
	}
	list->culprit = NULL;
	*words = expansion.words;
	return ACCEPTED;
}

/* generate_probe_arg_name */
static const char *default_name(const char *word, size_t index, struct arena *arena)
{
	const char *source = arena_strndup(arena, word, strcspn(word, ":"));

	return kernel_is_name(source) && !is_path_fetch(word)
	               ? source
	               : arena_printf(arena, "arg%zu", index + 1);
}

/* traceprobe_parse_probe_arg */
static enum refusal name_field(const char *word, struct arena *arena, struct field_list *list,
                               struct field *field)
{
	const char *equals = strchr(word, '=');

	if (equals && equals - word > MAX_FIELD_NAME)
		return refuse(&list->why, REFUSED_TOO_LONG,
		              "a field name has at most 32 characters");
	field->name = equals ? arena_strndup(arena, word, (size_t)(equals - word))
	                     : default_name(word, list->fields.count, arena);
	field->text = equals ? equals + 1 : word;
	if (!kernel_is_name(field->name))
		return refuse(&list->why, REFUSED_BAD_FIELD_NAME,
		              "a field name must be a C identifier");
	if (is_reserved_field(field->name))
		return refuse(&list->why, REFUSED_BAD_FIELD_NAME,
		              "the kernel reserves this field name");
	vec_for_each(earlier, &list->fields)
		if (streq(earlier->name, field->name))
			return refuse(&list->why, REFUSED_BAD_FIELD_NAME,
			              "this field name is used twice");
	return ACCEPTED;
}

enum refusal kernel_count_field(const struct kernel *kernel, struct field_totals *totals,
                                const char *word, struct field_type type, const char **why)
{
	if (++totals->count > MAX_ARGUMENTS)
		return refuse(why, REFUSED_TOO_LONG, TOO_MANY_ARGUMENTS);
	totals->record_size += (size_t)type.size * MAX(type.count, 1);
	if (kernel->features.limits_record && totals->record_size > MAX_RECORD_SIZE)
		return refuse(why, REFUSED_TOO_LONG, "an event's fields have at most 3072 bytes");
	if (is_path_fetch(word))
		totals->paths_size += expand_path_fetch(word, NULL, 0) + 1;
	if (totals->paths_size > MAX_PATHS_TEXT)
		return refuse(why, REFUSED_TOO_LONG, "there are too many %pd and %pD arguments");
	return ACCEPTED;
}

enum refusal kernel_parse_fields(const struct fetch_context *context, const string_vec *words,
                                 struct arena *arena, struct field_list *list)
{
	string_vec expanded = *words;

	*list = (struct field_list){ 0 };
	UNLESS_REFUSED(expand_words(context, &expanded, arena, list));
	if (expanded.count > MAX_ARGUMENTS) {
		if (context->kernel->features.counts_arguments)
			return refuse(&list->why, REFUSED_TOO_LONG, TOO_MANY_ARGUMENTS);
		list->dropped = expanded.count - MAX_ARGUMENTS;
		expanded.count = MAX_ARGUMENTS;
	}
	vec_for_each(word, &expanded) {
		struct parsed_fetch parsed;
		struct field field;

		list->culprit = *word;
		UNLESS_REFUSED(name_field(*word, arena, list, &field));
		UNLESS_REFUSED(kernel_parse_fetch(context, field.text, &parsed, &list->why));
		UNLESS_REFUSED(kernel_count_field(context->kernel, &list->totals, *word,
		                                  parsed.type, &list->why));
		field.type = parsed.type;
		vec_push_in(arena, &list->fields, field);
	}
	list->culprit = NULL;
	return ACCEPTED;
}

#include "plan/filter.h"

#include "base/errno_names.h"
#include "base/str.h"
#include "base/string_list.h"
#include "plan/placement.h"
#include "query/enumerators.h"
#include "query/variables.h"

enum {
	MAX_COMM = 15, /* TASK_COMM_LEN, less its NUL */
	MAX_LISTED_FIELDS = 12
};

static const char *const context_names[] = {
	[FIELD_PID] = "pid", [FIELD_COMM] = "comm", [FIELD_CPU] = "cpu"
};

struct resolver {
	const struct planned_spec *planned;
	const struct planned_site *site;
	struct arena *arena;
	bool hides[ARRAY_SIZE(context_names)]; /* some site has an argument of that name */
};

/* A whole number of either sign, as a constant is before it meets a field's type. */
typedef __int128 wide_int;

const char *field_name(struct field_ref field)
{
	return field.argument ? field.argument->name : context_names[field.source];
}

bool field_is_string(struct field_ref field)
{
	return field.argument ? field_type_is_string(field.argument->field)
	                      : field.source == FIELD_COMM;
}

bool field_is_big_endian(struct field_ref field)
{
	return field.argument && (field.argument->display == DISPLAY_BIG_ENDIAN ||
	                          field.argument->display == DISPLAY_IPV4);
}

bool same_filter(const struct filter *a, const struct filter *b)
{
	if (!a || !b)
		return a == b;
	return a->op == b->op && a->number == b->number &&
	       field_is_big_endian(a->field) == field_is_big_endian(b->field) &&
	       same_filter(a->left, b->left) && same_filter(a->right, b->right);
}

static const struct argument *argument_named(const struct planned_site *site, const char *name)
{
	vec_for_each(argument, &site->arguments)
		if (streq(argument->name, name))
			return argument;
	return NULL;
}

static struct error *no_field_error(const struct resolver *resolver, const char *name)
{
	CLEANUP(buffer_free) struct buffer list = { 0 };
	AUTO_VEC string_vec names = { 0 };

	vec_for_each(argument, &resolver->site->arguments)
		vec_push(&names, argument->name);
	for (enum field_source source = FIELD_PID; source <= FIELD_CPU; source++)
		if (!resolver->hides[source])
			vec_push(&names, context_names[source]);
	append_string_list(&list, &names, MAX_LISTED_FIELDS);
	return error_hint(error_new("there is no field '%s'", name),
	                  "the fields are %s; a variable must be an argument too",
	                  buffer_string(&list));
}

static struct error *find_field(const struct resolver *resolver, const char *name,
                                struct field_ref *field)
{
	bool is_common = starts_with(name, "common_");

	for (enum field_source source = FIELD_PID; source <= FIELD_CPU; source++) {
		if (is_common ? streq(name + strlen("common_"), context_names[source])
		              : streq(name, context_names[source]) && !resolver->hides[source]) {
			*field = (struct field_ref){ source, NULL };
			return NULL;
		}
	}

	const struct argument *argument = argument_named(resolver->site, name);
	if (!argument)
		return no_field_error(resolver, name);
	if (argument->unavailable)
		return error_new("%s is unavailable: %s", name, argument->unavailable);
	if (argument->field.count)
		return error_new("%s is an array: record one element of it", name);
	if (!*argument->field.name)
		return error_new("the kernel chooses the type of %s: give it a :TYPE", name);
	*field = (struct field_ref){ FIELD_ARGUMENT, argument };
	return NULL;
}

static struct error *compare_string(const struct filter_spec *spec, struct filter *filter)
{
	if (spec->constant.kind != CONSTANT_STRING)
		return error_new("%s is a string, so quote what it is compared with", spec->field);
	if (spec->op != FILTER_EQUAL && spec->op != FILTER_NOT_EQUAL && spec->op != FILTER_GLOB)
		return error_new("%s is a string, which takes ==, != and ~", spec->field);
	if (filter->field.source == FIELD_COMM && spec->op != FILTER_GLOB &&
	    strlen(spec->constant.text) > MAX_COMM)
		return error_new("a task's name is cut to %d bytes: write \"%.*s\"", MAX_COMM,
		                 MAX_COMM, spec->constant.text);
	filter->string = spec->constant.text;
	return NULL;
}

/* The field's own enum comes first, then error numbers, then whatever enum the code there sees. */
static struct error *named_value(const struct resolver *resolver, const struct argument *argument,
                                 const char *name, wide_int *value)
{
	const struct site *site = &resolver->site->site;
	struct c_type scope = { site->at.image, NO_UNIT, VOID_TYPE };
	struct enumerator found;

	if (argument && argument->enum_type) {
		scope = *argument->enum_type;
	} else if (errno_number(name)) {
		*value = errno_number(name);
		return NULL;
	} else {
		scope.unit = site_prototype(site, resolver->arena).unit;
	}

	struct error *error = find_enumerator(scope, name, &found);
	if (error && errno_number(name)) {
		error_free(error);
		*value = errno_number(name);
		return NULL;
	}
	if (error)
		return error->hint
		               ? error
		               : error_hint(error, "debug info has no macros: write the number");
	*value = found.is_signed ? (wide_int)(int64_t)found.value : (wide_int)found.value;
	return NULL;
}

static struct error *constant_value(const struct resolver *resolver, const struct filter_spec *spec,
                                    struct field_ref field, wide_int *value)
{
	const struct constant_spec *constant = &spec->constant;
	unsigned size = field.argument ? field.argument->field.size : sizeof(int32_t);

	*value = constant->magnitude;
	if (constant->kind == CONSTANT_STRING && size == 1 && strlen(constant->text) == 1)
		*value = (unsigned char)*constant->text;
	else if (constant->kind == CONSTANT_STRING || spec->op == FILTER_GLOB)
		return error_hint(error_new("%s is a number, not a string", spec->field),
		                  "to compare the text that it points at, record it with :string");
	if (constant->kind == CONSTANT_IPV4 && (size != 4 || !field_is_big_endian(field)))
		return error_new("%s is not known to be an IPv4 address: record it with :ipv4",
		                 spec->field);
	if (constant->kind == CONSTANT_NAME)
		TRY(named_value(resolver, field.argument, constant->text, value));
	if (constant->is_negative)
		*value = -*value;
	return NULL;
}

static bool is_ordering(enum filter_op op)
{
	return op >= FILTER_LESS_EQUAL && op <= FILTER_GREATER;
}

/*
 * An unsigned result, such as a pointer, has its errors at the top, and they are displayed as
 * negative. So that they are ordered as that, the comparison is joined with one that tells them.
 */
static void order_errors_first(struct filter *filter, bool is_negative, uint64_t mask,
                               struct arena *arena)
{
	bool wants_less = filter->op == FILTER_LESS || filter->op == FILTER_LESS_EQUAL;
	struct filter side = { .op = wants_less ? FILTER_GREATER_EQUAL : FILTER_LESS,
		               .field = filter->field,
		               .number = mask - MAX_ERRNO + 1 };

	*filter = (struct filter){ .op = wants_less == is_negative ? FILTER_AND : FILTER_OR,
		                   .left = arena_copy(arena, filter, sizeof(*filter)),
		                   .right = arena_copy(arena, &side, sizeof(side)) };
}

static struct error *compare_number(const struct resolver *resolver, const struct filter_spec *spec,
                                    struct filter *filter)
{
	const struct argument *argument = filter->field.argument;
	unsigned bits = argument ? 8U * argument->field.size : 32;
	uint64_t mask = UINT64_MAX >> (64 - bits);
	wide_int value, half = (wide_int)1 << (bits - 1);

	TRY(constant_value(resolver, spec, filter->field, &value));
	filter->is_signed = !argument || field_type_is_signed(argument->field);

	bool has_errors = argument && argument->display == DISPLAY_ERRNO && !filter->is_signed;
	bool is_exact = is_ordering(spec->op) || filter->is_signed;
	wide_int least = filter->is_signed || !is_exact ? -half : has_errors ? -MAX_ERRNO : 0;
	wide_int most = filter->is_signed && spec->op != FILTER_ANY_BIT ? half - 1 : mask;

	if (value < least || value > most)
		return error_new("%s%s is outside the range of %s, which is %s %u-bit number",
		                 spec->constant.is_negative ? "-" : "", spec->constant.text,
		                 spec->field, filter->is_signed ? "a signed" : "an unsigned", bits);
	if (!filter->is_signed && !has_errors && !value && spec->op == FILTER_LESS)
		return error_new("%s is unsigned, so it is never below 0: record it with :s%u",
		                 spec->field, bits);
	filter->number = (uint64_t)value & mask;
	if (filter->is_signed && filter->number >> (bits - 1))
		filter->number |= ~mask;
	if (has_errors && is_ordering(spec->op))
		order_errors_first(filter, value < 0, mask, resolver->arena);
	return NULL;
}

static struct error *resolve_filter(const struct resolver *resolver, const struct filter_spec *spec,
                                    const struct filter **resolved)
{
	if (!spec)
		return NULL;

	struct filter *filter = arena_new(resolver->arena, struct filter);
	*resolved = filter;
	filter->op = spec->op;
	if (!spec->field) {
		TRY(resolve_filter(resolver, spec->left, &filter->left));
		return resolve_filter(resolver, spec->right, &filter->right);
	}
	TRY(find_field(resolver, spec->field, &filter->field));
	return field_is_string(filter->field) ? compare_string(spec, filter)
	                                      : compare_number(resolver, spec, filter);
}

static struct error *resolve_site(const struct resolver *resolver, struct planned_site *site)
{
	const struct spec *spec = resolver->planned->spec;
	const struct filter *filter = NULL;
	action_vec actions = { 0 };

	TRY(error_wrap(resolve_filter(resolver, spec->filter, &filter), "filter"));
	vec_for_each(wanted, &spec->actions) {
		struct action *action =
			vec_push_in(resolver->arena, &actions, { .kind = wanted->kind });

		if (wanted->field)
			TRY(error_wrap(find_field(resolver, wanted->field, &action->key), "hist"));
		action->is_log2 = action->key.argument &&
		                  action->key.argument->spec->kind == ARGUMENT_DURATION;
	}
	site->filter = filter;
	site->actions = actions;
	return NULL;
}

struct error *resolve_filters(const struct plan *plan, struct planned_spec *planned)
{
	struct resolver resolver = { .planned = planned,
		                     .arena = target_arena(plan->kernel->target) };
	CLEANUP(error_free_p) struct error *first = NULL;
	bool has_site = false;

	if (!planned->spec->filter && !planned->spec->actions.count)
		return NULL;
	vec_for_each(site, &planned->sites)
		for (enum field_source source = FIELD_PID; source <= FIELD_CPU; source++)
			resolver.hides[source] |= !!argument_named(site, context_names[source]);
	vec_for_each(site, &planned->sites) {
		resolver.site = site;

		CLEANUP(error_free_p) struct error *error = resolve_site(&resolver, site);
		has_site |= !error;
		if (!error || !site->is_printed)
			continue;
		site->refusal = REFUSED_FILTER;
		site->refusal_detail = arena_strdup(resolver.arena, error->message);
		if (!first)
			first = TAKE(error);
	}
	choose_printed_sites(plan, planned);
	return has_site ? NULL : TAKE(first);
}

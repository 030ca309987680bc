#include "plan/field_names.h"

#include "base/str.h"
#include "kernel/fetch.h"
#include "kernel/tokens.h"

/* Other languages, and C with $ or UTF-8, have names that the kernel does not take. */
static char *as_identifier(const char *name, struct arena *arena)
{
	char *legal = arena_printf(arena, "%s%s", *name >= '0' && *name <= '9' ? "_" : "", name);

	for (char *c = legal; *c; c++)
		if (!(*c >= 'a' && *c <= 'z') && !(*c >= 'A' && *c <= 'Z') &&
		    !(*c >= '0' && *c <= '9'))
			*c = '_';
	if (strlen(legal) > MAX_FIELD_NAME)
		legal[MAX_FIELD_NAME] = '\0';
	return legal;
}

const char *take_field_name(struct string_map *taken, const char *wanted, struct arena *arena)
{
	bool is_legal = kernel_is_name(wanted) && strlen(wanted) <= MAX_FIELD_NAME;
	const char *base = is_legal ? wanted : as_identifier(wanted, arena);
	const char *name = base;

	for (unsigned n = 1; is_reserved_field(name) || string_map_get(taken, name).number; n++) {
		const char *suffix = arena_printf(arena, "_%u", n);

		name = arena_printf(arena, "%.*s%s", MAX_FIELD_NAME - (int)strlen(suffix), base,
		                    suffix);
	}
	string_map_slot(taken, name)->number = 1;
	return name;
}

/* The last member of the preferred path, as perf has it; raw fetches as the kernel numbers them. */
static const char *default_name(const struct argument_spec *spec, size_t index, struct arena *arena)
{
	if (spec->kind == ARGUMENT_RAW)
		return arena_printf(arena, "arg%zu", index + 1);

	const struct step *step = vec_last(&spec->expression.paths.items[0]);
	while (!step->name)
		step--;
	return step->name + (*step->name == '$');
}

struct error *field_names(const argument_spec_vec *specs, struct arena *arena, const char ***names)
{
	CLEANUP(string_map_free) struct string_map taken = { 0 };

	if (specs->count > MAX_ARGUMENTS)
		return error_new("a probe takes at most %d arguments", MAX_ARGUMENTS);
	*names = arena_array(arena, const char *, specs->count);
	for (size_t i = 0; i < specs->count; i++) {
		const char *given = specs->items[i]->name;

		if (given && string_map_slot(&taken, given)->number++)
			return error_new("two arguments are named '%s'", given);
		(*names)[i] = given;
	}
	for (size_t i = 0; i < specs->count; i++) {
		const struct argument_spec *spec = specs->items[i];

		if (!spec->name && !argument_expands(spec))
			(*names)[i] = take_field_name(&taken, default_name(spec, i, arena), arena);
	}
	return NULL;
}

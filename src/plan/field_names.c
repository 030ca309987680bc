#include "plan/field_names.h"

#include "base/str.h"
#include "kernel/fetch.h"
#include "plan/event_name.h"

const char *take_field_name(struct string_map *taken, const char *wanted, struct arena *arena)
{
	const char *base = legal_name(wanted, arena);

	if (strlen(base) > MAX_FIELD_NAME)
		base = arena_strndup(arena, base, MAX_FIELD_NAME);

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

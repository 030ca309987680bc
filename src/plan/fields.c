#include "plan/fields.h"

#include "base/str.h"
#include "kernel/fetch.h"

enum {
	MAX_MODULE_NAME = 56,
	MAX_SYMBOL_NAME = 512,
	/* The longest "p:GROUP/EVENT MODULE:SYMBOL+OFFSET". */
	MAX_HEAD = 2 + 2 * (MAX_EVENT_NAME + 1) + MAX_MODULE_NAME + MAX_SYMBOL_NAME + 11
};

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

const char *claim_field_name(struct string_map *taken, const char *wanted, struct arena *arena)
{
	const char *base = as_identifier(wanted, arena);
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

	const struct step *step = vec_last(&spec->paths.items[0]);
	while (step->kind == STEP_INDEX)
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

		if (!spec->name && (spec->kind == ARGUMENT_PATH || spec->kind == ARGUMENT_RAW))
			(*names)[i] = claim_field_name(&taken, default_name(spec, i, arena), arena);
	}
	return NULL;
}

/* At most: no element is larger than a word. */
static size_t record_size(const char *type)
{
	const char *length = type ? strchr(type, '[') : NULL;

	return 8 * (length ? strtoul(length + 1, NULL, 0) : 1);
}

void take_field_room(struct field_room *room, struct argument *argument)
{
	if (!argument->fetch)
		return;

	struct field_room after = {
		room->count + 1,
		room->text_size + strlen(" =:") + strlen(argument->name) + strlen(argument->fetch) +
			(argument->type ? strlen(argument->type) : 0),
		room->record_size + record_size(argument->type),
	};
	if (after.count <= MAX_ARGUMENTS && after.text_size <= MAX_DEFINITION - MAX_HEAD &&
	    after.record_size <= MAX_RECORD_SIZE) {
		*room = after;
		return;
	}
	*argument =
		(struct argument){ .name = argument->name,
		                   .unavailable = "the definition has no room for more arguments",
		                   .c_type = argument->c_type };
}

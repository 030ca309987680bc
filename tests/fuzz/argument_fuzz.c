/* Any text is refused, or gives paths that parse back to themselves. */
#include "base/str.h"
#include "plan/argument_spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_path(const step_vec *path, struct arena *arena)
{
	const char *text = path_string(path, path->count, arena);
	const struct argument_spec *again;
	CLEANUP(error_free_p) struct error *error = argument_parse(text, arena, &again);

	/* Decimal indexes and a pair of parentheses for each cast can take it past the limits. */
	if (error ? !strstr(error->message, "longer than") && !strstr(error->message, "nested")
	          : again->expression.paths.count != 1 ||
	                    again->expression.paths.items[0].count != path->count ||
	                    !streq(path_string(&again->expression.paths.items[0], path->count,
	                                       arena),
	                           text))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct argument_spec *spec;
	CLEANUP(error_free_p)
	struct error *error =
		argument_parse(arena_strndup(&arena, (const char *)data, size), &arena, &spec);

	if (!error)
		vec_for_each(path, &spec->expression.paths)
			check_path(path, &arena);
	return 0;
}

#include "plan/module_or_function.h"

#include "base/str.h"
#include "kernel/tokens.h"
#include "query/named.h"
#include "target/snapshot.h"

static bool has_two_meanings(const struct spec *spec)
{
	if (spec->syntax_error || !spec->module || spec->is_optional || spec->file ||
	    spec->point != POINT_ENTRY || spec->functions.count != 1)
		return false;
	return streq(spec->functions.items[0], "*") || kernel_is_name(spec->functions.items[0]);
}

static bool has_function(struct target *target, const char *name)
{
	AUTO_VEC named_function_vec found = { 0 };

	find_named(target, NULL, name, &found, &(struct entry_misses){ 0 });
	return found.count;
}

/* A word that is neither stays a module, so that the error is about that. */
static bool means_function(struct target *target, const char *word)
{
	target_vec chosen = targets_chosen_with(target);

	vec_for_each(each, &chosen)
		if (target_has_image(*each, word))
			return false;
	vec_for_each(each, &chosen)
		if (has_function(*each, word))
			return true;
	return false;
}

const struct spec *spec_as_meant(struct target *target, const struct spec *spec)
{
	struct arena *arena = target_arena(target);

	if (!has_two_meanings(spec) || !means_function(target, spec->module))
		return spec;

	struct spec *meant = arena_copy(arena, spec, sizeof(*spec));
	const char *name = spec->functions.items[0];

	meant->point = streq(name, "*") ? POINT_EVERY_LINE : POINT_LABEL;
	meant->label = meant->point == POINT_LABEL ? name : NULL;
	meant->module = NULL;
	meant->functions = (string_vec){ 0 };
	vec_push_in(arena, &meant->functions, spec->module);
	return meant;
}

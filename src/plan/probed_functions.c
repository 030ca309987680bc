#include "plan/probed_functions.h"

#include "base/str.h"
#include "kernel/features.h"

enum {
	/* Each spec that is added makes it likelier that one needs all units after all. */
	MAX_SPECS = 16
};

/* Lines are found through their file, and calls through their callers. */
static bool stays_in_its_functions(const struct spec *spec)
{
	vec_for_each(name, &spec->functions)
		if (is_glob(*name))
			return false;
	return spec->functions.count && !spec->file &&
	       (spec->point == POINT_ENTRY || spec->point == POINT_OFFSET ||
	        spec->point == POINT_RETURN || spec->point == POINT_LATENCY);
}

void list_probed_functions(const spec_vec *specs, string_vec *names)
{
	if (specs->count > MAX_SPECS)
		return;
	vec_for_each(spec, specs)
		if (!stays_in_its_functions(spec))
			return;
	vec_for_each(spec, specs)
		vec_for_each(name, &spec->functions)
			vec_push(names, *name);
	list_feature_functions(names);
}

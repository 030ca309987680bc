#include "plan/plan.h"

#include "base/str.h"

const char *spec_status_name(enum spec_status status)
{
	static const char *const names[] = {
		[SPEC_OK] = "ok",
		[SPEC_PARTIAL] = "partial",
		[SPEC_REFUSED] = "refused",
		[SPEC_MISSING] = "missing",
	};

	return names[status];
}

size_t count_unavailable(const struct planned_site *site)
{
	size_t count = 0;

	vec_for_each(argument, &site->arguments)
		count += argument->unavailable != NULL;
	return count;
}

void add_module_once(image_vec *modules, struct image *image, struct arena *arena)
{
	if (!image || !is_module(image))
		return;
	vec_for_each(known, modules)
		if (*known == image)
			return;
	vec_push_in(arena, modules, image);
}

bool spec_failed(const struct planned_spec *planned, bool strict)
{
	if (planned->status == SPEC_MISSING)
		return !planned->spec->is_optional;
	if (planned->is_too_large || (!planned->printed_count && !planned->spec->is_optional))
		return true;
	return strict && planned->status != SPEC_OK;
}

void plan_add_note(struct plan *plan, const char *note)
{
	if (!note)
		return;
	vec_for_each(known, &plan->notes)
		if (streq(*known, note))
			return;
	vec_push_in(target_arena(plan->kernel->target), &plan->notes, note);
}

#include "target/calls.h"

#include "base/str.h"
#include "target/target_state.h"

call_vec image_calls_in(struct image *image, struct range range, struct arena *arena)
{
	_Static_assert(offsetof(struct call, place) == 0, "image_rows_in reads it there");
	call_vec found = { 0 };

	found.items =
		image_rows_in(image, CHUNK_CALLS, sizeof(struct call), range, arena, &found.count);
	return found;
}

call_vec image_calls_to(struct image *image, place_t callee, struct arena *arena)
{
	table rows = image_rows_with_key(image, CHUNK_CALLERS, callee);
	call_vec found = { 0 };

	vec_for_each(row, &rows)
		vec_push_in(
			arena, &found,
			{ .place = row->first, .callee = callee, .flags = (unsigned)row->second });
	return found;
}

call_vec image_calls_of_import(struct image *module, const char *name, struct arena *arena)
{
	table rows = image_rows_with_key(module, CHUNK_IMPORT_CALLS, import_key(name));
	call_vec found = { 0 };

	vec_for_each(row, &rows) {
		if (row > rows.items && row->first == row[-1].first)
			continue;

		call_vec here =
			image_calls_in(module, (struct range){ row->first, row->first + 1 }, arena);
		vec_for_each(call, &here)
			if (call->import && streq(call->import, name))
				vec_push_in(arena, &found, *call);
	}
	return found;
}

image_vec target_modules_calling(struct target *target, const char *name)
{
	return target_modules_with_keys(
		target, &(struct module_key){ CHUNK_IMPORT_CALLS, import_key(name) }, 1);
}

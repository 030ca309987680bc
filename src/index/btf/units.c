#include "index/btf/units.h"

enum {
	/* Fewer names than this, or a smaller share of all, can be in order by chance. */
	LEAST_SORTED = 12,
	LEAST_SORTED_SHARE = 4,
};

/* Later versions of pahole compare all functions of a name, and then write them out by name. */
static bool has_sorted_functions(const struct btf_file *file, uint32_t base_strings)
{
	size_t count = 0, run = 0, longest = 0;
	const char *previous = "";

	vec_for_each(type, &file->types) {
		if (type->kind != BTF_FUNC || type->name < base_strings ||
		    type->name - base_strings >= file->strings.size)
			continue;

		const char *name = (const char *)file->strings.data + (type->name - base_strings);
		run = strcmp(previous, name) <= 0 ? run + 1 : 1;
		longest = MAX(longest, run);
		previous = name;
		count++;
	}
	return longest == count ||
	       (longest >= LEAST_SORTED && longest >= count / LEAST_SORTED_SHARE);
}

/* pahole writes a unit's types, and then its functions with their prototypes and tags. */
void number_units(struct btf_file *file, uint32_t base_strings)
{
	uint32_t unit = 0;
	bool starts_unit = true;

	if (has_sorted_functions(file, base_strings))
		return;
	vec_for_each(type, &file->types) {
		if (type->kind == BTF_FUNC) {
			unit += starts_unit;
			type->size = unit;
			starts_unit = false;
		} else if (type->kind != BTF_FUNC_PROTO && type->kind != BTF_DECL_TAG) {
			starts_unit = true;
		}
	}
}

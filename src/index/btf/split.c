#include "index/btf/split.h"

/* Every offset that a name has, ascending, once each. The caller frees them. */
static u32_vec name_offsets(const struct btf_file *split)
{
	u32_vec offsets = { 0 };

	vec_for_each(type, &split->types) {
		vec_push(&offsets, type->name);
		vec_for_each(member, &type->members)
			vec_push(&offsets, member->name);
	}
	vec_sort_unique(&offsets, compare_u32);
	return offsets;
}

static bool starts_string(struct bytes strings, size_t offset)
{
	return !offset || !strings.data[offset - 1];
}

/*
 * Deduplication leaves no unused string, so the highest offset is that of the last string. That
 * tells where the module's own strings start, which is where the base's end.
 */
static void infer_strings(const struct btf_file *split, struct btf_base *base)
{
	AUTO_VEC u32_vec offsets = name_offsets(split);
	size_t in_base = 0;

	if (!offsets.count || !split->strings.size)
		return;

	size_t last = split->strings.size - 1;
	while (!starts_string(split->strings, last))
		last--;
	if (*vec_last(&offsets) <= last)
		return;

	uint32_t size = *vec_last(&offsets) - (uint32_t)last;
	vec_for_each(offset, &offsets) {
		if (*offset < size)
			in_base++;
		else if (!starts_string(split->strings, *offset - size))
			return;
	}
	base->strings_size = size;
	for (size_t i = 0; in_base && i < BTF_SAMPLED_NAMES; i++)
		base->names[i] = offsets.items[(i + 1) * (in_base - 1) / BTF_SAMPLED_NAMES];
}

/* No number is beyond the last type, and something refers to the last FUNC_PROTO. */
static void infer_types(const struct btf_file *split, struct btf_base *base)
{
	uint32_t highest = 0, count = 0, last_prototype = 0;

	vec_for_each(type, &split->types) {
		count++;
		if (type->kind == BTF_FUNC_PROTO)
			last_prototype = count;
		highest = MAX(highest, type->type);
		vec_for_each(member, &type->members)
			highest = MAX(highest, member->type);
	}
	base->least_types = highest - MIN(highest, count);
	base->most_types = last_prototype ? highest - MIN(highest, last_prototype) : MAX_BTF_TYPES;
}

struct btf_base infer_base(const struct btf_file *split)
{
	struct btf_base base = { 0 };

	infer_strings(split, &base);
	infer_types(split, &base);
	return base;
}

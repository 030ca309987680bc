#include "index/dwarf/tags.h"

#include "base/map.h"

struct tag_finder {
	struct arena arena;
	struct map records;   /* by id */
	struct map ambiguous; /* the ids of tags that have several definitions */
	struct map reaches;   /* by id: the result of reaches_ambiguous */
};

enum reach {
	REACH_UNKNOWN,
	REACH_NO,
	REACH_YES
};

static const struct type *find_type(struct tag_finder *finder, type_id id)
{
	const struct type_record *record = map_get(&finder->records, id).pointer;

	return record ? type_unpack(record->packed, &finder->arena) : NULL;
}

static type_id tag_of(const struct type *definition)
{
	struct type tag = { .kind = TYPE_TAG,
		            .tagged = definition->kind,
		            .name = definition->name,
		            .scope = definition->scope };
	CLEANUP(buffer_free) struct buffer packed = { 0 };

	type_pack(&tag, &packed);
	return type_identify(&tag, buffer_bytes(&packed));
}

/* Whether following a type's members reaches an ambiguous tag, passing no other tag. */
static bool reaches_ambiguous(struct tag_finder *finder, type_id id)
{
	enum reach known = (enum reach)map_get(&finder->reaches, id).number;

	if (known != REACH_UNKNOWN)
		return known == REACH_YES;

	const struct type *type = find_type(finder, id);
	bool reaches = map_get(&finder->ambiguous, id).number;
	if (type && type->kind != TYPE_FUNCTION) {
		reaches = reaches || reaches_ambiguous(finder, type->target);
		vec_for_each(member, &type->members)
			reaches = reaches || reaches_ambiguous(finder, member->type);
	}
	map_slot(&finder->reaches, id)->number = reaches ? REACH_YES : REACH_NO;
	return reaches;
}

/* Adds to `listed` the definitions that share a tag. `definitions` must be sorted. */
static void find_ambiguous(struct tag_finder *finder, const type_record_vec *types,
                           const u64_vec *definitions, struct map *listed)
{
	CLEANUP(map_free) struct map first_definitions = { 0 };

	for (size_t i = 0; i < definitions->count; i++) {
		const type_id *id = &definitions->items[i];
		uint64_t prefix = *id >> TAG_PREFIX_SHIFT;

		if (!(i && id[-1] >> TAG_PREFIX_SHIFT == prefix) &&
		    !(i + 1 < definitions->count && id[1] >> TAG_PREFIX_SHIFT == prefix))
			continue;
		if (!finder->records.count)
			vec_for_each(record, types)
				map_slot(&finder->records, record->id)->pointer = (void *)record;

		const struct type *definition = find_type(finder, *id);
		if (!definition)
			continue;

		type_id tag = tag_of(definition);
		union map_value *first = map_slot(&first_definitions, tag);
		if (first->number) {
			map_add(&finder->ambiguous, tag);
			map_add(listed, first->number);
			map_add(listed, *id);
		}
		first->number = *id;
	}
}

void list_tags(const type_record_vec *types, const struct unit_facts *units, size_t unit_count,
               bool lacks_units, table *rows)
{
	struct tag_finder finder = { 0 };
	CLEANUP(map_free) struct map listed = { 0 };
	AUTO_VEC u64_vec definitions = { 0 };

	vec_for_each(record, types)
		if (type_record_is_definition(*record))
			vec_push(&definitions, record->id);
	vec_sort(&definitions, compare_u64);
	find_ambiguous(&finder, types, &definitions, &listed);
	vec_for_each(id, &definitions) {
		if (lacks_units || (finder.ambiguous.count && reaches_ambiguous(&finder, *id)))
			map_add(&listed, *id);
		if (!map_get(&listed, *id).number)
			vec_push(rows, tag_row(*id, 0));
	}
	for (size_t unit = 0; listed.count && unit < unit_count; unit++)
		vec_for_each(id, &units[unit].definitions)
			if (map_get(&listed, *id).number)
				vec_push(rows, tag_row(*id, unit + 1));

	arena_free(&finder.arena);
	map_free(&finder.records);
	map_free(&finder.ambiguous);
	map_free(&finder.reaches);
}

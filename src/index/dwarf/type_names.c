#include "index/dwarf/type_names.h"

#include "base/map.h"

/* A typedef or an enum. */
struct named_type {
	type_id id;
	const struct type *type;
	u64_vec keys;
};

/* A name that a type declares, and what it stands for: the typedef's id, or a constant. */
struct declaration {
	uint64_t name_hash;
	uint64_t meaning;
	struct named_type *type;
};

struct name_lister {
	struct arena arena;
	VEC(struct named_type *) types;
	VEC(struct declaration) declarations;
	struct map listed; /* by id: the struct named_type whose units are listed */
};

static void declare(struct name_lister *lister, struct named_type *named, const char *name,
                    uint64_t meaning, uint64_t key)
{
	vec_push(&lister->declarations, { hash_string(name), meaning, named });
	vec_for_each(known, &named->keys)
		if (*known == key)
			return;
	vec_push_in(&lister->arena, &named->keys, key);
}

static void add_type(struct name_lister *lister, struct type_record record)
{
	const struct type *type = type_unpack(record.packed, &lister->arena);
	struct named_type *named = arena_new(&lister->arena, struct named_type);

	if (!type)
		return;
	*named = (struct named_type){ .id = record.id, .type = type };
	vec_push(&lister->types, named);
	if (type->kind == TYPE_TYPEDEF)
		declare(lister, named, type->name, record.id, typedef_key(type->name));
	vec_for_each(member, &type->members)
		declare(lister, named, member->name, enumerator_bits(member),
		        enumerator_key(member->name));
}

static void find_ambiguous(struct name_lister *lister)
{
	CLEANUP(map_free) struct map firsts = { 0 };
	CLEANUP(map_free) struct map ambiguous = { 0 };

	vec_for_each(declaration, &lister->declarations) {
		union map_value *slot = map_slot(&firsts, declaration->name_hash);
		const struct declaration *first = slot->pointer;

		if (!first)
			slot->pointer = declaration;
		else if (first->meaning != declaration->meaning)
			map_add(&ambiguous, declaration->name_hash);
	}
	vec_for_each(declaration, &lister->declarations)
		if (map_get(&ambiguous, declaration->name_hash).number)
			map_slot(&lister->listed, declaration->type->id)->pointer =
				declaration->type;
}

static void add_rows(const struct named_type *named, uint64_t unit_plus_one, table *rows)
{
	vec_for_each(key, &named->keys)
		vec_push(rows, { *key, named->id, unit_plus_one });
}

void list_type_names(const type_record_vec *types, const struct unit_facts *units,
                     size_t unit_count, table *rows)
{
	struct name_lister lister = { 0 };

	vec_for_each(record, types)
		if (type_record_kind(*record) == TYPE_TYPEDEF ||
		    type_record_kind(*record) == TYPE_ENUM)
			add_type(&lister, *record);
	find_ambiguous(&lister);
	vec_for_each(named, &lister.types)
		if (!map_get(&lister.listed, (*named)->id).pointer)
			add_rows(*named, 0, rows);
	for (size_t unit = 0; lister.listed.count && unit < unit_count; unit++) {
		vec_for_each(id, &units[unit].definitions) {
			const struct named_type *named = map_get(&lister.listed, *id).pointer;

			if (named)
				add_rows(named, unit + 1, rows);
		}
	}

	arena_free(&lister.arena);
	vec_free(&lister.types);
	vec_free(&lister.declarations);
	map_free(&lister.listed);
}

#include "target/type_names.h"

#include "base/str.h"
#include "target/debug.h"
#include "target/some_units.h"
#include "target/target_state.h"

bool image_knows_type_names(struct image *image)
{
	return image_has(image, FACT_TYPE_NAMES) || image_relies_on_btf(image);
}

static bool has_name(const struct type *type, enum name_kind kind, const char *name)
{
	if (kind != NAME_OF_ENUMERATOR)
		return (kind == NAME_OF_TYPEDEF) == (type->kind == TYPE_TYPEDEF) &&
		       streq(type->name, name);
	vec_for_each(member, &type->members)
		if (type->kind == TYPE_ENUM && streq(member->name, name))
			return true;
	return false;
}

static uint64_t name_key(enum name_kind kind, const char *name)
{
	return kind == NAME_OF_ENUMERATOR ? enumerator_key(name) : typedef_key(name);
}

static enum chunk_kind table_of(enum name_kind kind)
{
	return kind == NAME_OF_TAG ? CHUNK_TAGS : CHUNK_TYPE_NAMES;
}

static void add_btf_types(struct image *image, u32_vec numbers, tag_definition_vec *found)
{
	vec_for_each(number, &numbers)
		vec_push_in(target_arena(image->target), found,
		            { .type = btf_type_id(image, *number) });
}

static tag_definition_vec btf_types_named(struct image *image, enum name_kind kind,
                                          const char *name)
{
	tag_definition_vec found = { 0 };

	if (kind == NAME_OF_ENUMERATOR)
		add_btf_types(image, btf_find_enums_with(image, name), &found);
	else if (kind == NAME_OF_TYPEDEF)
		add_btf_types(image, btf_find(image, BTF_TYPEDEF, name), &found);
	else
		for (enum btf_kind tagged = BTF_STRUCT; tagged <= BTF_ENUM; tagged++)
			add_btf_types(image, btf_find(image, tagged, name), &found);
	return found;
}

tag_definition_vec image_types_named(struct image *image, enum name_kind kind, const char *name)
{
	if (image_relies_on_btf(image))
		return btf_types_named(image, kind, name);

	struct arena *arena = target_arena(image->target);
	table rows = image_rows_with_key(image, table_of(kind), name_key(kind, name));
	tag_definition_vec found = { 0 };
	bool is_wanted = false;

	need_all_units(image);
	vec_for_each(row, &rows) {
		type_id id = table_row_type(table_of(kind), row);

		if (row == rows.items || row[-1].first != row->first) {
			is_wanted = has_name(image_type(image, id), kind, name);
			if (is_wanted)
				vec_push_in(arena, &found, { .type = id });
		}
		if (is_wanted && row->second)
			vec_push_in(arena, &vec_last(&found)->units, (uint32_t)(row->second - 1));
	}
	return found;
}

image_vec target_modules_naming(struct target *target, enum name_kind kind, const char *name)
{
	const struct module_key keys[] = { { table_of(kind), name_key(kind, name) },
		                           { CHUNK_BTF_TAGS, name_key(kind, name) } };

	return target_modules_with_keys(target, keys, ARRAY_SIZE(keys));
}

image_vec target_modules_naming_by_base(struct target *target, const char *name)
{
	struct image *kernel = target_kernel(target);
	u64_vec pages = image_btf_header(kernel) ? image_chunk_keys(kernel, CHUNK_BTF_STRINGS)
	                                         : (u64_vec){ 0 };

	vec_for_each(first, &pages) {
		CLEANUP(arena_free) struct arena arena = { 0 };
		const struct btf_string_page *page =
			image_chunk_in(&arena, kernel, CHUNK_BTF_STRINGS, *first);

		for (size_t at = 0; page && at < page->bytes.size;) {
			const char *string = (const char *)page->bytes.data + at;
			struct module_key key = { CHUNK_BTF_TAGS,
				                  btf_base_tag_key((uint32_t)(page->first + at)) };

			if (streq(string, name))
				return target_modules_with_keys(target, &key, 1);
			at += strlen(string) + 1;
		}
	}
	return (image_vec){ 0 };
}

static void list_btf_types(struct image *image, u64_vec *ids)
{
	for (uint32_t i = 0; i < image_btf_header(image)->type_count; i++) {
		uint32_t number = btf_first_number(image) + i;
		const struct btf_type *type = btf_type_at(image, number);

		if (type->kind == BTF_ENUM || type->kind == BTF_TYPEDEF ||
		    (type->name && (type->kind == BTF_STRUCT || type->kind == BTF_UNION)))
			vec_push_in(target_arena(image->target), ids, btf_type_id(image, number));
	}
}

static void list_table_types(struct image *image, enum chunk_kind kind, struct map *seen,
                             u64_vec *ids)
{
	u64_vec keys = image_chunk_keys(image, kind);

	vec_for_each(key, &keys) {
		const table *rows = image_chunk(image, kind, *key);

		for (size_t i = 0; rows && i < rows->count; i++)
			if (map_add(seen, table_row_type(kind, &rows->items[i])))
				vec_push_in(target_arena(image->target), ids,
				            table_row_type(kind, &rows->items[i]));
	}
}

u64_vec image_named_types(struct image *image)
{
	CLEANUP(map_free) struct map seen = { 0 };
	u64_vec ids = { 0 };

	need_all_units(image);
	if (image_relies_on_btf(image)) {
		list_btf_types(image, &ids);
	} else {
		list_table_types(image, CHUNK_TAGS, &seen, &ids);
		list_table_types(image, CHUNK_TYPE_NAMES, &seen, &ids);
	}
	return ids;
}

/* target/debug.h: variables, frames and types. */
#include "base/str.h"
#include "facts/scope_pack.h"
#include "facts/table_pack.h"
#include "store/rows.h"
#include "target/debug.h"
#include "target/some_units.h"
#include "target/target_state.h"

static scope_vec page_scopes(struct image *image, enum chunk_kind kind, uint32_t id)
{
	const struct scope_page *page = image_chunk(image, kind, id);

	if (page && id - page->first_id < page->bodies.count)
		return page->bodies.items[id - page->first_id];
	return (scope_vec){ 0 };
}

scope_vec image_scopes(struct image *image, const struct body *body)
{
	scope_vec scopes = page_scopes(image, CHUNK_SCOPES, body->id);
	size_t last = scopes.count;

	while (last && scopes.items[last - 1].parent != NO_PARENT)
		last--;
	if (last && scopes.items[last - 1].instance + 1 == body->instances.count)
		return scopes;

	image_corrupt(image, "a function's variables");
	scopes = (scope_vec){ 0 };
	for (uint32_t i = 0; i < body->instances.count; i++)
		vec_push_in(target_arena(image->target), &scopes,
		            { .instance = i, .parent = NO_PARENT });
	return scopes;
}

variable_vec image_globals(struct image *image, uint32_t unit)
{
	scope_vec scopes = page_scopes(image, CHUNK_GLOBALS, unit);

	return scopes.count ? scopes.items[UNIT_GLOBALS].variables : (variable_vec){ 0 };
}

const struct variable *image_external(struct image *image, const char *name, uint32_t *unit)
{
	table rows = image_rows_with_key(image, CHUNK_GLOBAL_NAMES, global_name_key(name));

	need_all_units(image);
	vec_for_each(row, &rows) {
		variable_vec globals = image_globals(image, (uint32_t)row->first);
		vec_for_each(variable, &globals) {
			if (variable->is_external && streq(variable->name, name)) {
				*unit = (uint32_t)row->first;
				return variable;
			}
		}
	}
	return NULL;
}

const struct variable *image_only_static(struct image *image, const char *name, uint32_t *unit)
{
	u64_vec keys = image_chunk_keys(image, CHUNK_GLOBALS);
	const struct variable *found = NULL;

	need_all_units(image);
	vec_for_each(key, &keys) {
		const struct scope_page *page = image_chunk(image, CHUNK_GLOBALS, *key);

		for (uint32_t i = 0; page && i < page->bodies.count; i++) {
			variable_vec globals = image_globals(image, (uint32_t)*key + i);

			vec_for_each(variable, &globals) {
				if (variable->is_external || !streq(variable->name, name))
					continue;
				if (found)
					return NULL;
				found = variable;
				*unit = (uint32_t)*key + i;
			}
		}
	}
	return found;
}

prototype_vec image_prototypes(struct image *image, const char *name, struct arena *arena)
{
	table rows = image_rows_with_key(image, CHUNK_GLOBAL_NAMES, global_name_key(name));
	prototype_vec found = { 0 };

	need_units_with_function(image, name);
	vec_for_each(row, &rows) {
		scope_vec scopes = page_scopes(image, CHUNK_GLOBALS, (uint32_t)row->first);

		for (size_t i = UNIT_FIRST_PROTOTYPE; i < scopes.count; i++) {
			const variable_vec *names = &scopes.items[UNIT_PROTOTYPE_NAMES].variables;
			size_t index = i - UNIT_FIRST_PROTOTYPE;

			if (index >= names->count || !streq(names->items[index].name, name))
				continue;

			struct scope *scope = arena_copy(arena, &scopes.items[i], sizeof(*scope));
			scope->result = names->items[index].type;
			vec_push_in(arena, &found, { scope, (uint32_t)row->first });
		}
	}
	return found;
}

bool image_frame_at(struct image *image, place_t place, struct frame_rule *rule)
{
	const table *rows = image_chunk(image, CHUNK_FRAMES, place);
	size_t after = rows ? vec_upper_bound(rows, key, place) : 0;

	if (!after || !rows->items[after - 1].first)
		return false;
	rule->reg = (uint16_t)(rows->items[after - 1].first - 1);
	rule->offset = (int32_t)rows->items[after - 1].second;
	return true;
}

const struct type *image_type(struct image *image, type_id id)
{
	static const struct type nothing = { .kind = TYPE_VOID, .name = "" };
	static const struct type unknown = { .kind = TYPE_FOREIGN, .name = "?" };

	if (id == VOID_TYPE)
		return &nothing;

	union map_value *known = map_slot(&image->target->types, id);
	if (!known->pointer)
		known->pointer = map_get(&image->target->made_types, id).pointer;
	if (!known->pointer)
		known->pointer = (void *)btf_type_by_id(image->target, id);
	if (known->pointer)
		return known->pointer;

	struct arena *arena = target_arena(image->target);
	struct bytes packed = read_type_record(image->state->cached, id, arena);
	const struct type *type = type_unpack(packed, arena);
	if (!type || type_identify(type, packed) != id) {
		image_corrupt(image, "a type");
		type = &unknown;
	}
	known->pointer = (void *)type;
	return type;
}

type_id target_make_type(struct target *target, const struct type *type)
{
	CLEANUP(buffer_free) struct buffer packed = { 0 };
	struct arena *arena = target_arena(target);

	type_pack(type, &packed);

	type_id id = type_identify(type, buffer_bytes(&packed));
	union map_value *made = map_slot(&target->made_types, id);
	if (!made->pointer)
		made->pointer =
			(void *)type_unpack(arena_copy_bytes(arena, buffer_bytes(&packed)), arena);
	return id;
}

tag_definition_vec image_tag_definitions(struct image *image, type_id tag, uint32_t unit)
{
	struct arena *arena = target_arena(image->target);
	const struct type *wanted = image_type(image, tag);

	if (image_relies_on_btf(image))
		return btf_tag_definitions(image, wanted);

	table rows = image_rows_with_key(image, CHUNK_TAGS, tag >> TAG_PREFIX_SHIFT);
	tag_definition_vec definitions = { 0 };

	vec_for_each(row, &rows) {
		type_id id = tag_row_definition(row);

		if (!definitions.count || vec_last(&definitions)->type != id) {
			/* Other names can have the same prefix. */
			const struct type *type = image_type(image, id);
			if (type->kind != wanted->tagged || type->scope != wanted->scope ||
			    !streq(type->name, wanted->name))
				continue;
			vec_push_in(arena, &definitions, { .type = id });
		}
		if (row->second)
			vec_push_in(arena, &vec_last(&definitions)->units,
			            (uint32_t)(row->second - 1));
	}
	vec_for_each(definition, &definitions)
		if (definition_lists_unit(definition, unit))
			return (tag_definition_vec){ .items = definition, .count = 1 };
	need_all_units(image);
	return definitions;
}

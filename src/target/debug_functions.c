/* target/debug.h: functions, files, units, bodies and labels. */
#include "base/map.h"
#include "facts/body_pack.h"
#include "facts/catalog_pack.h"
#include "facts/table_pack.h"
#include "store/rows.h"
#include "target/debug.h"
#include "target/some_units.h"
#include "target/symbols.h"
#include "target/target_state.h"

enum {
	MAX_PATCHABLE_BYTES = 64
};

static const void *catalog_item(struct image *image, enum chunk_kind kind, uint32_t id, size_t size)
{
	const struct catalog_page *page = image_chunk(image, kind, id);

	if (page && id - page->first_id < page->count)
		return (const uint8_t *)page->items + (id - page->first_id) * size;
	image_corrupt(image, "a table of names");
	return NULL;
}

const struct function *image_function(struct image *image, uint32_t id)
{
	static const struct function unknown = { .name = "?", .file = NO_FILE };

	return catalog_item(image, CHUNK_FUNCTIONS, id, sizeof(unknown)) ?: &unknown;
}

const struct source_file *image_file(struct image *image, uint32_t id)
{
	static const struct source_file none = { .path = "" }, unknown = { .path = "?" };

	if (id == NO_FILE)
		return &none;
	return catalog_item(image, CHUNK_FILES, id, sizeof(unknown)) ?: &unknown;
}

const struct unit *image_unit(struct image *image, uint32_t id)
{
	static const struct unit unknown = { .path = "?", .producer = "" };

	return catalog_item(image, CHUNK_UNITS, id, sizeof(unknown)) ?: &unknown;
}

static struct body *load_body(struct image *image, uint32_t id)
{
	struct arena *arena = &image->target->body_arena;
	struct body_row row;
	struct body *body =
		read_body_row(image->state->cached, id, &row) ? body_unpack(id, &row, arena) : NULL;

	if (body)
		return body;
	image_corrupt(image, "a function's inline instances");
	body = arena_new(arena, struct body);
	body->id = id;
	vec_push_in(arena, &body->instances, { .parent = NO_PARENT, .call_file = NO_FILE });
	return body;
}

const struct body *image_body(struct image *image, uint32_t id)
{
	if (!image->state->bodies.count)
		vec_push(&image->target->with_bodies, image);

	union map_value *known = map_slot(&image->state->bodies, id);

	if (!known->pointer)
		known->pointer = load_body(image, id);
	return known->pointer;
}

void target_forget_bodies(struct target *target)
{
	if (target->body_arena.size < KEPT_BYTES)
		return;
	vec_for_each(image, &target->with_bodies)
		map_free(&(*image)->state->bodies);
	target->with_bodies.count = 0;
	arena_free(&target->body_arena);
}

const struct body *image_body_at(struct image *image, place_t place)
{
	const table *ranges = image_chunk(image, CHUNK_BODY_RANGES, place);
	size_t after = ranges ? vec_upper_bound(ranges, key, place) : 0;
	const struct table_row *range = after ? &ranges->items[after - 1] : NULL;
	struct line_row row;

	if (range && place - range->key < range->first)
		return image_body(image, (uint32_t)range->second);
	/* A line shows that the place is in a unit that was read. */
	if (image_lacks_units(image) && !image_line_at(image, place, &row))
		need_all_units(image);
	return NULL;
}

place_t body_start(struct image *image, const struct body *body)
{
	place_t entry = body->instances.items[0].entry;
	struct symbol_group group = image_symbols_at(image, entry);
	place_t symbol = group.count ? group.symbols[0].place : entry;

	if (symbol == entry || entry - symbol > MAX_PATCHABLE_BYTES ||
	    entry - symbol >= group_size(group) || image_body_at(image, symbol))
		return entry;
	return symbol;
}

const struct body *body_starting_at(struct image *image, place_t place)
{
	const struct body *body = image_body_at(image, place);
	uint32_t size = body ? 0 : group_size(image_symbols_at(image, place));

	if (size)
		body = image_body_at(image, place + size - 1);
	return body && body_start(image, body) == place ? body : NULL;
}

duplicated_entry_vec image_duplicated_entries(struct image *image, const struct body *body,
                                              uint32_t instance, struct arena *arena)
{
	table rows = image_rows_with_key(image, CHUNK_DUPLICATED_ENTRIES,
	                                 duplicated_entry_key(body, instance));
	duplicated_entry_vec entries = { 0 };

	vec_for_each(row, &rows) {
		struct duplicated_entry entry = duplicated_entry_of(row);

		entry.place += body->instances.items[instance].entry;
		if (entry.instance == instance)
			vec_push_in(arena, &entries, entry);
	}
	return entries;
}

label_vec image_labels(struct image *image, const struct body *body)
{
	const label_vec *chunk = image_chunk(image, CHUNK_LABELS, body->id);
	size_t end = chunk ? vec_upper_bound(chunk, body, body->id) : 0, first = end;

	for (; first && chunk->items[first - 1].body == body->id; first--) {
		if (chunk->items[first - 1].instance >= body->instances.count) {
			image_corrupt(image, "a label");
			return (label_vec){ 0 };
		}
	}
	return first < end ? (label_vec){ chunk->items + first, end - first, 0 } : (label_vec){ 0 };
}

u32_vec function_bodies(const struct function_hit *hit)
{
	return body_list_unpack(hit->row.bodies, target_arena(hit->image->target));
}

u32_vec file_functions(const struct file_hit *hit)
{
	return body_list_unpack(image_file(hit->image, hit->row.id)->functions,
	                        target_arena(hit->image->target));
}

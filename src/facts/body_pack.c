#include "facts/body_pack.h"

static void put_number(struct buffer *out, int64_t number)
{
	buffer_put_decimal(out, number);
	buffer_put_u8(out, ',');
}

static void close_array(struct buffer *out)
{
	out->size -= out->data[out->size - 1] == ',';
	buffer_put_u8(out, ']');
}

void body_pack(const struct body *body, struct buffer *out)
{
	place_t entry = body->instances.items[0].entry;

	buffer_put_u8(out, '[');
	vec_for_each(instance, &body->instances) {
		buffer_put_u8(out, '[');
		put_number(out, instance->function);
		put_number(out, (int32_t)instance->parent);
		put_number(out, (int64_t)(instance->entry - entry));
		put_number(out, (int32_t)instance->call_file);
		put_number(out, instance->call_line);
		put_number(out,
		           2 * (int64_t)instance->entry_view + instance->called_from_definition);
		buffer_put_u8(out, '[');
		for (size_t i = 0; i < instance->range_count; i++) {
			struct range range = instance->ranges[i];
			put_number(out, (int64_t)(range.start - instance->entry));
			put_number(out, (int64_t)(range.end - range.start));
		}
		close_array(out);
		buffer_append(out, "],", 2);
	}
	close_array(out);
}

/*
 * Only the shape above is read, and by hand: a JSON library would allocate for each of a
 * kernel's five million numbers.
 */
struct cursor {
	const char *next;
	bool failed;
};

static bool accept(struct cursor *in, char expected)
{
	if (*in->next != expected)
		return false;
	in->next++;
	return true;
}

static void expect(struct cursor *in, char expected)
{
	in->failed |= !accept(in, expected);
}

/* Takes the comma after it too. Negative numbers wrap. */
static uint64_t read_number(struct cursor *in)
{
	bool negative = accept(in, '-');
	const char *next = in->next;
	uint64_t number = 0;

	for (; *next >= '0' && *next <= '9'; next++)
		number = number * 10 + (uint64_t)(*next - '0');
	in->failed |= next == in->next;
	in->next = next + (*next == ',');
	return negative ? -number : number;
}

static void read_instance(struct cursor *in, place_t body_entry, struct instance *instance,
                          range_vec *ranges)
{
	size_t first_range = ranges->count;

	expect(in, '[');
	instance->function = (uint32_t)read_number(in);
	instance->parent = (uint32_t)read_number(in);
	instance->entry = body_entry + read_number(in);
	instance->call_file = (uint32_t)read_number(in);
	instance->call_line = (uint32_t)read_number(in);

	uint64_t marks = read_number(in);
	instance->entry_view = (uint32_t)(marks / 2);
	instance->called_from_definition = marks % 2;
	expect(in, '[');
	while (!in->failed && !accept(in, ']') && ranges->count < ranges->capacity) {
		place_t start = instance->entry + read_number(in);
		uint64_t size = read_number(in);
		in->failed |= size > UINT32_MAX - place_offset(start);
		ranges->items[ranges->count++] = (struct range){ start, start + size };
	}
	expect(in, ']');
	instance->ranges = ranges->items + first_range;
	instance->range_count = (uint32_t)(ranges->count - first_range);
}

struct body *body_unpack(uint32_t id, const struct body_row *row, struct arena *arena)
{
	struct body *body = arena_new(arena, struct body);
	struct cursor in = { .next = row->instances };
	range_vec ranges = { 0 };
	size_t arrays = 0, commas = 0;

	for (const char *next = row->instances; *next; next++) {
		arrays += *next == '[';
		commas += *next == ',';
	}
	/* Each instance has two arrays, and six commas or more beside its ranges' two each. */
	size_t count = arrays / 2;
	if (count == 0 || commas < 6 * count)
		return NULL;
	vec_reserve_in(arena, &body->instances, count);
	vec_reserve_in(arena, &ranges, (commas - 6 * count) / 2 + 1);
	body->id = id;
	body->unit = row->unit;
	body->instances.count = count;
	expect(&in, '[');
	for (size_t i = 0; i < count && !in.failed; i++) {
		struct instance *instance = &body->instances.items[i];
		read_instance(&in, row->entry, instance, &ranges);
		expect(&in, i + 1 < count ? ',' : ']');
		in.failed |= i ? instance->parent >= i : instance->parent != NO_PARENT;
	}
	return in.failed || *in.next ? NULL : body;
}

u32_vec body_list_unpack(struct bytes packed, struct arena *arena)
{
	struct reader in = reader_of(packed);
	u32_vec ids = { 0 };

	vec_reserve_in(arena, &ids, packed.size);
	for (uint32_t id = 0; reader_left(&in);)
		ids.items[ids.count++] = id += (uint32_t)read_varint(&in);
	return ids;
}

#include "facts/body_pack.h"

#include "base/memory.h"

enum {
	COMMA = 0xa,
	RANGES = 0xb,
	NEXT_INSTANCE = 0xc,
	MINUS = 0xd,
	RANGES_FROM_ENTRY = 0xe,
	END = 0xf
};

/* With its sign and the separator after it. */
enum {
	LONGEST_NUMBER = 22,
	NUMBERS_BEFORE_RANGES = 6
};

/* These write one symbol to a byte, and give the end. */
static uint8_t *put_number(uint8_t *out, int64_t number, uint8_t separator)
{
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

	*out = MINUS;
	out += number < 0;
	for (uint64_t higher = rest; higher >= 10; higher /= 10)
		out++;

	uint8_t *digit = out;
	do
		*digit-- = (uint8_t)(rest % 10);
	while (rest /= 10);
	out[1] = separator;
	return out + 2;
}

static uint8_t *put_instance(uint8_t *out, const struct instance *instance, place_t body_entry)
{
	bool starts_at_entry =
		instance->range_count && instance->ranges[0].start == instance->entry;

	out = put_number(out, instance->function, COMMA);
	out = put_number(out, (int32_t)instance->parent, COMMA);
	out = put_number(out, (int64_t)(instance->entry - body_entry), COMMA);
	out = put_number(out, (int32_t)instance->call_file, COMMA);
	out = put_number(out, instance->call_line, COMMA);
	out = put_number(out, 2 * (int64_t)instance->entry_view + instance->called_from_definition,
	                 starts_at_entry ? RANGES_FROM_ENTRY : RANGES);
	for (size_t i = 0; i < instance->range_count; i++) {
		struct range range = instance->ranges[i];
		if (i || !starts_at_entry)
			out = put_number(out, (int64_t)(range.start - instance->entry), COMMA);
		out = put_number(out, (int64_t)(range.end - range.start), COMMA);
	}
	out -= instance->range_count != 0;
	*out = NEXT_INSTANCE;
	return out + 1;
}

void body_pack(const struct body *body, struct buffer *out)
{
	size_t start = out->size;

	vec_for_each(instance, &body->instances) {
		size_t numbers = NUMBERS_BEFORE_RANGES + 2 * (size_t)instance->range_count;
		uint8_t *end = put_instance(buffer_reserve(out, numbers * LONGEST_NUMBER + 1),
		                            instance, body->instances.items[0].entry);
		out->size = (size_t)(end - out->data);
	}

	uint8_t *symbols = out->data + start;
	size_t count = out->size - start;
	symbols[count - 1] = END;
	for (size_t i = 0; i < count / 2; i++)
		symbols[i] = (uint8_t)(symbols[2 * i] << 4 | symbols[2 * i + 1]);
	out->size = start + count / 2;
}

/* Over symbols that have a byte each, and an END after the last. */
struct cursor {
	const uint8_t *next;
	bool failed;
};

static uint8_t peek(const struct cursor *in)
{
	return *in->next;
}

/* `expected` is not END, so this never moves past the last one. */
static bool accept(struct cursor *in, uint8_t expected)
{
	bool found = peek(in) == expected;

	in->next += found;
	return found;
}

/* Takes a comma after it too. Negative numbers wrap. */
static inline uint64_t read_number(struct cursor *in)
{
	bool negative = accept(in, MINUS);
	const uint8_t *digit = in->next;
	uint64_t number = 0;

	for (; *digit <= 9; digit++)
		number = number * 10 + *digit;
	in->failed |= digit == in->next;
	in->next = digit + (*digit == COMMA);
	return negative ? -number : number;
}

static void read_instance(struct cursor *in, place_t body_entry, struct instance *instance,
                          range_vec *ranges)
{
	size_t first_range = ranges->count;

	instance->function = (uint32_t)read_number(in);
	instance->parent = (uint32_t)read_number(in);
	instance->entry = body_entry + read_number(in);
	instance->call_file = (uint32_t)read_number(in);
	instance->call_line = (uint32_t)read_number(in);

	uint64_t flags = read_number(in);
	instance->entry_view = (uint32_t)(flags / 2);
	instance->called_from_definition = flags % 2;

	bool at_entry = accept(in, RANGES_FROM_ENTRY);
	in->failed |= !at_entry && !accept(in, RANGES);
	for (; !in->failed && peek(in) != NEXT_INSTANCE && peek(in) != END &&
	       ranges->count < ranges->capacity;
	     at_entry = false) {
		place_t start = instance->entry + (at_entry ? 0 : read_number(in));
		uint64_t size = read_number(in);
		in->failed |= size > UINT32_MAX - place_offset(start);
		ranges->items[ranges->count++] = (struct range){ start, start + size };
	}
	instance->ranges = ranges->items + first_range;
	instance->range_count = (uint32_t)(ranges->count - first_range);
}

struct body *body_unpack(uint32_t id, const struct body_row *row, struct arena *arena)
{
	struct body *body = arena_new(arena, struct body);
	size_t symbol_count = 2 * row->instances.size;
	AUTO_FREE uint8_t *symbols = xmalloc(symbol_count + 1);
	struct cursor in = { .next = symbols };
	range_vec ranges = { 0 };
	size_t seen[END + 1] = { 0 };

	for (size_t i = 0; i < row->instances.size; i++) {
		uint8_t byte = row->instances.data[i];

		seen[symbols[2 * i] = byte >> 4]++;
		seen[symbols[2 * i + 1] = byte & 0xf]++;
	}
	symbols[symbol_count] = END;

	size_t count = seen[NEXT_INSTANCE] + 1, commas = seen[COMMA];
	/* An instance has five commas, and two more for each range after its first. */
	if (commas < 5 * count)
		return NULL;
	vec_reserve_in(arena, &body->instances, count);
	vec_reserve_in(arena, &ranges, count + (commas - 5 * count) / 2);
	body->id = id;
	body->unit = row->unit;
	body->instances.count = count;
	for (size_t i = 0; i < count && !in.failed; i++) {
		struct instance *instance = &body->instances.items[i];
		read_instance(&in, row->entry, instance, &ranges);
		in.failed |= i + 1 < count ? !accept(&in, NEXT_INSTANCE) : peek(&in) != END;
		in.failed |= i ? instance->parent >= i : instance->parent != NO_PARENT;
	}
	/* A closing END is stored only where it fills the last byte. */
	return in.failed || symbols + symbol_count - in.next > 1 ? NULL : body;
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

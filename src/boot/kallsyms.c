/*
 * The tables are in one of these orders, each aligned to 8 bytes, or to 4 in the last:
 *
 *   to 6.3    offsets, relative_base, num_syms, names, markers, [seqs_of_names], token_table,
 *             token_index
 *   from 6.4  num_syms, names, markers, token_table, token_index, offsets, relative_base,
 *             seqs_of_names
 *   in 7.x    the same without relative_base, as each offset is from its own address
 */
#include "boot/kallsyms.h"

#include "boot/bytes.h"

enum {
	TOKEN_COUNT = 256,
	SYMBOLS_PER_MARKER = 256,
	SEQUENCE_SIZE = 3,
	NAME_LIMIT = 512 + 1, /* KSYM_NAME_LEN, and the type's letter */
	NAMES_WITHIN = 64 << 20,
	/* These bound the time that a crafted file can take. */
	MAX_TOKEN_TABLES = 8,
	MAX_WALKS = 64,
};

struct tokens {
	bool big_endian;
	uint64_t start; /* of kallsyms_token_table */
	uint64_t end;   /* of kallsyms_token_index */
	struct bytes text[TOKEN_COUNT];
};

struct layout {
	uint8_t alignment;
	uint8_t marker_size; /* a pointer's before 4.20 */
	bool has_sequences;  /* between the markers and the token table */
};

static const struct layout layouts[] = {
	{ 8, 4, false },
	{ 8, 4, true },
	{ 4, 4, false },
	{ 8, 8, false },
};

struct names {
	bool big_endian;
	struct layout layout;
	uint64_t count;
	uint64_t num_syms; /* the offsets of three tables */
	uint64_t start;
	uint64_t markers;
};

/* Whether kallsyms_token_index is at `index`, for a table whose token "0" is at `zero`. */
static bool read_tokens(struct bytes bytes, uint64_t zero, uint64_t index, struct tokens *tokens)
{
	uint64_t start = zero - number_at(bytes, index + 2 * (uint64_t)'0', 2, tokens->big_endian);
	struct reader in = reader_of(bytes_at(bytes, start, index - start));

	tokens->start = start;
	tokens->end = index + 2 * (uint64_t)TOKEN_COUNT;
	for (size_t i = 0; i < TOKEN_COUNT; i++) {
		const char *token = read_string(&in);
		uint64_t offset = number_at(bytes, index + 2 * i, 2, tokens->big_endian);

		if (in.failed || (const uint8_t *)token != bytes.data + start + offset)
			return false;
		tokens->text[i] = (struct bytes){ (const uint8_t *)token, strlen(token) };
	}
	return start % 4 == 0;
}

/* A character that any name has is its own token, so the ten digits stand in a row. */
static bool next_token_table(struct bytes bytes, uint64_t *from, struct tokens *tokens)
{
	static const char digits[] = { '0', 0, '1', 0, '2', 0, '3', 0, '4', 0,
		                       '5', 0, '6', 0, '7', 0, '8', 0, '9', 0 };

	for (struct bytes rest; (rest = bytes_from(bytes, *from)).size;) {
		const uint8_t *found = memmem(rest.data, rest.size, digits, sizeof(digits));

		if (!found)
			break;

		uint64_t zero = (uint64_t)(found - bytes.data);
		struct reader in =
			reader_of((struct bytes){ found, MIN(bytes.size - zero, UINT16_MAX) });
		for (size_t i = '0'; i < TOKEN_COUNT; i++)
			read_string(&in);

		uint64_t end = (uint64_t)(in.next - bytes.data);
		*from = in.failed ? end : zero + sizeof(digits);
		if (!in.failed && (read_tokens(bytes, zero, align_up(end, 4), tokens) ||
		                   read_tokens(bytes, zero, align_up(end, 8), tokens)))
			return true;
	}
	return false;
}

/* One entry of kallsyms_names. Its length has taken two bytes, where needed, since 6.1. */
static struct bytes read_compressed_name(struct reader *in)
{
	uint64_t length = read_u8(in);

	if (length & 0x80)
		length = (length & 0x7f) | (uint64_t)read_u8(in) << 7;
	if (!length)
		reader_fail(in);
	return read_bytes(in, length);
}

static uint64_t marker(struct bytes bytes, const struct names *names, uint64_t symbol)
{
	size_t size = names->layout.marker_size;

	return number_at(bytes, names->markers + symbol / SYMBOLS_PER_MARKER * size, size,
	                 names->big_endian);
}

static struct reader names_reader(struct bytes bytes, const struct names *names)
{
	return reader_of(bytes_at(bytes, names->start, names->markers - names->start));
}

/* The count of symbols fixes where the markers are. This looks only at their first and last. */
static bool place_markers(struct bytes bytes, const struct tokens *tokens, struct names *names)
{
	struct layout layout = names->layout;
	uint64_t marker_count = (names->count + SYMBOLS_PER_MARKER - 1) / SYMBOLS_PER_MARKER;
	uint64_t between = align_up(marker_count * layout.marker_size, layout.alignment);

	if (layout.has_sequences)
		between += align_up(names->count * SEQUENCE_SIZE, layout.alignment);
	names->start = names->num_syms + layout.alignment;
	if (names->num_syms % layout.alignment ||
	    names->start + 2 * names->count + between > tokens->start)
		return false;
	names->markers = tokens->start - between;

	uint64_t size = names->markers - names->start,
		 last = marker(bytes, names, names->count - 1);
	uint64_t in_last = (names->count - 1) % SYMBOLS_PER_MARKER + 1;
	return marker(bytes, names, 0) == 0 && last >= 2 * (names->count - in_last) &&
	       last < size && size - last <= in_last * (NAME_LIMIT + 2) + layout.alignment;
}

/* Whether the names meet every marker, and end where the markers start. */
static bool walk_names(struct bytes bytes, const struct names *names)
{
	struct reader in = names_reader(bytes, names);
	const uint8_t *start = in.next;

	for (uint64_t i = 0; i < names->count && !in.failed; i++) {
		if (i % SYMBOLS_PER_MARKER == 0 &&
		    marker(bytes, names, i) != (uint64_t)(in.next - start))
			return false;
		read_compressed_name(&in);
	}
	return !in.failed && reader_left(&in) < names->layout.alignment;
}

/* Tries each word before the token table as kallsyms_num_syms. */
static bool find_names(struct bytes bytes, const struct tokens *tokens, struct names *names)
{
	unsigned walks = 0;

	for (uint64_t back = 4; back <= MIN(tokens->start, NAMES_WITHIN); back += 4) {
		names->num_syms = tokens->start - back;
		names->count = number_at(bytes, names->num_syms, 4, names->big_endian);
		if (names->count <= SYMBOLS_PER_MARKER || names->count > MAX_KALLSYMS)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
			names->layout = layouts[i];
			if (!place_markers(bytes, tokens, names))
				continue;
			if (walk_names(bytes, names))
				return true;
			if (++walks == MAX_WALKS)
				return false;
		}
	}
	return false;
}

static bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* kallsyms_expand_symbol */
static struct error *expand_names(struct bytes bytes, const struct tokens *tokens,
                                  const struct names *names, struct arena *arena,
                                  kallsyms_entry_vec *entries)
{
	struct reader in = names_reader(bytes, names);
	size_t total = 0;

	vec_reserve_in(arena, entries, names->count);
	for (uint64_t i = 0; i < names->count; i++) {
		struct bytes compressed = read_compressed_name(&in);
		char name[NAME_LIMIT];
		size_t length = 0;

		for (size_t j = 0; j < compressed.size; j++) {
			struct bytes token = tokens->text[compressed.data[j]];

			if (!token.size || token.size > sizeof(name) - length)
				return error_new("corrupt kallsyms: a name cannot be expanded");
			memcpy(name + length, token.data, token.size);
			length += token.size;
		}
		/* nm prints '?' for a type that it does not know. */
		if (length < 2 || (!is_letter(name[0]) && name[0] != '?'))
			return error_new("corrupt kallsyms: a symbol lacks its type or its name");
		total += length;
		if (total > MAX_KALLSYMS_TEXT)
			return error_new("the names in kallsyms are over the limit of %d MiB",
			                 MAX_KALLSYMS_TEXT >> 20);
		vec_push_in(
			arena, entries,
			{ .name = arena_strndup(arena, name + 1, length - 1), .type = name[0] });
	}
	return NULL;
}

/* kallsyms_sym_address. False unless the addresses rise, as they do in every real table. */
static bool read_offsets(struct bytes bytes, uint64_t start, bool big_endian,
                         struct kallsyms_table *table)
{
	size_t count = table->entries.count;
	struct bytes offsets = bytes_at(bytes, start, 4 * count);
	struct kallsyms_entry *entries = table->entries.items;
	bool has_absolute = !table->is_pc_relative &&
	                    (int64_t)offset32_at(offsets, 4 * (count - 1), big_endian) < 0;

	table->absolute_count = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t value = offset32_at(offsets, 4 * i, big_endian);

		if (table->is_pc_relative)
			value += start + 4 * i;
		else if (has_absolute && (int64_t)value < 0)
			value = ~value;
		else if (has_absolute ? table->absolute_count++ != i : (int64_t)value < 0)
			return false;
		entries[i].address = value;
		if (i && i != table->absolute_count &&
		    (int64_t)value < (int64_t)entries[i - 1].address)
			return false;
	}
	return offsets.size && entries[table->absolute_count].address != entries[count - 1].address;
}

static bool find_offsets(struct bytes bytes, const struct tokens *tokens, const struct names *names,
                         struct kallsyms_table *table)
{
	uint64_t size = align_up(4 * names->count, 8);

	table->is_pc_relative = names->layout.alignment == 4;
	if (table->is_pc_relative)
		return read_offsets(bytes, tokens->end, names->big_endian, table);

	table->relative_base = tokens->end + size;
	if (read_offsets(bytes, tokens->end, names->big_endian, table))
		return true;
	table->relative_base = names->num_syms - 8;
	return read_offsets(bytes, table->relative_base - size, names->big_endian, table);
}

struct error *kallsyms_decode(struct bytes bytes, bool big_endian, struct arena *arena,
                              struct kallsyms_table *table)
{
	struct tokens tokens = { .big_endian = big_endian };
	struct names names = { .big_endian = big_endian };
	uint64_t from = 0;
	unsigned tried = 0;

	*table = (struct kallsyms_table){ 0 };
	for (; tried < MAX_TOKEN_TABLES && next_token_table(bytes, &from, &tokens); tried++) {
		if (!find_names(bytes, &tokens, &names))
			continue;
		TRY(expand_names(bytes, &tokens, &names, arena, &table->entries));
		if (find_offsets(bytes, &tokens, &names, table))
			return NULL;
		return error_new("its kallsyms has an unknown layout: no addresses fit the names");
	}
	if (tried)
		return error_new("its kallsyms has an unknown layout: no names fit the tokens");
	return error_new("it has no kallsyms");
}

uint64_t kallsyms_base(const struct kallsyms_table *table, struct section_data searched,
                       bool big_endian)
{
	return table->is_pc_relative
	               ? searched.address
	               : number_at(searched.bytes, table->relative_base, 8, big_endian);
}

void kallsyms_rebase(struct kallsyms_table *table, uint64_t base)
{
	for (size_t i = table->absolute_count; i < table->entries.count; i++)
		table->entries.items[i].address += base;
}

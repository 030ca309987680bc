#include "dwarf/unit.h"

#include <dwarf.h>

#include "dwarf/die.h"

/* Link-time optimization makes units refer to each other, so a few stay open. */
enum {
	MAX_OPEN_UNITS = 512,
	BUDGET_PER_BYTE = 64,
	BUDGET_PER_UNIT = 1 << 20
};

bool dwarf_fail(struct dwarf *dwarf, const char *problem)
{
	if (!dwarf->problem)
		dwarf->problem = problem;
	return false;
}

uint8_t read_initial_length(struct reader *in)
{
	uint64_t length = read_fixed(in, 4);
	uint8_t offset_size = 4;

	if (length == DWARF3_LENGTH_64_BIT) {
		length = read_fixed(in, 8);
		offset_size = 8;
	}
	if (length > reader_left(in))
		reader_fail(in);
	else
		in->end = in->next + length;
	return offset_size;
}

/* So that any offset into it starts a terminated string. */
static void trim_to_last_nul(struct bytes *strings)
{
	while (strings->size && strings->data[strings->size - 1])
		strings->size--;
}

const char *dwarf_file_prepare(struct dwarf_file *file, struct arena *arena)
{
	trim_to_last_nul(&file->str);
	trim_to_last_nul(&file->line_str);
	for (uint64_t offset = 0; offset < file->info.size;) {
		struct reader in = dwarf_reader_at(file, file->info, offset);
		read_initial_length(&in);
		if (in.failed)
			return ".debug_info is truncated";
		/* An empty one is padding. */
		if (reader_left(&in))
			vec_push_in(arena, &file->units, { offset });
		offset = (uint64_t)(in.end - file->info.data);
	}
	return NULL;
}

static bool load_abbrevs(struct dwarf_unit *unit, uint64_t offset)
{
	struct dwarf *dwarf = unit->dwarf;
	struct unit_format format = unit->format;
	struct reader in = dwarf_reader_at(unit->file, unit->file->abbrev, offset);

	if (in.failed)
		return dwarf_fail(dwarf, "a unit's abbreviations are missing");

	uint64_t key = (unit->start & IN_DWZ_FILE) | offset << 12 | (uint64_t)format.version << 8 |
	               (uint64_t)format.address_size << 4 | format.offset_size;
	abbrev_table *table = map_get(&dwarf->abbrevs, key).pointer;
	if (!table) {
		table = arena_new(&dwarf->arena, abbrev_table);
		const char *problem = read_abbrev_table(&in, format, &dwarf->arena, table);
		if (problem)
			return dwarf_fail(dwarf, problem);
		if (!dwarf_spend(dwarf, table->count))
			return false;
		map_slot(&dwarf->abbrevs, key)->pointer = table;
	}
	unit->abbrevs = *table;
	return true;
}

static bool read_header(struct dwarf_unit *unit)
{
	struct reader in =
		dwarf_reader_at(unit->file, unit->file->info, unit->start & ~IN_DWZ_FILE);
	const uint8_t *start = in.next;
	struct unit_format *format = &unit->format;
	uint64_t abbrev_offset;

	format->offset_size = read_initial_length(&in);
	uint64_t version = read_fixed(&in, 2);
	if (version < 2 || version > 5)
		return dwarf_fail(unit->dwarf, "a unit's version is not 2 to 5");
	format->version = (uint8_t)version;
	if (version == 5) {
		uint8_t type = read_u8(&in);
		format->address_size = read_u8(&in);
		abbrev_offset = read_fixed(&in, format->offset_size);
		bool holds_types = type == DW_UT_type || type == DW_UT_split_type;
		if (type != DW_UT_compile && type != DW_UT_partial)
			read_bytes(&in, 8 + (holds_types ? format->offset_size : 0));
	} else {
		abbrev_offset = read_fixed(&in, format->offset_size);
		format->address_size = read_u8(&in);
	}
	if (in.failed || (format->address_size != 4 && format->address_size != 8))
		return dwarf_fail(unit->dwarf, "a unit's header is corrupt");
	unit->bytes = (struct bytes){ start, (size_t)(in.end - start) };
	bool is_little_endian = !in.big_endian && !HOST_IS_BIG_ENDIAN;
	unit->words_end = is_little_endian ? in.end - (sizeof(uint64_t) - 1) : start;
	unit->root = unit->start + (uint64_t)(in.next - start);
	return load_abbrevs(unit, abbrev_offset);
}

static bool read_bases(struct dwarf_unit *unit)
{
	struct die root;

	if (!die_at(unit, unit->root, &root))
		return false;
	unit->addr_base = die_number(&root, AT_ADDR_BASE);
	unit->str_offsets_base = die_number(&root, AT_STR_OFFSETS_BASE);
	unit->rnglists_base = die_number(&root, AT_RNGLISTS_BASE);
	unit->loclists_base = die_number(&root, AT_LOCLISTS_BASE);
	unit->is_rust = die_number(&root, AT_LANGUAGE) == DW_LANG_Rust;
	unit->base_address = die_address(&root, AT_LOW_PC);
	return true;
}

static struct dwarf_unit *open_unit(struct dwarf *dwarf, const struct dwarf_file *file,
                                    die_ref start)
{
	struct dwarf_unit *unit = map_get(&dwarf->units, start).pointer;

	if (unit)
		return unit;
	unit = arena_new(&dwarf->arena, struct dwarf_unit);
	*unit = (struct dwarf_unit){ .dwarf = dwarf, .file = file, .start = start };
	if (!read_header(unit) || !read_bases(unit))
		return NULL;
	map_slot(&dwarf->units, start)->pointer = unit;
	return unit;
}

struct dwarf_unit *dwarf_start_unit(struct dwarf *dwarf, size_t index)
{
	/* If only one unit was opened, units do not refer to each other, so keep none. */
	if (dwarf->units.count == 1 || dwarf->units.count > MAX_OPEN_UNITS)
		dwarf_free(dwarf);
	dwarf->problem = NULL;
	dwarf->budget = BUDGET_PER_UNIT;

	struct dwarf_unit *unit =
		open_unit(dwarf, dwarf->file, dwarf->file->units.items[index].offset);
	if (unit)
		dwarf->budget = BUDGET_PER_UNIT + BUDGET_PER_BYTE * (int64_t)unit->bytes.size;
	return unit;
}

struct dwarf_unit *dwarf_unit_of(struct dwarf *dwarf, die_ref ref)
{
	const struct dwarf_file *file = ref & IN_DWZ_FILE ? dwarf->file->dwz : dwarf->file;

	if (!file) {
		dwarf_fail(dwarf, "it refers to a dwz file that it does not name");
		return NULL;
	}

	size_t after = vec_upper_bound(&file->units, offset, ref & ~IN_DWZ_FILE);
	if (!after) {
		dwarf_fail(dwarf, "a reference points outside .debug_info");
		return NULL;
	}
	return open_unit(dwarf, file, file->units.items[after - 1].offset | (ref & IN_DWZ_FILE));
}

void dwarf_free(struct dwarf *dwarf)
{
	arena_free(&dwarf->arena);
	map_free(&dwarf->units);
	map_free(&dwarf->abbrevs);
}

static uint64_t table_entry(const struct dwarf_unit *unit, struct bytes section, uint64_t base,
                            uint64_t index, uint8_t size)
{
	struct reader in = dwarf_reader_at(unit->file, section, base + index * size);
	uint64_t entry = read_fixed(&in, size);

	if (in.failed)
		dwarf_fail(unit->dwarf, "an index points outside its table");
	return entry;
}

uint64_t unit_address(const struct dwarf_unit *unit, uint64_t index)
{
	return table_entry(unit, unit->file->addr, unit->addr_base, index,
	                   unit->format.address_size);
}

const char *unit_string(const struct dwarf_unit *unit, enum form_class class, uint64_t number)
{
	const struct dwarf_file *file = unit->file;
	struct bytes strings = { 0 };

	if (class == FORM_STRING_INDEX)
		number = table_entry(unit, file->str_offsets, unit->str_offsets_base, number,
		                     unit->format.offset_size);
	if (class == FORM_STRING_OFFSET || class == FORM_STRING_INDEX)
		strings = file->str;
	else if (class == FORM_LINE_STRING_OFFSET)
		strings = file->line_str;
	else if (class == FORM_DWZ_STRING_OFFSET && file->dwz)
		strings = file->dwz->str;
	if (number < strings.size)
		return (const char *)strings.data + number;
	dwarf_fail(unit->dwarf, "a name points outside its string table");
	return "";
}

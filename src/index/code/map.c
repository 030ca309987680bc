#include "index/code/map.h"

#include "base/banner.h"
#include "base/memory.h"
#include "base/str.h"

static struct error *open_code_section(struct code_map *map, uint32_t number)
{
	struct code_section *code = &map->sections[number - 1];

	code->start = place_in(number, 0);
	TRY(elf_read_allocated(map->elf, number, &code->data));
	code->unit_count = code->data.bytes.size / map->rules->unit;
	if (!code->unit_count)
		return NULL;
	code->flags = xcalloc(code->unit_count, sizeof(*code->flags));
	if (elf_image_kind(map->elf) == IMAGE_MODULE)
		TRY(elf_relocations(map->elf, number, &code->relocations));
	return NULL;
}

/* Whether the linker script may define this name. Skips the many symbols of exports and padding. */
static bool may_be_linker_symbol(const char *name)
{
	return name[0] == '_' && !starts_with(name, "__ks") && !starts_with(name, "__pfx_") &&
	       !starts_with(name, "__crc_");
}

struct error *code_map_open(struct code_map *map, struct elf_image *elf)
{
	const section_vec *sections = elf_sections(elf);
	const struct code_rules *rules = elf_arch(elf)->code;
	bool is_older = release_version(elf_release(elf)) < rules->older_decode_until;

	*map = (struct code_map){
		.elf = elf,
		.rules = rules,
		.decode = is_older ? rules->older_decode : rules->decode,
		.sections = xcalloc(sections->count, sizeof(*map->sections)),
		.section_count = sections->count,
	};
	TRY(elf_symbols(elf, &map->symbols));
	for (uint32_t i = 0; i < sections->count; i++)
		if (sections->items[i].is_code)
			TRY(open_code_section(map, i + 1));
	if (elf_image_kind(elf) == IMAGE_KERNEL)
		vec_for_each(symbol, map->symbols)
			if (may_be_linker_symbol(symbol->name))
				string_map_slot(&map->linker_symbols, symbol->name)->number =
					symbol->place;
	return NULL;
}

void code_map_close(struct code_map *map)
{
	for (size_t i = 0; i < map->section_count; i++)
		free(map->sections[i].flags);
	free(map->sections);
	string_map_free(&map->linker_symbols);
	vec_free(&map->same_file_pairs);
	vec_free(&map->computed_jumps);
	vec_free(&map->split_calls);
	vec_free(&map->jumps);
	map_free(&map->callees);
	vec_free(&map->calls);
	vec_free(&map->ranges.blacklist);
}

/* NULL unless a whole unit of code starts at the place. */
static const struct code_section *code_section_at(const struct code_map *map, place_t place)
{
	size_t index = (size_t)place_section(place) - 1;
	unsigned unit = map->rules->unit;

	if (index >= map->section_count || place & (unit - 1) ||
	    place_offset(place) >= map->sections[index].unit_count * unit)
		return NULL;
	return &map->sections[index];
}

uint32_t *code_flags_at(const struct code_map *map, place_t place)
{
	const struct code_section *code = code_section_at(map, place);

	return code ? &code->flags[place_offset(place) >> __builtin_ctz(map->rules->unit)] : NULL;
}

void code_set_flags(struct code_map *map, place_t place, unsigned flags)
{
	uint32_t *slot = code_flags_at(map, place);

	if (slot)
		*slot |= flags;
}

struct bytes code_bytes(const struct code_map *map, place_t place)
{
	const struct code_section *code = code_section_at(map, place);

	if (!code)
		return (struct bytes){ 0 };
	return (struct bytes){ code->data.bytes.data + place_offset(place),
		               code->data.bytes.size - place_offset(place) };
}

struct instruction code_decode(const struct code_map *map, place_t place)
{
	struct bytes code = code_bytes(map, place);

	return code.size ? map->decode(code.data, code.size) : (struct instruction){ 0 };
}

/* The offset of a branch, or of the first of its two instructions. */
static uint32_t branch_start(place_t place, struct instruction branch)
{
	return place_offset(place) - (branch.classes & CLASS_PAIRED ? branch.length : 0);
}

const struct relocation *code_relocation(const struct code_map *map, place_t place,
                                         struct instruction branch)
{
	const relocation_vec *relocations = &map->sections[place_section(place) - 1].relocations;
	size_t count =
		vec_upper_bound(relocations, offset, place_offset(place) + branch.length - 1);

	for (; count && relocations->items[count - 1].offset >= branch_start(place, branch);
	     count--) {
		const struct relocation *relocation = &relocations->items[count - 1];

		/* One without a symbol is a hint to the linker. */
		if (relocation->target || *relocation->symbol)
			return relocation;
	}
	return NULL;
}

static place_t exact_target(const struct code_map *map, place_t place, struct instruction branch)
{
	const struct code_section *code = &map->sections[place_section(place) - 1];
	const struct relocation *relocation = code_relocation(map, place, branch);
	uint64_t offset = place_offset(place) + (uint64_t)(int64_t)branch.displacement;

	if (relocation && !relocation->target)
		return NOWHERE;
	/*
	 * Only data relocations were applied, so the displacement is not valid if one patches the
	 * whole instruction.
	 */
	if (relocation && relocation->offset == branch_start(place, branch))
		return relocation->target + (uint64_t)relocation->addend;
	if (offset < code->data.bytes.size)
		return code->start + offset;
	return elf_place(map->elf, code->data.address + offset);
}

place_t code_branch_target(const struct code_map *map, place_t place, struct instruction branch)
{
	place_t target = exact_target(map, place, branch), start = target;
	const uint32_t *flags;

	if (!map->rules->local_entry_offset)
		return target;
	while ((flags = code_flags_at(map, start - map->rules->unit)) &&
	       *flags & INSN_BEFORE_LOCAL_ENTRY)
		start -= map->rules->unit;
	/* A jump from within the function is a loop. */
	if (start != target && !(branch.classes & CLASS_CALL) &&
	    range_holds(code_symbol_extent(map, start), place))
		return target;
	return start;
}

place_t code_linker_symbol(const struct code_map *map, const char *name)
{
	return string_map_get(&map->linker_symbols, name).number;
}

struct range code_symbol_extent(const struct code_map *map, place_t place)
{
	const struct section *section = section_of(elf_sections(map->elf), place);
	const struct symbol *symbols = map->symbols->items;
	size_t after = vec_upper_bound(map->symbols, place, place);
	size_t before = after;
	struct range extent = { place_in(place_section(place), 0), NOWHERE };

	extent.end = extent.start + (section ? section->size : 0);
	while (before && symbols[before - 1].place > extent.start &&
	       !symbols[before - 1].in_kallsyms)
		before--;
	while (after < map->symbols->count && symbols[after].place < extent.end &&
	       !symbols[after].in_kallsyms)
		after++;
	if (before)
		extent.start = MAX(extent.start, symbols[before - 1].place);
	if (after < map->symbols->count)
		extent.end = MIN(extent.end, symbols[after].place);
	return extent;
}

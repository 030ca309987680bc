#include "index/code/map.h"

#include "base/memory.h"
#include "base/str.h"

static struct error *open_text(struct code_map *map, uint32_t section)
{
	struct code_text *text = &map->texts[section - 1];

	text->start = place_in(section, 0);
	TRY(elf_read_allocated(map->elf, section, &text->data));
	text->unit_count = text->data.bytes.size / map->rules->unit;
	if (!text->unit_count)
		return NULL;
	text->marks = xcalloc(text->unit_count, sizeof(*text->marks));
	if (elf_image_kind(map->elf) == IMAGE_MODULE)
		TRY(elf_relocations(map->elf, section, &text->relocations));
	return NULL;
}

/* Whether the linker script may have made this name: exports give many more that start alike. */
static bool is_bound_name(const char *name)
{
	return name[0] == '_' && !starts_with(name, "__ks") && !starts_with(name, "__pfx_") &&
	       !starts_with(name, "__crc_");
}

struct error *code_map_open(struct code_map *map, struct elf_image *elf)
{
	const section_vec *sections = elf_sections(elf);

	*map = (struct code_map){
		.elf = elf,
		.rules = elf_arch(elf)->code,
		.texts = xcalloc(sections->count, sizeof(*map->texts)),
		.text_count = sections->count,
	};
	TRY(elf_symbols(elf, &map->symbols));
	for (uint32_t i = 0; i < sections->count; i++)
		if (sections->items[i].is_code)
			TRY(open_text(map, i + 1));
	if (elf_image_kind(elf) == IMAGE_KERNEL)
		vec_for_each(symbol, map->symbols)
			if (is_bound_name(symbol->name))
				string_map_slot(&map->bounds, symbol->name)->number = symbol->place;
	return NULL;
}

void code_map_close(struct code_map *map)
{
	for (size_t i = 0; i < map->text_count; i++)
		free(map->texts[i].marks);
	free(map->texts);
	string_map_free(&map->bounds);
	vec_free(&map->computed_jumps);
	vec_free(&map->piece_calls);
	vec_free(&map->jumps);
	vec_free(&map->zones.blacklist);
}

/* NULL unless a whole unit of code starts at the place. */
static const struct code_text *text_at(const struct code_map *map, place_t place)
{
	size_t index = (size_t)place_section(place) - 1;
	unsigned unit = map->rules->unit;

	if (index >= map->text_count || place & (unit - 1) ||
	    place_offset(place) >= map->texts[index].unit_count * unit)
		return NULL;
	return &map->texts[index];
}

uint16_t *code_marks(const struct code_map *map, place_t place)
{
	const struct code_text *text = text_at(map, place);

	return text ? &text->marks[place_offset(place) >> __builtin_ctz(map->rules->unit)] : NULL;
}

void code_mark(struct code_map *map, place_t place, unsigned marks)
{
	uint16_t *slot = code_marks(map, place);

	if (slot)
		*slot |= (uint16_t)marks;
}

struct bytes code_bytes(const struct code_map *map, place_t place)
{
	const struct code_text *text = text_at(map, place);

	if (!text)
		return (struct bytes){ 0 };
	return (struct bytes){ text->data.bytes.data + place_offset(place),
		               text->data.bytes.size - place_offset(place) };
}

struct instruction code_decode(const struct code_map *map, place_t place)
{
	struct bytes code = code_bytes(map, place);

	return code.size ? map->rules->decode(code.data, code.size) : (struct instruction){ 0 };
}

const struct relocation *code_relocation(const struct code_map *map, place_t place, size_t length)
{
	const relocation_vec *relocations = &map->texts[place_section(place) - 1].relocations;
	size_t count = vec_upper_bound(relocations, offset, place_offset(place) + length - 1);

	if (count && relocations->items[count - 1].offset >= place_offset(place))
		return &relocations->items[count - 1];
	return NULL;
}

place_t code_branch_target(const struct code_map *map, place_t place, struct instruction branch)
{
	const struct code_text *text = &map->texts[place_section(place) - 1];
	const struct relocation *relocation = code_relocation(map, place, branch.length);
	uint64_t offset = place_offset(place) + (uint64_t)(int64_t)branch.displacement;

	if (relocation && !relocation->target)
		return NOWHERE;
	/* One that patches the whole instruction, unlike one for a field, has not been applied. */
	if (relocation && relocation->offset == place_offset(place))
		return relocation->target + (uint64_t)relocation->addend;
	if (offset < text->data.bytes.size)
		return text->start + offset;
	return elf_place(map->elf, text->data.address + offset);
}

place_t code_bound(const struct code_map *map, const char *name)
{
	return string_map_get(&map->bounds, name).number;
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

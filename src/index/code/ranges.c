/* Finds the bounds of an image's text, and the ranges on the kernel's kprobe blacklist. */
#include "base/banner.h"
#include "base/str.h"
#include "index/code/table.h"

/* populate_kprobe_blacklist; add_module_kprobe_blacklist takes the sections. */
static const struct table_name common_areas[] = {
	{ "__kprobes_text_start", "__kprobes_text_end", ".kprobes.text" },
	{ "__noinstr_text_start", "__noinstr_text_end", ".noinstr.text" },
};

/* Empty unless the image has both symbols. */
static struct range range_between(const struct code_map *map, const char *start, const char *end)
{
	struct range range = { code_linker_symbol(map, start), code_linker_symbol(map, end) };

	return range.start && range.start < range.end ? range : (struct range){ 0 };
}

/* kprobe_add_area_blacklist: it goes by whole symbols. */
static void blacklist_area(struct code_map *map, struct range area)
{
	if (area.start == area.end)
		return;
	area.end = MAX(area.end, code_symbol_extent(map, area.end - 1).end);
	vec_push(&map->ranges.blacklist, area);
}

static void blacklist_section(struct code_map *map, const char *name)
{
	const section_vec *sections = elf_sections(map->elf);

	for (uint32_t i = 0; i < sections->count; i++) {
		place_t start = place_in(i + 1, 0);

		if (streq(sections->items[i].name, name))
			blacklist_area(map,
			               (struct range){ start, start + sections->items[i].size });
	}
}

/* kprobe_add_ksym_blacklist, for each NOKPROBE_SYMBOL. */
static struct error *blacklist_listed_symbols(struct code_map *map)
{
	struct table_name name = { "__start_kprobe_blacklist", "__stop_kprobe_blacklist",
		                   "_kprobe_blacklist" };
	struct kernel_table table;

	TRY(table_find(map, name, &table));
	table_try_layout(&table, (struct table_layout){ 8, true });
	for (size_t i = 0; i < table.count; i++) {
		place_t entry = table_pointer(&table, i, 0);

		if (!code_flags_at(map, entry))
			continue;

		struct range symbol = code_symbol_extent(map, entry);
		vec_push(&map->ranges.blacklist,
		         (struct range){ entry, entry + (symbol.end - symbol.start) });
	}
	return NULL;
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

static void merge_ranges(range_vec *ranges)
{
	size_t count = 0;

	vec_sort(ranges, compare_starts);
	vec_for_each(range, ranges) {
		if (count && range->start <= ranges->items[count - 1].end)
			ranges->items[count - 1].end =
				MAX(ranges->items[count - 1].end, range->end);
		else
			ranges->items[count++] = *range;
	}
	ranges->count = count;
}

struct error *find_code_ranges(struct code_map *map)
{
	map->ranges.text = range_between(map, "_stext", "_etext");
	map->ranges.init_text = range_between(map, "_sinittext", "_einittext");
	for (size_t i = 0; i < ARRAY_SIZE(common_areas); i++) {
		blacklist_area(map, range_between(map, common_areas[i].start, common_areas[i].end));
		blacklist_section(map, common_areas[i].section);
	}
	for (const struct text_area *area = map->rules->blacklisted_areas; area && area->start;
	     area++)
		if (release_version(elf_release(map->elf)) >= area->since)
			blacklist_area(map, range_between(map, area->start, area->end));
	TRY(blacklist_listed_symbols(map));
	merge_ranges(&map->ranges.blacklist);
	return NULL;
}

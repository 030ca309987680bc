#include "query/name_rows.h"

#include "base/str.h"
#include "query/function_symbols.h"
#include "query/syscalls.h"

static bool has_suffix(const char *name)
{
	return name[source_name_length(name)];
}

/* Hits are sorted by image, then name, so those of one name follow each other. */
static void add_functions(function_hit_vec hits, name_rows_vec *names)
{
	vec_for_each(hit, &hits) {
		const char *name = hit->row.function.name;

		if (hit == hits.items || hit->image != hit[-1].image ||
		    !streq(name, hit[-1].row.function.name))
			vec_push(names, { hit->image, name, .functions.items = hit });
		vec_last(names)->functions.count++;
	}
}

/* The hits from `first` on that have its image and source name, and a suffix if it has one. */
static symbol_hit_vec symbols_like(struct symbol_hit *first, const struct symbol_hit *end)
{
	size_t length = source_name_length(first->symbol.name) + 1;
	symbol_hit_vec run = { .items = first, .count = 1 };

	while (first + run.count < end && first[run.count].image == first->image &&
	       strncmp(first[run.count].symbol.name, first->symbol.name, length) == 0)
		run.count++;
	return run;
}

static bool has_entry(symbol_hit_vec hits)
{
	vec_for_each(hit, &hits)
		if (symbol_is_entry(hit->image, &hit->symbol))
			return true;
	return false;
}

static void add_symbols(struct target *target, struct image *only, const char *glob,
                        name_rows_vec *names)
{
	struct arena *arena = target_arena(target);
	const char *with_suffix = ends_with(glob, "*") ? glob : arena_printf(arena, "%s*", glob);
	symbol_hit_vec hits = target_symbols(target, only, MATCH_GLOB, with_suffix), run;

	for (size_t i = 0; i < hits.count; i += run.count) {
		run = symbols_like(&hits.items[i], hits.items + hits.count);
		if (!has_entry(run))
			continue;

		const char *symbol = run.items->symbol.name;
		struct name_rows rows = { .image = run.items->image,
			                  .name = source_name(symbol, arena) };

		*(has_suffix(symbol) ? &rows.suffixed_symbols : &rows.symbols) = run;
		if (glob_matches(glob, rows.name))
			vec_push(names, rows);
	}
}

/* sys_NAME needs no row of its own: the symbol of its entry point has another name. */
static void add_system_calls(struct target *target, struct image *only, const char *glob,
                             name_rows_vec *names)
{
	syscall_hit_vec calls = find_syscalls(target, only, MATCH_GLOB, glob);

	vec_for_each(call, &calls)
		vec_push(names, { .image = call->entry->image, .name = call->name });
}

static int compare_names(const void *a, const void *b)
{
	const struct name_rows *x = a, *y = b;

	return strcmp(x->name, y->name) ?: compare_images(x->image, y->image);
}

static void merge_rows(struct name_rows *into, const struct name_rows *rows)
{
	if (rows->functions.count)
		into->functions = rows->functions;
	if (rows->symbols.count)
		into->symbols = rows->symbols;
	if (rows->suffixed_symbols.count)
		into->suffixed_symbols = rows->suffixed_symbols;
}

void read_name_rows(struct target *target, struct image *only, const char *glob,
                    name_rows_vec *names)
{
	size_t count = 0;

	add_functions(target_functions(target, only, MATCH_GLOB, glob), names);
	add_symbols(target, only, glob, names);
	add_system_calls(target, only, glob, names);
	vec_sort(names, compare_names);
	vec_for_each(rows, names) {
		if (count && compare_names(&names->items[count - 1], rows) == 0)
			merge_rows(&names->items[count - 1], rows);
		else
			names->items[count++] = *rows;
	}
	names->count = count;
}

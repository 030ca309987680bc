#include "query/source_function.h"

#include "base/str.h"
#include "query/entries.h"
#include "query/split_functions.h"
#include "target/debug.h"

bool line_set_overlaps(struct line_set set, uint32_t first, uint32_t last)
{
	first = MAX(first, set.first);
	last = MIN(last, set.last);
	if (first > last || !set.only)
		return first <= last;

	size_t next = u32_lower_bound(set.only, first);
	return next < set.only->count && set.only->items[next] <= last;
}

/* An entry, with the file and line that it is grouped by. */
struct copy {
	const struct source_file *file;
	uint32_t line;
	struct site entry;
};
typedef VEC(struct copy) copy_vec;

static int compare_definitions(const struct copy *a, const struct copy *b)
{
	return strcmp(a->file->path, b->file->path) ?: COMPARE(a->line, b->line);
}

static int compare_copies(const void *a, const void *b)
{
	const struct site *x = &((const struct copy *)a)->entry;
	const struct site *y = &((const struct copy *)b)->entry;
	int order = compare_definitions(a, b) ?: compare_images(x->at.image, y->at.image);

	return order ?: COMPARE(x->body->id, y->body->id) ?: COMPARE(x->instance, y->instance);
}

static void add_copy(copy_vec *copies, const struct site *entry)
{
	const struct function *function = entry->body ? site_function(entry) : NULL;

	if (function && function->file != NO_FILE)
		vec_push(copies,
		         { image_file(entry->at.image, function->file), function->line, *entry });
}

/* A system call's lines are in __do_sys_NAME, which is not always inlined into its wrapper. */
static void add_syscall_bodies(copy_vec *copies, const struct site *wrapper, struct arena *arena)
{
	static const char *const prefixes[] = { "__se_sys_", "__do_sys_" };
	site_vec bodies = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		struct entry_query query = {
			.name = arena_printf(arena, "%s%s", prefixes[i], wrapper->syscall),
			.image = wrapper->at.image,
			.no_inlines = true,
			.with_split_parts = true,
		};
		find_entries(wrapper->at.image->target, &query, arena, &bodies, NULL);
	}
	vec_for_each(body, &bodies) {
		body->is_entry = false;
		add_copy(copies, body);
	}
}

static bool is_part(const struct site *copy)
{
	return copy->instance ? is_inlined_part(copy->body, copy->instance)
	                      : is_part_at(copy->at.image, copy->at.place);
}

/* Whether a .part is an entry depends on its callers, which find_entries looks at. */
static void add_part_entries(const struct site *part, struct arena *arena, site_vec *entries)
{
	struct entry_query query = { .name = part->function, .image = part->at.image };
	site_vec all = { 0 };

	find_entries(part->at.image->target, &query, arena, &all, NULL);
	vec_for_each(entry, &all)
		if (entry->body ? entry->body == part->body && !entry->instance
		                : !entry->is_entry && entry->line == part->line)
			vec_push_in(arena, entries, *entry);
}

site_vec function_entries(const struct source_function *function, struct arena *arena)
{
	site_vec entries = { 0 };

	vec_for_each(copy, &function->copies) {
		if (!copy->is_entry)
			continue;
		if (!is_part(copy))
			vec_push_in(arena, &entries, *copy);
		else if (!copy->instance)
			add_part_entries(copy, arena, &entries);
	}
	return entries;
}

static source_function_vec group_copies(copy_vec *copies, struct arena *arena)
{
	source_function_vec functions = { 0 };

	vec_sort_unique(copies, compare_copies);
	vec_for_each(copy, copies) {
		if (copy == copies->items || compare_definitions(copy - 1, copy))
			vec_push_in(arena, &functions,
			            { .name = copy->entry.function,
			              .file = copy->file,
			              .line = copy->line });
		vec_push_in(arena, &vec_last(&functions)->copies, copy->entry);
	}
	return functions;
}

struct error *functions_of_entries(const site_vec *entries, struct arena *arena,
                                   source_function_vec *functions)
{
	AUTO_VEC copy_vec copies = { 0 };

	vec_for_each(entry, entries) {
		add_copy(&copies, entry);
		if (entry->syscall)
			add_syscall_bodies(&copies, entry, arena);
	}
	*functions = group_copies(&copies, arena);
	if (functions->count || !entries->count)
		return NULL;

	const struct site *entry = entries->items;
	if (image_has(entry->at.image, FACT_LINES))
		return error_hint(error_new("the debug info does not say on which line %s starts",
		                            entry->function),
		                  "if it is written in assembly, use FILE:LINE");
	return error_hint_debug_package(
		error_new("%s has no debug info, so the lines of %s are unknown",
	                  entry->at.image->identity.name, entry->function),
		entry->at.image);
}

struct defined {
	uint32_t line;
	struct image *image;
	const struct function *function;
};

static int compare_defined(const void *a, const void *b)
{
	return COMPARE(((const struct defined *)a)->line, ((const struct defined *)b)->line);
}

static void add_copies_of(copy_vec *copies, const struct defined *defined,
                          const struct source_file *file, struct arena *arena)
{
	const struct function *wanted = defined->function;
	struct entry_query query = { .name = wanted->name,
		                     .image = defined->image,
		                     .with_split_parts = true };
	site_vec entries = { 0 };

	find_entries(defined->image->target, &query, arena, &entries, NULL);
	vec_for_each(entry, &entries) {
		const struct function *found = entry->body ? site_function(entry) : NULL;

		if (found && found->file == wanted->file && found->line == wanted->line)
			vec_push(copies, { file, found->line, *entry });
	}
}

source_function_vec functions_of_file(const struct file_copies *file, struct line_set lines,
                                      size_t margin, struct arena *arena)
{
	AUTO_VEC VEC(struct defined) all = { 0 };
	AUTO_VEC u32_vec starts = { 0 };
	AUTO_VEC copy_vec copies = { 0 };

	vec_for_each(hit, &file->hits) {
		u32_vec ids = file_functions(hit);

		vec_for_each(id, &ids) {
			const struct function *function = image_function(hit->image, *id);
			vec_push(&all, { function->line, hit->image, function });
		}
	}
	vec_sort(&all, compare_defined);
	vec_for_each(defined, &all)
		vec_push(&starts, defined->line);
	vec_sort_unique(&starts, compare_u32);

	/* The debug info gives no last line: a function may reach up to the next one. */
	size_t index = 0;
	vec_for_each(defined, &all) {
		index += starts.items[index] != defined->line;

		size_t after = index + margin + 1;
		uint32_t first = margin > index ? 0 : starts.items[index - margin];
		uint32_t last = after < starts.count ? starts.items[after] - 1 : UINT32_MAX;
		if (line_set_overlaps(lines, first, last))
			add_copies_of(&copies, defined, file->file, arena);
	}
	return group_copies(&copies, arena);
}

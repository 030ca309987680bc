/*
 * Each name goes through the resolver and the placement that `probe` uses, so the two commands
 * cannot disagree. It is faster because it reads all names in one scan, and because it stops at a
 * function's first entry that can be probed.
 */
#include "lookup/funcs.h"

#include <string.h>

#include "plan/placement.h"
#include "query/entries.h"
#include "query/function_symbols.h"
#include "query/search_scope.h"

struct function_scan {
	struct kernel *kernel;
	struct listed_function function;
	bool has_symbol;
	bool has_entry;
};

static bool scan_entry(const struct site *entry, void *context)
{
	struct function_scan *scan = context;
	struct listed_function *function = &scan->function;

	scan->has_entry = true;
	if (site_is_out_of_line(entry))
		function->is_inlined_only = false;
	if (function->is_refused && entry_can_be_probed(scan->kernel, entry))
		function->is_refused = false;
	/* Only a function with a symbol can still turn out to have an out-of-line body. */
	return function->is_refused || (function->is_inlined_only && scan->has_symbol);
}

static void add_function(const struct name_rows *rows, struct kernel *kernel,
                         listed_function_vec *functions)
{
	struct function_scan scan = {
		.kernel = kernel,
		.function = { rows->name, rows->image, .is_inlined_only = true,
		              .is_refused = true },
		.has_symbol = rows->symbols.count || rows->suffixed_symbols.count,
	};

	visit_entries(rows, scan_entry, &scan);
	if (scan.has_entry)
		vec_push_in(target_arena(kernel->target), functions, scan.function);
}

static void add_matches(struct target *target, const image_vec *scope, const char *glob,
                        listed_function_vec *functions)
{
	struct kernel *kernel = kernel_of(target);

	vec_for_each(image, scope) {
		AUTO_VEC name_rows_vec names = { 0 };

		read_name_rows(target, *image, glob, &names);
		vec_for_each(rows, &names)
			add_function(rows, kernel, functions);
	}
}

struct error *list_functions(struct target *target, struct suggester *suggester, const char *glob,
                             listed_function_vec *functions)
{
	size_t before = functions->count;
	image_vec scope;

	TRY(search_scope_of_name(target, &glob, &scope));
	add_matches(target, &scope, glob, functions);

	string_vec others = profiled_names(glob, target_arena(target));
	for (size_t i = 0; i < others.count && functions->count == before; i++)
		add_matches(target, &scope, others.items[i], functions);
	return functions->count > before
	               ? NULL
	               : not_in_scope(target, &scope, suggester, "function", glob);
}

static int compare_functions(const void *a, const void *b)
{
	const struct listed_function *x = a, *y = b;

	return strcmp(x->name, y->name) ?: compare_images(x->image, y->image);
}

void sort_unique_functions(listed_function_vec *functions)
{
	vec_sort_unique(functions, compare_functions);
}

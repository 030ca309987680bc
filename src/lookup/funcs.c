/* Unlike a search for sites, this stops at the first entry of a function that the kernel takes. */
#include "lookup/funcs.h"

#include "base/str.h"
#include "kernel/verdict.h"
#include "query/search_scope.h"
#include "query/symbol_name.h"
#include "target/debug.h"

struct listing {
	struct kernel *kernel;
	struct arena *arena;
	const char *glob;
	listed_function_vec *functions;
};

static bool can_probe(struct kernel *kernel, struct image *image, place_t place)
{
	struct probe_point point = { .at.image = image, .at.place = place };

	return kernel_verdict(kernel, point).refusal == ACCEPTED ||
	       kernel_nearest_accepted(kernel, point) != NOWHERE;
}

static void add_symbol(struct listing *listing, const struct symbol_hit *hit, const char *name)
{
	if (!glob_matches(listing->glob, name) || !symbol_is_entry(hit->image, &hit->symbol))
		return;
	vec_push_in(listing->arena, listing->functions,
	            { .name = name,
	              .image = hit->image,
	              .is_refused = !can_probe(listing->kernel, hit->image, hit->symbol.place) });
}

static void add_symbols(struct listing *listing, struct image *only)
{
	const char *glob = listing->glob;
	const char *with_clones =
		ends_with(glob, "*") ? glob : arena_printf(listing->arena, "%s*", glob);
	symbol_hit_vec hits =
		target_symbols(listing->kernel->target, only, MATCH_GLOB, with_clones);

	vec_for_each(hit, &hits) {
		/* With debug info a piece is no entry: its head is listed, if only as inlined. */
		if (symbol_role(hit->symbol.name) != ROLE_SPLIT ||
		    !image_has(hit->image, FACT_INLINED_COPIES))
			add_symbol(listing, hit, source_name(hit->symbol.name, listing->arena));
	}
}

static void add_system_calls(struct listing *listing, struct image *only)
{
	const struct arch *arch = listing->kernel->arch;

	if (!arch->syscall_prefix)
		return;

	const char *wrappers =
		arena_printf(listing->arena, "%s%s", arch->syscall_prefix, listing->glob);
	symbol_hit_vec hits = target_symbols(listing->kernel->target, only, MATCH_GLOB, wrappers);
	vec_for_each(hit, &hits)
		if (syscall_of_wrapper(arch, hit->symbol.name) &&
		    hit->symbol.binding != BINDING_WEAK)
			add_symbol(listing, hit, hit->symbol.name + strlen(arch->syscall_prefix));
}

static void add_function(struct listing *listing, const struct function_hit *hit)
{
	struct listed_function function = { hit->row.function.name, hit->image, true, true };
	u32_vec bodies = function_bodies(hit);
	bool has_entry = false;

	for (size_t i = 0; i < bodies.count && function.is_refused; i++) {
		const struct body *body = image_body(hit->image, bodies.items[i]);

		vec_for_each(instance, &body->instances) {
			if (instance->function != hit->row.id || instance->entry == NOWHERE ||
			    !function.is_refused)
				continue;
			has_entry = true;
			function.is_inlined_only &= instance->parent != NO_PARENT;
			function.is_refused = !can_probe(listing->kernel, hit->image,
			                                 instance->parent == NO_PARENT
			                                         ? body_start(hit->image, body)
			                                         : instance->entry);
		}
	}
	if (has_entry)
		vec_push_in(listing->arena, listing->functions, function);
}

static int compare_functions(const void *a, const void *b)
{
	const struct listed_function *x = a, *y = b;

	return strcmp(x->name, y->name) ?: compare_images(x->image, y->image);
}

/* The first `sorted` items are in order. */
static bool is_accepted_already(const struct listing *listing, size_t sorted,
                                const struct function_hit *hit)
{
	struct listed_function key = { .name = hit->row.function.name, .image = hit->image };
	const struct listed_function *found =
		sorted ? bsearch(&key, listing->functions->items, sorted, sizeof(key),
	                         compare_functions)
		       : NULL;

	return found && !found->is_refused;
}

void merge_functions(listed_function_vec *functions)
{
	size_t count = 0;

	vec_sort(functions, compare_functions);
	vec_for_each(function, functions) {
		if (!count || compare_functions(&functions->items[count - 1], function)) {
			functions->items[count++] = *function;
			continue;
		}
		functions->items[count - 1].is_inlined_only &= function->is_inlined_only;
		functions->items[count - 1].is_refused &= function->is_refused;
	}
	functions->count = count;
}

static listed_function_vec functions_in(struct target *target, struct image *only, const char *glob)
{
	listed_function_vec found = { 0 };
	struct listing listing = { kernel_of(target), target_arena(target), glob, &found };

	add_symbols(&listing, only);
	add_system_calls(&listing, only);
	merge_functions(&found);

	size_t sorted = found.count;
	function_hit_vec hits = target_functions(target, only, MATCH_GLOB, glob);
	vec_for_each(hit, &hits)
		if (!is_accepted_already(&listing, sorted, hit))
			add_function(&listing, hit);
	return found;
}

static void add_matches(struct target *target, const image_vec *scope, const char *glob,
                        listed_function_vec *functions)
{
	vec_for_each(image, scope) {
		listed_function_vec found = functions_in(target, *image, glob);

		vec_for_each(function, &found)
			vec_push_in(target_arena(target), functions, *function);
	}
}

struct error *list_functions(struct target *target, struct suggester *suggester, const char *glob,
                             listed_function_vec *functions)
{
	size_t before = functions->count;
	image_vec scope;

	TRY(search_scope_of_name(target, &glob, &scope));
	add_matches(target, &scope, glob, functions);

	const char *profiled =
		functions->count > before ? NULL : profiled_name(glob, target_arena(target));
	if (profiled)
		add_matches(target, &scope, profiled, functions);
	return functions->count > before ? NULL
	                                 : not_in_scope(target, &scope, suggester, "function", glob);
}

/* Pairs each spec's sites on two kernels, and finds out why a spec that fails on one does. */
#include "lookup/diff.h"

#include "base/str.h"
#include "lookup/diff_sites.h"
#include "lookup/diff_statements.h"
#include "lookup/diff_unknown.h"

const char *change_name(enum change_kind kind)
{
	static const char *const names[] = {
		[CHANGE_ABSENT] = "absent",
		[CHANGE_GONE] = "gone",
		[CHANGE_NEW] = "new",
		[CHANGE_ALTERNATIVE] = "alternative",
		[CHANGE_CLONED] = "cloned",
		[CHANGE_INLINED] = "inlined",
		[CHANGE_OUT_OF_LINE] = "out-of-line",
		[CHANGE_MOVED] = "moved",
		[CHANGE_REFUSED] = "refused",
		[CHANGE_ACCEPTED] = "accepted",
		[CHANGE_ARGUMENT_LOST] = "argument-lost",
		[CHANGE_ARGUMENT_NEW] = "argument-new",
		[CHANGE_RETYPED] = "retyped",
		[CHANGE_UNKNOWN] = "unknown",
		[CHANGE_STATEMENT] = "statement",
	};

	return names[kind];
}

/* One spec on both kernels. */
struct pair {
	const struct spec_summary *before;
	const struct spec_summary *after;
	const struct plan_options *options;
	struct spec_diff *diff;
	struct arena *arena; /* for that */
};

static site_refs refs_of(site_summary_vec sites, struct arena *arena)
{
	site_refs refs = { 0 };

	vec_for_each(site, &sites)
		vec_push_in(arena, &refs, site);
	return refs;
}

static bool is_glob_spec(const struct spec *spec)
{
	vec_for_each(function, &spec->functions)
		if (is_glob(*function))
			return true;
	return false;
}

/* The spec without what a function can lose and still exist: its module, clone and return. */
static struct spec generalized_spec(const struct spec *given, const char *function,
                                    struct arena *arena)
{
	struct spec spec = without_arguments(*given);
	string_vec names =
		function ? (string_vec){ .items = &function, .count = 1 } : spec.functions;

	spec.module = NULL;
	if (spec_probe_kind(&spec) == PROBE_KRETPROBE || spec.point == POINT_OFFSET)
		spec.point = POINT_ENTRY;
	spec.functions = (string_vec){ 0 };
	vec_for_each(name, &names)
		vec_push_in(arena, &spec.functions,
		            arena_strndup(arena, *name, strcspn(*name, ".")));
	return spec;
}

/* The spec finds nothing any more. If the function is still there, tell what became of it. */
static void explain_loss(struct comparison *comparison, const struct pair *pair)
{
	const struct spec_summary *after = pair->after;
	struct arena *arena = comparison->arena;
	bool is_loss = count_accepted(&comparison->before);
	struct spec general = generalized_spec(after->spec, comparison->function, arena);

	comparison->after =
		refs_of(summarize_sites(after->target, general, pair->options, arena), arena);
	keep_comparable_sites(comparison);
	if (comparison->after.count)
		compare_shapes(comparison);
	vec_for_each(change, comparison->changes)
		change->is_loss = is_loss;
	if (!comparison->changes->count)
		vec_push_in(arena, comparison->changes,
		            { .kind = CHANGE_GONE,
		              .is_loss = is_loss,
		              .function = comparison->function,
		              .detail = after->error && !comparison->function
		                                ? after->error
		                                : "no longer found" });
}

static void compare_sites_of(struct comparison *comparison, const struct pair *pair)
{
	if (!comparison->after.count) {
		explain_loss(comparison, pair);
	} else if (!comparison->before.count) {
		size_t count = count_accepted(&comparison->after);
		vec_push_in(
			comparison->arena, comparison->changes,
			{ .kind = CHANGE_NEW,
		          .function = comparison->function,
		          .detail = count ? arena_printf(comparison->arena, "now has %zu site%s",
		                                         count, plural(count))
		                          : "now exists, but is refused" });
	} else {
		keep_comparable_sites(comparison);
		compare_shapes(comparison);
		compare_verdicts(comparison);
		compare_arguments(comparison);
	}
}

/* `function` is NULL for all of the spec's sites. Of what it takes to compare, it keeps nothing. */
static void compare_function(const struct pair *pair, const char *function, site_refs before,
                             site_refs after)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	change_vec changes = { 0 };
	struct comparison comparison = { before,   after,   function, pair->after->argument_error,
		                         &scratch, &changes };

	compare_sites_of(&comparison, pair);
	vec_for_each(change, &changes) {
		change->detail = arena_strdup(pair->arena, change->detail);
		vec_push_in(pair->arena, &pair->diff->changes, *change);
	}
}

/* The sites of one function stay in their order. */
static int compare_by_function(const void *a, const void *b)
{
	const struct site_summary *first = *(const struct site_summary *const *)a,
				  *second = *(const struct site_summary *const *)b;

	return strcmp(first->function, second->function) ?: COMPARE(first, second);
}

/* Takes the function's sites off the front. */
static site_refs take_sites_of(const char *function, site_refs *sorted)
{
	site_refs taken = { .items = sorted->items };

	for (; sorted->count && streq((*sorted->items)->function, function); sorted->items++) {
		sorted->count--;
		taken.count++;
	}
	return taken;
}

static void compare_each_function(const struct pair *pair, site_refs before, site_refs after)
{
	vec_sort(&before, compare_by_function);
	vec_sort(&after, compare_by_function);
	while (before.count || after.count) {
		bool is_before =
			!after.count ||
			(before.count && compare_by_function(before.items, after.items) < 0);
		const char *function = (is_before ? before : after).items[0]->function;

		compare_function(pair, function, take_sites_of(function, &before),
		                 take_sites_of(function, &after));
	}
}

static void compare_alternatives(const struct pair *pair)
{
	if (!pair->before->sites.count || !pair->after->sites.count)
		return;

	const char *before = pair->before->sites.items[0].function;
	const char *after = pair->after->sites.items[0].function;
	if (!streq(before, after))
		vec_push_in(
			pair->arena, &pair->diff->changes,
			{ .kind = CHANGE_ALTERNATIVE,
		          .detail = arena_printf(pair->arena, "was %s, now %s", before, after) });
}

static void compare_functions(const struct pair *pair)
{
	AUTO_VEC site_refs before = refs_of(pair->before->sites, NULL);
	AUTO_VEC site_refs after = refs_of(pair->after->sites, NULL);

	if (is_glob_spec(pair->diff->spec)) {
		compare_each_function(pair, before, after);
		return;
	}
	if (pair->diff->spec->functions.count != 1)
		compare_alternatives(pair);
	compare_function(pair, NULL, before, after);
}

/* For a line that has no site any more, the only news is where its statement went. */
static void compare_statements(const struct pair *pair)
{
	struct spec_diff *diff = pair->diff;
	statement_change_vec changes =
		find_statement_changes(diff->spec, &pair->before->line, pair->after->target,
	                               &pair->options->sources, pair->arena);

	vec_for_each(change, &changes)
		if (change->is_moved || pair->after->sites.count)
			vec_push_in(
				pair->arena, &diff->changes,
				{ .kind = CHANGE_STATEMENT,
			          .function = is_glob_spec(diff->spec) ? change->function : NULL,
			          .detail = change->detail });
}

/* Only a spec that worked can lose anything, and an optional one may go as a whole. */
static void clear_expected_losses(struct spec_diff *diff)
{
	if (!diff->sites_before || (diff->spec->is_optional && !diff->sites_after))
		vec_for_each(change, &diff->changes)
			change->is_loss = false;
}

static struct spec_diff diff_spec(const struct spec_summary *before,
                                  const struct spec_summary *after,
                                  const struct plan_options *options, struct arena *arena)
{
	const char *error = after->outline->error;
	struct spec_diff diff = { .spec = before->spec,
		                  .after = after->outline,
		                  .sites_before = before->outline->accepted_count,
		                  .sites_after = after->outline->accepted_count };
	struct pair pair = { before, after, options, &diff, arena };

	if (!diff.sites_before && !diff.sites_after) {
		vec_push_in(arena, &diff.changes,
		            { .kind = CHANGE_ABSENT,
		              .detail = arena_printf(arena, "works on neither kernel%s%s",
		                                     error ? ": " : "", error ?: "") });
		return diff;
	}
	compare_functions(&pair);
	/* Whatever the cause, a spec that stops giving lines is a loss. */
	if (!diff.sites_after && !diff_has_loss(&diff))
		vec_push_in(arena, &diff.changes,
		            { .kind = CHANGE_GONE,
		              .is_loss = true,
		              .detail = error ?: "no site is left" });
	compare_statements(&pair);
	mark_unknown_changes(&diff, before, after, arena);
	clear_expected_losses(&diff);
	return diff;
}

bool diff_has_loss(const struct spec_diff *diff)
{
	vec_for_each(change, &diff->changes)
		if (change->is_loss)
			return true;
	return false;
}

bool diff_fails_strict(const struct spec_diff *diff)
{
	if (spec_failed(diff->after, true))
		return true;
	vec_for_each(change, &diff->changes)
		if (diff->sites_after && diff->spec->point == POINT_LINE &&
		    (change->kind == CHANGE_STATEMENT || change->kind == CHANGE_ALTERNATIVE))
			return true;
	return false;
}

spec_diff_vec diff_specs(struct target *before, struct target *after, const spec_vec *specs,
                         const struct plan_options *options, struct arena *arena)
{
	const struct spec_summary *old = summarize_specs(before, specs, options, arena);
	const struct spec_summary *new = summarize_specs(after, specs, options, arena);
	spec_diff_vec diffs = { 0 };

	for (size_t i = 0; i < specs->count; i++)
		vec_push_in(arena, &diffs, diff_spec(&old[i], &new[i], options, arena));
	return diffs;
}

/* Pairs each spec's sites on two kernels, and finds out why a spec that fails on one does. */
#include "lookup/diff.h"

#include "base/map.h"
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

/* One spec on one kernel. */
struct side {
	struct target *target;
	const struct plan_options *options;
	struct arena *arena;
	const struct planned_spec *planned; /* as it was written */
	const struct planned_spec *found;   /* the same, less the arguments that made it fail */
	const char *argument_error;         /* if just one did */
};

static const struct planned_spec *plan_alone(const struct side *side, struct spec spec)
{
	spec_vec one = { .items = arena_copy(side->arena, &spec, sizeof(spec)), .count = 1 };

	return &plan_probes(side->target, &one, side->options)->specs.items[0];
}

static bool has_sites(const struct planned_spec *planned)
{
	return planned->status != SPEC_MISSING && planned->sites.count;
}

static struct spec without_arguments(const struct side *side)
{
	struct spec spec = *side->planned->spec;

	spec.arguments = (argument_spec_vec){ 0 };
	spec.filter = NULL;
	spec.actions = (action_spec_vec){ 0 };
	return spec;
}

/* A variable or member that does not exist fails a whole spec: keep the arguments that do. */
static void find_sites(struct side *side)
{
	struct spec spec = without_arguments(side);
	const argument_spec_vec *arguments = &side->planned->spec->arguments;

	side->found = side->planned;
	if (has_sites(side->planned) || !arguments->count || !has_sites(plan_alone(side, spec)))
		return;
	vec_for_each(argument, arguments) {
		struct spec single = spec;
		single.arguments = (argument_spec_vec){ .items = argument, .count = 1 };
		if (has_sites(plan_alone(side, single)))
			vec_push_in(side->arena, &spec.arguments, *argument);
	}
	side->found = plan_alone(side, spec);
	if (spec.arguments.count + 1 == arguments->count)
		side->argument_error = side->planned->error;
}

static planned_site_refs sites_of(const struct planned_spec *planned, struct arena *arena)
{
	planned_site_refs sites = { 0 };

	if (has_sites(planned))
		vec_for_each(site, &planned->sites)
			vec_push_in(arena, &sites, site);
	return sites;
}

static bool is_glob_spec(const struct spec *spec)
{
	vec_for_each(function, &spec->functions)
		if (is_glob(*function))
			return true;
	return false;
}

/* The spec without what a function can lose and still exist: its module, clone and return. */
static struct spec generalized_spec(const struct side *side, const char *function)
{
	struct spec spec = without_arguments(side);
	string_vec names =
		function ? (string_vec){ .items = &function, .count = 1 } : spec.functions;

	spec.module = NULL;
	if (spec_probe_kind(&spec) == PROBE_KRETPROBE || spec.point == POINT_OFFSET)
		spec.point = POINT_ENTRY;
	spec.functions = (string_vec){ 0 };
	vec_for_each(name, &names)
		vec_push_in(side->arena, &spec.functions,
		            arena_strndup(side->arena, *name, strcspn(*name, ".")));
	return spec;
}

/* The spec finds nothing any more. If the function is still there, tell what became of it. */
static void explain_loss(struct comparison *comparison, const struct side *after)
{
	struct arena *arena = comparison->arena;
	bool is_loss = count_accepted(&comparison->before);
	size_t first = comparison->changes->count;

	comparison->after =
		sites_of(plan_alone(after, generalized_spec(after, comparison->function)), arena);
	keep_comparable_sites(comparison);
	if (comparison->after.count)
		compare_shapes(comparison);
	for (size_t i = first; i < comparison->changes->count; i++)
		comparison->changes->items[i].is_loss = is_loss;
	if (comparison->changes->count == first)
		vec_push_in(arena, comparison->changes,
		            { .kind = CHANGE_GONE,
		              .is_loss = is_loss,
		              .function = comparison->function,
		              .detail = after->found->error && !comparison->function
		                                ? after->found->error
		                                : "no longer found" });
}

static void compare_function(struct comparison *comparison, const struct side *after)
{
	if (!comparison->after.count) {
		explain_loss(comparison, after);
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

struct function_groups {
	struct string_map by_name; /* to struct comparison */
	string_vec names;
};

static struct comparison *group_of(struct function_groups *groups, const struct comparison *whole,
                                   const struct planned_site *site)
{
	const char *name = site_function_name(site, whole->arena);
	union map_value *slot = string_map_slot(&groups->by_name, name);

	if (!slot->pointer) {
		struct comparison group = { .function = name,
			                    .argument_error = whole->argument_error,
			                    .arena = whole->arena,
			                    .changes = whole->changes };
		slot->pointer = arena_copy(whole->arena, &group, sizeof(group));
		vec_push_in(whole->arena, &groups->names, name);
	}
	return slot->pointer;
}

static void compare_each_function(const struct comparison *whole, const struct side *after)
{
	struct function_groups groups = { 0 };

	vec_for_each(site, &whole->before) {
		struct comparison *group = group_of(&groups, whole, *site);
		vec_push_in(whole->arena, &group->before, *site);
	}
	vec_for_each(site, &whole->after) {
		struct comparison *group = group_of(&groups, whole, *site);
		vec_push_in(whole->arena, &group->after, *site);
	}
	vec_sort(&groups.names, compare_strings);
	vec_for_each(name, &groups.names)
		compare_function(string_map_get(&groups.by_name, *name).pointer, after);
	string_map_free(&groups.by_name);
}

static void compare_alternatives(const struct comparison *whole)
{
	if (!whole->before.count || !whole->after.count)
		return;

	const char *before = site_function_name(whole->before.items[0], whole->arena);
	const char *after = site_function_name(whole->after.items[0], whole->arena);
	if (!streq(before, after))
		vec_push_in(
			whole->arena, whole->changes,
			{ .kind = CHANGE_ALTERNATIVE,
		          .detail = arena_printf(whole->arena, "was %s, now %s", before, after) });
}

/* For a line that has no site any more, the only news is where its statement went. */
static void compare_statements(struct spec_diff *diff, const struct side *before,
                               const struct side *after)
{
	statement_change_vec changes = find_statement_changes(
		before->found, after->target, &after->options->sources, after->arena);

	vec_for_each(change, &changes)
		if (change->is_moved || has_sites(after->found))
			vec_push_in(
				after->arena, &diff->changes,
				{ .kind = CHANGE_STATEMENT,
			          .function = is_glob_spec(diff->spec) ? change->function : NULL,
			          .detail = change->detail });
}

static size_t loading_sites(const struct side *side)
{
	planned_site_refs sites = sites_of(side->planned, side->arena);

	return count_accepted(&sites);
}

/* Only a spec that worked can lose anything, and an optional one may go as a whole. */
static void clear_expected_losses(struct spec_diff *diff)
{
	if (!diff->sites_before || (diff->spec->is_optional && !diff->sites_after))
		vec_for_each(change, &diff->changes)
			change->is_loss = false;
}

static struct spec_diff diff_spec(struct side *before, struct side *after)
{
	struct arena *arena = before->arena;
	struct spec_diff diff = { .spec = before->planned->spec,
		                  .after = after->planned,
		                  .sites_before = loading_sites(before),
		                  .sites_after = loading_sites(after) };

	if (!diff.sites_before && !diff.sites_after) {
		const char *error = after->planned->error;
		vec_push_in(arena, &diff.changes,
		            { .kind = CHANGE_ABSENT,
		              .detail = arena_printf(arena, "works on neither kernel%s%s",
		                                     error ? ": " : "", error ? error : "") });
		return diff;
	}
	find_sites(before);
	find_sites(after);

	struct comparison whole = { .before = sites_of(before->found, arena),
		                    .after = sites_of(after->found, arena),
		                    .argument_error = after->argument_error,
		                    .arena = arena,
		                    .changes = &diff.changes };
	struct known_side known_before = { before->target, whole.before, before->argument_error };
	struct known_side known_after = { after->target, whole.after, after->argument_error };

	if (is_glob_spec(diff.spec)) {
		compare_each_function(&whole, after);
	} else {
		if (diff.spec->functions.count != 1)
			compare_alternatives(&whole);
		compare_function(&whole, after);
	}
	/* Whatever the cause, a spec that stops giving lines is a loss. */
	if (!diff.sites_after && !diff_has_loss(&diff))
		vec_push_in(arena, &diff.changes,
		            { .kind = CHANGE_GONE,
		              .is_loss = true,
		              .detail = after->planned->error ? after->planned->error
		                                              : "no site is left" });
	compare_statements(&diff, before, after);
	mark_unknown_changes(&diff, &known_before, &known_after, arena);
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
	const struct plan *old_plan = plan_probes(before, specs, options);
	const struct plan *new_plan = plan_probes(after, specs, options);
	spec_diff_vec diffs = { 0 };

	for (size_t i = 0; i < specs->count; i++) {
		struct side old_side = { .target = before,
			                 .options = options,
			                 .arena = arena,
			                 .planned = &old_plan->specs.items[i] };
		struct side new_side = { .target = after,
			                 .options = options,
			                 .arena = arena,
			                 .planned = &new_plan->specs.items[i] };
		vec_push_in(arena, &diffs, diff_spec(&old_side, &new_side));
	}
	return diffs;
}

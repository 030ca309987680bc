#include "lookup/diff_unknown.h"

#include "base/map.h"
#include "base/str.h"
#include "facts/clone_suffix.h"

static bool lacks_dwarf(const site_refs *sites)
{
	vec_for_each(site, sites)
		if (!(*site)->holder->has_dwarf)
			return true;
	return false;
}

/* Whether a .part counts as an entry depends on the inlined copies that call it. */
static bool is_whole_body(const struct site_summary *site)
{
	return !site->is_inlined && symbol_role(site->holder->symbol) != ROLE_SPLIT;
}

static site_refs whole_bodies(const site_refs *sites, struct arena *arena)
{
	site_refs bodies = { 0 };

	vec_for_each(site, sites)
		if (is_whole_body(*site))
			vec_push_in(arena, &bodies, *site);
	return bodies;
}

void keep_comparable_sites(struct comparison *comparison)
{
	if (lacks_dwarf(&comparison->before) == lacks_dwarf(&comparison->after))
		return;

	site_refs before = whole_bodies(&comparison->before, comparison->arena);
	site_refs after = whole_bodies(&comparison->after, comparison->arena);
	if (before.count && after.count) {
		comparison->before = before;
		comparison->after = after;
	}
}

/* Whether the side lacks DWARF for its own sites, or for where the other side has its sites. */
static bool is_partial(const struct spec_summary *side, const struct spec_summary *other)
{
	const char *checked = NULL;

	vec_for_each(site, &side->sites)
		if (!site->holder->has_dwarf)
			return true;
	vec_for_each(site, &other->sites) {
		struct image *image = NULL;

		if (site->holder->image == checked)
			continue;
		checked = site->holder->image;
		error_free(target_find_image(side->target, checked, &image));
		if (target_image_without_dwarf(side->target, image))
			return true;
	}
	return false;
}

/*
 * The names of a side's global functions, which have a symbol wherever they exist, so that DWARF is
 * not needed to find them. "" stands for any, as a change's function may be NULL.
 */
static void find_globals(const struct spec *spec, const struct spec_summary *side,
                         struct string_map *globals)
{
	if (spec->file || spec->point > POINT_RETURN)
		return;
	vec_for_each(site, &side->sites) {
		if (!site->is_global_body)
			continue;
		string_map_slot(globals, "")->number = 1;
		string_map_slot(globals, site->function)->number = 1;
	}
}

struct judge {
	const struct spec_summary *partial; /* the side without DWARF */
	bool is_after;
	struct string_map globals; /* of the other side */
};

static bool may_be_lack_of_dwarf(const struct judge *judge, const struct change *change)
{
	const char *known_error = judge->partial->argument_error;

	if (change->kind == (judge->is_after ? CHANGE_GONE : CHANGE_NEW))
		return !string_map_get(&judge->globals, change->function ?: "").number;
	if (change->kind == CHANGE_ARGUMENT_LOST && judge->is_after)
		return !known_error || !streq(change->detail, known_error);
	if (change->kind == CHANGE_ARGUMENT_NEW && !judge->is_after)
		return !known_error;
	return change->kind == CHANGE_ALTERNATIVE;
}

void mark_unknown_changes(struct spec_diff *diff, const struct spec_summary *before,
                          const struct spec_summary *after, struct arena *arena)
{
	struct judge judge = { .is_after = is_partial(after, before) };
	change_vec kept = { 0 };
	size_t functions = 0;

	if (judge.is_after == is_partial(before, after))
		return;
	judge.partial = judge.is_after ? after : before;
	find_globals(diff->spec, judge.is_after ? before : after, &judge.globals);

	const char *release = target_release(judge.partial->target);
	vec_for_each(change, &diff->changes) {
		if (!may_be_lack_of_dwarf(&judge, change))
			vec_push_in(arena, &kept, *change);
		else if (change->function && !change->argument)
			functions++;
		else
			vec_push_in(arena, &kept,
			            { .kind = CHANGE_UNKNOWN,
			              .function = change->function,
			              .argument = change->argument,
			              .detail = arena_printf(arena,
			                                     "not seen on %s, which has no DWARF",
			                                     release) });
	}
	if (functions)
		vec_push_in(arena, &kept,
		            { .kind = CHANGE_UNKNOWN,
		              .detail = arena_printf(
				      arena, "%zu function%s not seen on %s, which has no DWARF",
				      functions, plural(functions), release) });
	diff->changes = kept;
	string_map_free(&judge.globals);
}

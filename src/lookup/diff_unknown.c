#include "lookup/diff_unknown.h"

#include "base/str.h"
#include "facts/clone_suffix.h"
#include "target/symbols.h"

static bool lacks_dwarf(const planned_site_refs *sites)
{
	vec_for_each(site, sites)
		if (!image_has((*site)->site.at.image, FACT_INLINED_COPIES))
			return true;
	return false;
}

/* Whether a .part counts as an entry depends on the inlined copies that call it. */
static bool is_whole_body(const struct planned_site *site)
{
	return !site_is_inlined(&site->site) && symbol_role(site->symbol) != ROLE_SPLIT;
}

static planned_site_refs whole_bodies(const planned_site_refs *sites, struct arena *arena)
{
	planned_site_refs bodies = { 0 };

	vec_for_each(site, sites)
		if (is_whole_body(*site))
			vec_push_in(arena, &bodies, *site);
	return bodies;
}

void keep_comparable_sites(struct comparison *comparison)
{
	if (lacks_dwarf(&comparison->before) == lacks_dwarf(&comparison->after))
		return;

	planned_site_refs before = whole_bodies(&comparison->before, comparison->arena);
	planned_site_refs after = whole_bodies(&comparison->after, comparison->arena);
	if (before.count && after.count) {
		comparison->before = before;
		comparison->after = after;
	}
}

/* Whether the side lacks DWARF for its own sites, or for where the other side has its sites. */
static bool is_partial(const struct known_side *side, const struct known_side *other)
{
	const struct image *checked = NULL;

	if (lacks_dwarf(&side->sites))
		return true;
	vec_for_each(site, &other->sites) {
		struct image *image = NULL;

		if ((*site)->site.at.image == checked)
			continue;
		checked = (*site)->site.at.image;
		error_free(target_find_image(side->target, checked->identity.name, &image));
		if (target_image_without_dwarf(side->target, image))
			return true;
	}
	return false;
}

/* A global function has a symbol wherever it exists, so DWARF is not needed to find it. */
static bool is_global_body(const struct planned_site *site)
{
	struct symbol_group group = image_symbols_at(site->site.at.image, site->site.at.place);

	if (site->refusal != ACCEPTED || site_is_inlined(&site->site))
		return false;
	for (size_t i = 0; i < group.count; i++)
		if (group.symbols[i].binding != BINDING_LOCAL)
			return true;
	return false;
}

/* The names of a side's global functions. "" stands for any, as a change's function may be NULL. */
static void find_globals(const struct spec *spec, const struct known_side *side,
                         struct arena *arena, struct string_map *globals)
{
	if (spec->file || spec->point > POINT_RETURN)
		return;
	vec_for_each(site, &side->sites) {
		if (!is_global_body(*site))
			continue;
		string_map_slot(globals, "")->number = 1;
		string_map_slot(globals, site_function_name(*site, arena))->number = 1;
	}
}

struct judge {
	const struct known_side *partial; /* the side without DWARF */
	bool is_after;
	struct string_map globals; /* of the other side */
};

static bool may_be_lack_of_dwarf(const struct judge *judge, const struct change *change)
{
	const char *known_error = judge->partial->argument_error;

	if (change->kind == (judge->is_after ? CHANGE_GONE : CHANGE_NEW))
		return !string_map_get(&judge->globals, change->function ?: "").number;
	if (change->kind == CHANGE_ARGUMENT_LOST && judge->is_after)
		return !known_error || change->detail != known_error;
	if (change->kind == CHANGE_ARGUMENT_NEW && !judge->is_after)
		return !known_error;
	return change->kind == CHANGE_ALTERNATIVE;
}

void mark_unknown_changes(struct spec_diff *diff, const struct known_side *before,
                          const struct known_side *after, struct arena *arena)
{
	struct judge judge = { .is_after = is_partial(after, before) };
	change_vec kept = { 0 };
	size_t functions = 0;

	if (judge.is_after == is_partial(before, after))
		return;
	judge.partial = judge.is_after ? after : before;
	find_globals(diff->spec, judge.is_after ? before : after, arena, &judge.globals);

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

#include "lookup/diff_sites.h"

#include <ctype.h>

#include "base/map.h"
#include "base/str.h"
#include "base/string_list.h"
#include "facts/clone_suffix.h"

enum {
	MOST_LISTED = 4
};

static struct change *add_change(const struct comparison *comparison, enum change_kind kind,
                                 bool is_loss, const char *detail)
{
	return vec_push_in(comparison->arena, comparison->changes,
	                   { .kind = kind,
	                     .is_loss = is_loss,
	                     .function = comparison->function,
	                     .detail = detail });
}

static string_vec as_set(string_vec strings)
{
	sort_unique_strings(&strings);
	return strings;
}

static bool has(const string_vec *set, const char *string)
{
	return set->count &&
	       bsearch(&string, set->items, set->count, sizeof(string), compare_strings);
}

static string_vec without(const string_vec *set, const string_vec *others, struct arena *arena)
{
	string_vec rest = { 0 };

	vec_for_each(string, set)
		if (!has(others, *string))
			vec_push_in(arena, &rest, *string);
	return rest;
}

static bool same_sets(const string_vec *a, const string_vec *b, struct arena *arena)
{
	return a->count == b->count && !without(a, b, arena).count;
}

static const char *listed(const string_vec *set, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer string = { 0 };

	append_string_list(&string, set, MOST_LISTED);
	return arena_strdup(arena, buffer_string(&string));
}

static const char *was_and_now(const string_vec *before, const string_vec *after,
                               struct arena *arena)
{
	return arena_printf(arena, "was %s, now %s", listed(before, arena), listed(after, arena));
}

/* A fact about a site, or NULL if it has none. */
typedef const char *site_fact(const struct site_summary *site, struct arena *arena);

static string_vec gather(const site_refs *sites, site_fact *fact, struct arena *arena)
{
	string_vec strings = { 0 };

	vec_for_each(site, sites) {
		const char *string = fact(*site, arena);
		if (string)
			vec_push_in(arena, &strings, string);
	}
	return as_set(strings);
}

/* The out-of-line function that contains a site, without any clone suffix. */
static const char *container(const struct site_summary *site, struct arena *arena)
{
	return source_name(site->holder->symbol, arena);
}

static const char *accepted_container(const struct site_summary *site, struct arena *arena)
{
	return site->refusal == ACCEPTED ? container(site, arena) : NULL;
}

static const char *refused_container(const struct site_summary *site, struct arena *arena)
{
	return site->refusal != ACCEPTED ? container(site, arena) : NULL;
}

static const char *inlined_container(const struct site_summary *site, struct arena *arena)
{
	return site->is_inlined ? container(site, arena) : NULL;
}

static const char *body_symbol(const struct site_summary *site,
                               __attribute__((unused)) struct arena *arena)
{
	return site->is_inlined ? NULL : site->holder->symbol;
}

/* ".isra" for foo.isra.3 and "" for foo: the numbers change with every build. */
static const char *clone_kind(const struct site_summary *site, struct arena *arena)
{
	if (site->is_inlined)
		return NULL;

	char *kind = arena_strdup(arena, strchrnul(site->holder->symbol, '.'));
	char *end = kind;
	for (const char *next = kind; *next; next++)
		if (!isdigit((unsigned char)*next))
			*end++ = *next;
	*end = '\0';
	return kind;
}

static const char *image_name(const struct site_summary *site,
                              __attribute__((unused)) struct arena *arena)
{
	return site->holder->image;
}

static const char *body_image(const struct site_summary *site, struct arena *arena)
{
	return site->is_inlined ? NULL : image_name(site, arena);
}

size_t count_accepted(const site_refs *sites)
{
	size_t count = 0;

	vec_for_each(site, sites)
		count += (*site)->refusal == ACCEPTED;
	return count;
}

/* One fact of the sites on both kernels. */
struct sides {
	string_vec before;
	string_vec after;
};

static struct sides gather_both(const struct comparison *comparison, site_fact *fact)
{
	return (struct sides){ gather(&comparison->before, fact, comparison->arena),
		               gather(&comparison->after, fact, comparison->arena) };
}

static void compare_inlining(const struct comparison *comparison, const struct sides *bodies)
{
	struct arena *arena = comparison->arena;
	struct sides containers = gather_both(comparison, inlined_container);

	if (bodies->before.count && !bodies->after.count)
		add_change(comparison, CHANGE_INLINED, false,
		           arena_printf(arena, "now only inlined, into %s",
		                        listed(&containers.after, arena)));
	else if (!containers.before.count && containers.after.count)
		add_change(comparison, CHANGE_INLINED, false,
		           arena_printf(arena, "now also inlined, into %s",
		                        listed(&containers.after, arena)));
	else if (!bodies->before.count && bodies->after.count)
		add_change(comparison, CHANGE_OUT_OF_LINE, false,
		           arena_printf(arena, "was only inlined, now has the symbol %s",
		                        listed(&bodies->after, arena)));
	else if (containers.before.count && !containers.after.count)
		add_change(comparison, CHANGE_OUT_OF_LINE, false, "no longer inlined anywhere");
}

/* The bodies say where a function lives. Without any, it has moved if none of its copies stayed. */
static void compare_modules(const struct comparison *comparison, bool has_bodies)
{
	struct arena *arena = comparison->arena;
	struct sides images = gather_both(comparison, has_bodies ? body_image : image_name);
	size_t left = without(&images.before, &images.after, arena).count;
	size_t entered = without(&images.after, &images.before, arena).count;

	if (has_bodies ? left && entered : left == images.before.count)
		add_change(comparison, CHANGE_MOVED, false,
		           arena_printf(arena, "was in %s, now in %s",
		                        listed(&images.before, arena),
		                        listed(&images.after, arena)));
}

void compare_shapes(const struct comparison *comparison)
{
	struct sides bodies = gather_both(comparison, body_symbol);
	struct sides kinds = gather_both(comparison, clone_kind);
	bool has_bodies = bodies.before.count && bodies.after.count;

	if (has_bodies && !same_sets(&kinds.before, &kinds.after, comparison->arena))
		add_change(comparison, CHANGE_CLONED, false,
		           was_and_now(&bodies.before, &bodies.after, comparison->arena));
	compare_inlining(comparison, &bodies);
	compare_modules(comparison, has_bodies);
}

/* Why the sites in these containers are refused. */
static const char *reasons(const site_refs *sites, const string_vec *containers,
                           struct arena *arena)
{
	string_vec strings = { 0 };

	vec_for_each(site, sites)
		if ((*site)->refusal != ACCEPTED && has(containers, container(*site, arena)))
			vec_push_in(arena, &strings,
			            arena_printf(arena, "%s (%s)",
			                         refusal_message((*site)->refusal),
			                         refusal_code((*site)->refusal)));
	strings = as_set(strings);
	return listed(&strings, arena);
}

/* Sites are matched by their containers. A refusal in a new container takes nothing away. */
void compare_verdicts(const struct comparison *comparison)
{
	struct arena *arena = comparison->arena;
	struct sides accepted = gather_both(comparison, accepted_container);
	struct sides refused = gather_both(comparison, refused_container);

	if (!accepted.before.count) {
		if (accepted.after.count)
			add_change(
				comparison, CHANGE_ACCEPTED, false,
				arena_printf(arena, "was refused: %s",
			                     reasons(&comparison->before, &refused.before, arena)));
		return;
	}
	if (!accepted.after.count) {
		add_change(comparison, CHANGE_REFUSED, true,
		           reasons(&comparison->after, &refused.after, arena));
		return;
	}

	string_vec newly_refused = without(&refused.after, &refused.before, arena);
	if (newly_refused.count)
		add_change(comparison, CHANGE_REFUSED,
		           without(&newly_refused, &accepted.before, arena).count <
		                   newly_refused.count,
		           arena_printf(arena, "in %s: %s", listed(&newly_refused, arena),
		                        reasons(&comparison->after, &newly_refused, arena)));
}

/* One argument over the accepted sites of one kernel. */
struct argument_totals {
	string_vec available_in;   /* the containers in which it is read */
	string_vec unavailable_in; /* and in which it is not */
	string_vec types;
	string_vec c_types;
	const char *why;
};

static struct argument_totals totals_of(const site_refs *sites, const char *name,
                                        struct arena *arena)
{
	struct argument_totals all = { 0 };

	vec_for_each(site, sites) {
		if ((*site)->refusal != ACCEPTED)
			continue;
		vec_for_each(argument, (*site)->arguments) {
			if (!streq(argument->name, name))
				continue;
			if (argument->unavailable) {
				vec_push_in(arena, &all.unavailable_in, container(*site, arena));
				all.why = argument->unavailable;
				continue;
			}
			vec_push_in(arena, &all.available_in, container(*site, arena));
			if (argument->type)
				vec_push_in(arena, &all.types, argument->type);
			if (argument->c_type)
				vec_push_in(arena, &all.c_types, argument->c_type);
		}
	}
	return (struct argument_totals){ as_set(all.available_in), as_set(all.unavailable_in),
		                         as_set(all.types), as_set(all.c_types), all.why };
}

/* The detail of a change of type, or NULL. */
static const char *type_change(const struct argument_totals *before,
                               const struct argument_totals *after, struct arena *arena)
{
	bool is_redeclared = before->c_types.count && after->c_types.count &&
	                     !same_sets(&before->c_types, &after->c_types, arena);

	if (is_redeclared)
		return arena_printf(arena, "was %s (%s), now %s (%s)",
		                    listed(&before->c_types, arena), listed(&before->types, arena),
		                    listed(&after->c_types, arena), listed(&after->types, arena));
	return same_sets(&before->types, &after->types, arena)
	               ? NULL
	               : was_and_now(&before->types, &after->types, arena);
}

static void compare_argument(const struct comparison *comparison, const char *name)
{
	struct arena *arena = comparison->arena;
	struct argument_totals before = totals_of(&comparison->before, name, arena);
	struct argument_totals after = totals_of(&comparison->after, name, arena);

	if (!before.available_in.count) {
		if (after.available_in.count)
			add_change(comparison, CHANGE_ARGUMENT_NEW, false, "can now be read")
				->argument = name;
		return;
	}
	if (!after.available_in.count) {
		const char *why = after.why ? after.why : comparison->argument_error;
		add_change(comparison, CHANGE_ARGUMENT_LOST, true, why ? why : "no longer exists")
			->argument = name;
		return;
	}

	string_vec unavailable_in = without(&after.unavailable_in, &before.unavailable_in, arena);
	if (unavailable_in.count)
		add_change(comparison, CHANGE_ARGUMENT_LOST,
		           without(&unavailable_in, &before.available_in, arena).count <
		                   unavailable_in.count,
		           arena_printf(arena, "unavailable in %s", listed(&unavailable_in, arena)))
			->argument = name;

	const char *detail = type_change(&before, &after, arena);
	if (detail)
		add_change(comparison, CHANGE_RETYPED, false, detail)->argument = name;
}

static void compare_unseen_arguments(const struct comparison *comparison, const site_refs *sites,
                                     struct string_map *seen)
{
	vec_for_each(site, sites)
		vec_for_each(argument, (*site)->arguments)
			if (!string_map_slot(seen, argument->name)->number++)
				compare_argument(comparison, argument->name);
}

void compare_arguments(const struct comparison *comparison)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };

	if (!count_accepted(&comparison->before) || !count_accepted(&comparison->after))
		return;
	compare_unseen_arguments(comparison, &comparison->before, &seen);
	compare_unseen_arguments(comparison, &comparison->after, &seen);
}

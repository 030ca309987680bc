#include "plan/events.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/str.h"
#include "plan/event_name.h"

/* Of the specs that want one name, the strongest keeps it, unless another is as strong. */
enum strength {
	FROM_GLOB,
	FROM_NAME,
	GIVEN_BY_USER
};

/* The sites of one event that have the same fields. */
struct field_set {
	const struct claim *claim;
	const argument_vec *arguments;
	const char *event;
	struct field_set *next; /* with the same hash */
};

/* One spec's use of one base name. */
struct claim {
	struct planned_spec *owner;
	enum strength strength;
	const char *group;
	const char *name;
	struct contest *contest;
	bool is_plain_used;
	unsigned last_number;
};

/* All that want one name. */
struct contest {
	struct claim *latest;
	enum strength strongest;
	size_t strongest_count;
};

struct namer {
	struct arena *arena; /* the plan's */
	struct arena scratch;
	const char *group; /* of a spec that gives none */
	bool can_share;
	struct string_map names; /* each that is wanted or in use, to its contest */
	VEC(struct claim *) claims;
	VEC(struct claim *) site_claims; /* for every site, in the plan's order */
	struct map field_sets;           /* of one spec */
};

/* Empty if the name is free. */
static union map_value *name_slot(struct namer *namer, const char *group, const char *name)
{
	if (!streq(group, namer->group))
		name = arena_printf(&namer->scratch, "%s/%s", group, name);
	return string_map_slot(&namer->names, name);
}

static bool take_name(struct namer *namer, struct claim *claim, const char *name)
{
	union map_value *slot = name_slot(namer, claim->group, name);

	if (slot->pointer)
		return false;
	slot->pointer = claim->contest;
	return true;
}

static struct claim *stake_claim(struct namer *namer, struct planned_spec *owner,
                                 const char *function)
{
	const struct spec *spec = owner->spec;
	const char *group = spec->group ?: namer->group;
	const char *name = event_base_name(spec, function, namer->arena);
	union map_value *slot = name_slot(namer, group, name);

	if (!slot->pointer)
		slot->pointer = arena_new(&namer->scratch, struct contest);

	struct contest *contest = slot->pointer;
	if (contest->latest && contest->latest->owner == owner)
		return contest->latest;

	struct claim *claim = arena_new(&namer->scratch, struct claim);
	*claim = (struct claim){ .owner = owner, .group = group, .name = name, .contest = contest };
	if (!spec_names_by_function(spec))
		claim->strength = spec->event ? GIVEN_BY_USER : FROM_NAME;
	if (claim->strength > contest->strongest)
		*contest = (struct contest){ .strongest = claim->strength };
	contest->strongest_count += claim->strength == contest->strongest;
	contest->latest = claim;
	vec_push(&namer->claims, claim);
	return claim;
}

/* A spec without sites claims its name too, so that the others' names hold on every kernel. */
static void stake_claims(struct namer *namer, struct planned_spec *planned)
{
	struct claim *only = NULL;

	if (!spec_names_by_function(planned->spec))
		only = stake_claim(namer, planned, NULL);
	vec_for_each(site, &planned->sites)
		vec_push(&namer->site_claims,
		         only ?: stake_claim(namer, planned, site_name(&site->site)));
}

static int compare_claims(const void *a, const void *b)
{
	const struct claim *first = *(struct claim *const *)a, *second = *(struct claim *const *)b;

	return strcmp(first->name, second->name)
	               ?: strcmp(first->owner->spec->key, second->owner->spec->key);
}

static void rename_with_hash(struct namer *namer, struct claim *claim)
{
	const char *wanted = claim->name;
	unsigned attempt = 0;

	do
		claim->name =
			event_name_hashed(wanted, claim->owner->spec->key, attempt++, namer->arena);
	while (!take_name(namer, claim, claim->name));
	if (claim->strength == GIVEN_BY_USER)
		vec_push_in(namer->arena, &claim->owner->notes,
		            arena_printf(namer->arena,
		                         "another spec is named %s too, so this one is %s", wanted,
		                         claim->name));
}

static void settle_contests(struct namer *namer)
{
	AUTO_VEC VEC(struct claim *) losers = { 0 };

	vec_for_each(claim, &namer->claims) {
		const struct contest *contest = (*claim)->contest;
		if ((*claim)->strength < contest->strongest || contest->strongest_count > 1)
			vec_push(&losers, *claim);
	}
	/* Short hashes can collide; the order decides who then tries again. */
	vec_sort(&losers, compare_claims);
	vec_for_each(claim, &losers)
		rename_with_hash(namer, *claim);
}

/* The plain name goes to sites with every argument. Numbers skip names that others want. */
static const char *new_event(struct namer *namer, struct claim *claim,
                             const struct planned_site *site)
{
	if (!claim->is_plain_used && !count_unavailable(site)) {
		claim->is_plain_used = true;
		return claim->name;
	}
	for (;;) {
		const char *suffix = arena_printf(&namer->scratch, "_%u", ++claim->last_number);
		const char *name = event_name_with(claim->name, suffix, namer->arena);
		if (take_name(namer, claim, name))
			return name;
	}
}

static const struct argument *next_field(const argument_vec *arguments, size_t *index)
{
	while (*index < arguments->count)
		if (arguments->items[(*index)++].fetch)
			return &arguments->items[*index - 1];
	return NULL;
}

/* trace_probe_compare_arg_type */
static bool have_same_fields(const argument_vec *a, const argument_vec *b)
{
	for (size_t i = 0, j = 0;;) {
		const struct argument *first = next_field(a, &i), *second = next_field(b, &j);

		if (!first || !second)
			return !first && !second;
		if (!streq(first->name, second->name) ||
		    !streq(first->field_type ?: "", second->field_type ?: ""))
			return false;
	}
}

static uint64_t hash_fields(const struct claim *claim, const argument_vec *arguments)
{
	uint64_t hash = (uintptr_t)claim;

	vec_for_each(field, arguments) {
		if (field->fetch)
			hash = hash_bytes(field->name, strlen(field->name), hash);
		if (field->fetch && field->field_type)
			hash = hash_bytes(field->field_type, strlen(field->field_type), hash);
	}
	return hash;
}

static const char *shared_event(struct namer *namer, struct claim *claim,
                                const struct planned_site *site)
{
	union map_value *slot = map_slot(&namer->field_sets, hash_fields(claim, &site->arguments));
	struct field_set *set = slot->pointer;

	while (set && !(set->claim == claim && have_same_fields(set->arguments, &site->arguments)))
		set = set->next;
	if (!set) {
		set = arena_new(&namer->scratch, struct field_set);
		*set = (struct field_set){ claim, &site->arguments, new_event(namer, claim, site),
			                   slot->pointer };
		slot->pointer = set;
	}
	return set->event;
}

/* Printed sites come first, so that their numbers have no gaps; complete ones, for the plain name.
 */
static unsigned turn_of(const struct planned_site *site)
{
	return (site->is_printed ? 0 : 2) + (count_unavailable(site) ? 1 : 0);
}

static void name_sites(struct namer *namer, struct planned_spec *planned, struct claim **claims)
{
	size_t left = planned->sites.count;

	map_clear(&namer->field_sets);
	for (unsigned turn = 0; left; turn++) {
		for (size_t i = 0; i < planned->sites.count; i++) {
			struct planned_site *site = &planned->sites.items[i];
			if (site->event || turn_of(site) != turn)
				continue;
			site->group = claims[i]->group;
			site->event = namer->can_share ? shared_event(namer, claims[i], site)
			                               : new_event(namer, claims[i], site);
			left--;
		}
	}
}

void name_events(struct plan *plan, const struct plan_options *options)
{
	struct namer namer = {
		.arena = target_arena(plan->kernel->target),
		.group = options->group ?: "probe",
		.can_share = plan->kernel->features.shared_events && !options->split,
	};
	size_t first_site = 0;

	vec_reserve(&namer.site_claims, plan->specs.count);
	vec_for_each(planned, &plan->specs)
		if (!planned->is_repeat && !planned->spec->syntax_error)
			stake_claims(&namer, planned);
	settle_contests(&namer);
	vec_for_each(planned, &plan->specs) {
		if (planned->sites.count)
			name_sites(&namer, planned, &namer.site_claims.items[first_site]);
		first_site += planned->sites.count;
	}
	map_free(&namer.field_sets);
	vec_free(&namer.site_claims);
	vec_free(&namer.claims);
	string_map_free(&namer.names);
	arena_free(&namer.scratch);
}

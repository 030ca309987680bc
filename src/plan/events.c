#include "plan/events.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/str.h"
#include "plan/event_name.h"

/* Of the specs that want one name, that of the highest priority keeps it, unless it is tied. */
enum priority {
	FROM_GLOB,
	FROM_NAME,
	GIVEN_BY_USER
};

/* The sites of one request that have the same fields and filter. */
struct field_set {
	struct name_request *request;
	const struct filter *filter;
	const char *event;
	struct field_set *next; /* with the same request and fields */
};

/* All that naming needs of a site, so that the site itself can be freed meanwhile. */
struct site_naming {
	union {
		struct field_set *set;
		const char *event; /* once `order` is NAMED */
	};
	uint8_t order;
};

/*
 * Bits of a site's order. Printed sites come first, so that their numbers have no gaps; complete
 * ones, for the plain name. Duplicated entries follow the others, whose events then keep their
 * names in a cache without them.
 */
enum {
	INCOMPLETE = 1,
	DUPLICATE = 2,
	UNPRINTED = 4,
	NAMED = 8
};

struct spec_naming {
	struct name_request *request; /* unless the spec is named by site */
	VEC(struct site_naming) sites;
	size_t given; /* how many of them have been given their events */
};

/* One spec's request for one base name. */
struct name_request {
	struct planned_spec *owner;
	enum priority priority;
	const char *group;
	const char *name;
	const char *wanted; /* if it lost that name to another spec; else NULL */
	struct name_use *use;
	bool is_plain_used;
	unsigned last_number;
};

/* All the requests for one name. */
struct name_use {
	struct name_request *latest;
	enum priority highest;
	size_t highest_count;
};

struct namer {
	struct plan *plan;
	struct arena *arena; /* the plan's */
	struct arena scratch;
	const char *group; /* of a spec that gives none */
	bool can_share;
	bool ignores_fields;
	struct string_map names; /* each that is wanted or in use, to its name_use */
	VEC(struct name_request *) requests;
	struct spec_naming *specs; /* in the plan's order */
	const struct planned_spec *adding;
	struct map field_sets; /* of that spec, by a hash of request and fields */
};

/* Empty if the name is free. */
static union map_value *name_slot(struct namer *namer, const char *group, const char *name)
{
	if (!streq(group, namer->group))
		name = arena_printf(&namer->scratch, "%s/%s", group, name);
	return string_map_slot(&namer->names, name);
}

static bool take_name(struct namer *namer, struct name_request *request, const char *name)
{
	union map_value *slot = name_slot(namer, request->group, name);

	if (slot->pointer)
		return false;
	slot->pointer = request->use;
	return true;
}

static struct name_request *request_name(struct namer *namer, struct planned_spec *owner,
                                         const struct site *site)
{
	const struct spec *spec = owner->spec;
	const char *group = spec->group ?: namer->group;
	const char *name = event_base_name(spec, site, namer->arena);
	union map_value *slot = name_slot(namer, group, name);

	if (!slot->pointer)
		slot->pointer = arena_new(&namer->scratch, struct name_use);

	struct name_use *use = slot->pointer;
	if (use->latest && use->latest->owner == owner)
		return use->latest;

	struct name_request *request = arena_new(&namer->scratch, struct name_request);
	*request =
		(struct name_request){ .owner = owner, .group = group, .name = name, .use = use };
	if (!spec_names_by_site(spec))
		request->priority = spec->event ? GIVEN_BY_USER : FROM_NAME;
	if (request->priority > use->highest)
		*use = (struct name_use){ .highest = request->priority };
	use->highest_count += request->priority == use->highest;
	use->latest = request;
	vec_push(&namer->requests, request);
	return request;
}

static int compare_requests(const void *a, const void *b)
{
	const struct name_request *first = *(struct name_request *const *)a,
				  *second = *(struct name_request *const *)b;

	return strcmp(first->name, second->name)
	               ?: strcmp(first->owner->spec->key, second->owner->spec->key);
}

static void rename_with_hash(struct namer *namer, struct name_request *request)
{
	unsigned attempt = 0;

	request->wanted = request->name;
	do
		request->name = event_name_hashed(request->wanted, request->owner->spec->key,
		                                  attempt++, namer->arena);
	while (!take_name(namer, request, request->name));
}

static void resolve_collisions(struct namer *namer)
{
	AUTO_VEC VEC(struct name_request *) losers = { 0 };

	vec_for_each(request, &namer->requests) {
		const struct name_use *use = (*request)->use;
		if ((*request)->priority < use->highest || use->highest_count > 1)
			vec_push(&losers, *request);
	}
	/* Short hashes can collide; the order decides who then tries again. */
	vec_sort(&losers, compare_requests);
	vec_for_each(request, &losers)
		rename_with_hash(namer, *request);
}

/* The plain name goes to sites with every argument. Numbers skip names that others want. */
static const char *new_event(struct namer *namer, struct name_request *request, bool is_complete)
{
	if (!request->is_plain_used && is_complete) {
		request->is_plain_used = true;
		return request->name;
	}
	for (;;) {
		const char *suffix = arena_printf(&namer->scratch, "_%u", ++request->last_number);
		const char *name = event_name_with(request->name, suffix, namer->arena);
		if (take_name(namer, request, name))
			return name;
	}
}

uint64_t hash_site_fields(const struct planned_site *site)
{
	uint64_t hash = 0;

	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable)
			hash = hash_field(argument->name, argument->field, hash);
	return hash;
}

static struct field_set *field_set_of(struct namer *namer, struct name_request *request,
                                      const struct planned_site *site)
{
	uint64_t hash = hash_site_fields(site) + (uintptr_t)request;
	union map_value *slot = map_slot(&namer->field_sets, hash);
	struct field_set *set = slot->pointer;
	while (set && !(set->request == request && same_filter(set->filter, site->filter)))
		set = set->next;
	if (!set) {
		set = arena_new(&namer->scratch, struct field_set);
		*set = (struct field_set){ request, site->filter, .next = slot->pointer };
		slot->pointer = set;
	}
	return set;
}

static struct spec_naming *naming_of(struct namer *namer, const struct planned_spec *planned)
{
	return &namer->specs[planned - namer->plan->specs.items];
}

void namer_add_sites(struct namer *namer, struct planned_spec *planned)
{
	struct spec_naming *naming = naming_of(namer, planned);

	if (namer->adding != planned)
		map_clear(&namer->field_sets);
	namer->adding = planned;
	vec_for_each(site, &planned->sites) {
		struct name_request *request =
			naming->request ?: request_name(namer, planned, &site->site);

		vec_push(&naming->sites, { .set = field_set_of(namer, request, site),
		                           .order = (site->is_printed ? 0 : UNPRINTED) |
		                                    (site->site.is_duplicate ? DUPLICATE : 0) |
		                                    (count_unavailable(site) ? INCOMPLETE : 0) });
	}
}

/* A spec without sites requests its name too, so that the others' names hold on every kernel. */
void namer_settle(struct namer *namer)
{
	vec_for_each(planned, &namer->plan->specs)
		if (!planned->is_repeat && !planned->spec->syntax_error &&
		    !spec_names_by_site(planned->spec))
			naming_of(namer, planned)->request = request_name(namer, planned, NULL);
	resolve_collisions(namer);
	map_free(&namer->field_sets);
}

static const char *event_of(struct namer *namer, struct field_set *set, bool is_complete)
{
	if (namer->ignores_fields)
		return set->request->name;
	if (!set->event || !namer->can_share)
		set->event = new_event(namer, set->request, is_complete);
	return set->event;
}

static void name_sites(struct namer *namer, struct planned_spec *planned,
                       struct spec_naming *naming)
{
	const struct name_request *request = naming->request;
	size_t left = naming->sites.count;

	if (request && request->wanted && request->priority == GIVEN_BY_USER)
		vec_push_in(namer->arena, &planned->remarks,
		            arena_printf(namer->arena,
		                         "another spec is named %s too, so this one is %s",
		                         request->wanted, request->name));
	for (unsigned order = 0; left; order++) {
		vec_for_each(site, &naming->sites) {
			if (site->order != order)
				continue;
			site->event = event_of(namer, site->set, !(order & INCOMPLETE));
			site->order = NAMED;
			left--;
		}
	}
}

void name_events(struct namer *namer, struct planned_spec *planned)
{
	struct spec_naming *naming = naming_of(namer, planned);

	if (!naming->given)
		name_sites(namer, planned, naming);
	vec_for_each(site, &planned->sites) {
		site->group = planned->spec->group ?: namer->group;
		/* Only a cache that turned out corrupt gives more sites the second time. */
		site->event = naming->given < naming->sites.count
		                      ? naming->sites.items[naming->given++].event
		                      : "corrupt";
	}
}

void namer_end_spec(struct namer *namer, const struct planned_spec *planned)
{
	vec_free(&naming_of(namer, planned)->sites);
}

struct namer *namer_new(struct plan *plan)
{
	struct namer *namer = xcalloc(1, sizeof(*namer));
	const struct plan_options *options = &plan->options;

	namer->plan = plan;
	namer->arena = target_arena(plan->kernel->target);
	namer->group = options->group ?: "probe";
	namer->can_share = plan->kernel->features.shared_events && !options->split;
	namer->ignores_fields = options->backend->events_ignore_fields && !options->split;
	namer->specs = arena_array(&namer->scratch, struct spec_naming, plan->specs.count);
	return namer;
}

void namer_free(struct namer *namer)
{
	map_free(&namer->field_sets);
	vec_free(&namer->requests);
	string_map_free(&namer->names);
	arena_free(&namer->scratch);
	free(namer);
}

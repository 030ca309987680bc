#include "plan/events.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/str.h"
#include "plan/event_name.h"

/* Of the specs that want one name, that of the highest priority keeps it, unless it is tied. */
enum priority {
	FROM_GLOB,
	FROM_NAME,
	GIVEN_BY_USER
};

/* The sites of one event that have the same fields. */
struct field_set {
	const struct name_request *request;
	const struct planned_site *site; /* the first */
	const char *event;
	struct field_set *next; /* with the same hash */
};

/* One spec's request for one base name. */
struct name_request {
	struct planned_spec *owner;
	enum priority priority;
	const char *group;
	const char *name;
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
	struct arena *arena; /* the plan's */
	struct arena scratch;
	const char *group; /* of a spec that gives none */
	bool can_share;
	bool ignores_fields;
	struct string_map names; /* each that is wanted or in use, to its name_use */
	VEC(struct name_request *) requests;
	VEC(struct name_request *) site_requests; /* for every site, in the plan's order */
	struct map field_sets;                    /* of one spec */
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

/* A spec without sites requests its name too, so that the others' names hold on every kernel. */
static void request_names(struct namer *namer, struct planned_spec *planned)
{
	struct name_request *only = NULL;

	if (!spec_names_by_site(planned->spec))
		only = request_name(namer, planned, NULL);
	vec_for_each(site, &planned->sites)
		vec_push(&namer->site_requests, only ?: request_name(namer, planned, &site->site));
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
	const char *wanted = request->name;
	unsigned attempt = 0;

	do
		request->name = event_name_hashed(wanted, request->owner->spec->key, attempt++,
		                                  namer->arena);
	while (!take_name(namer, request, request->name));
	if (request->priority == GIVEN_BY_USER)
		vec_push_in(namer->arena, &request->owner->remarks,
		            arena_printf(namer->arena,
		                         "another spec is named %s too, so this one is %s", wanted,
		                         request->name));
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
static const char *new_event(struct namer *namer, struct name_request *request,
                             const struct planned_site *site)
{
	if (!request->is_plain_used && !count_unavailable(site)) {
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

static const struct argument *next_field(const argument_vec *arguments, size_t *index)
{
	while (*index < arguments->count)
		if (!arguments->items[(*index)++].unavailable)
			return &arguments->items[*index - 1];
	return NULL;
}

bool have_same_fields(const argument_vec *a, const argument_vec *b)
{
	for (size_t i = 0, j = 0;;) {
		const struct argument *first = next_field(a, &i), *second = next_field(b, &j);

		if (!first || !second)
			return !first && !second;
		if (!streq(first->name, second->name) ||
		    !same_field_type(first->field, second->field))
			return false;
	}
}

static uint64_t hash_fields(const struct name_request *request, const argument_vec *arguments)
{
	uint64_t hash = (uintptr_t)request;

	vec_for_each(argument, arguments) {
		if (argument->unavailable)
			continue;
		hash = hash_bytes(argument->name, strlen(argument->name), hash);
		hash = hash_bytes(argument->field.name, strlen(argument->field.name), hash);
	}
	return hash;
}

static const char *shared_event(struct namer *namer, struct name_request *request,
                                const struct planned_site *site)
{
	union map_value *slot =
		map_slot(&namer->field_sets, hash_fields(request, &site->arguments));
	struct field_set *set = slot->pointer;

	while (set && !(set->request == request &&
	                have_same_fields(&set->site->arguments, &site->arguments) &&
	                same_filter(set->site->filter, site->filter)))
		set = set->next;
	if (!set) {
		set = arena_new(&namer->scratch, struct field_set);
		*set = (struct field_set){ request, site, new_event(namer, request, site),
			                   slot->pointer };
		slot->pointer = set;
	}
	return set->event;
}

/*
 * Printed sites come first, so that their numbers have no gaps; complete ones, for the plain name.
 * Duplicated entries follow the others, whose events then keep their names in a cache without them.
 */
static unsigned naming_order(const struct planned_site *site)
{
	return (site->is_printed ? 0 : 4) + (site->site.is_duplicate ? 2 : 0) +
	       (count_unavailable(site) ? 1 : 0);
}

static void name_sites(struct namer *namer, struct planned_spec *planned,
                       struct name_request **requests)
{
	size_t left = planned->sites.count;

	map_clear(&namer->field_sets);
	for (unsigned order = 0; left; order++) {
		for (size_t i = 0; i < planned->sites.count; i++) {
			struct planned_site *site = &planned->sites.items[i];
			if (site->event || naming_order(site) != order)
				continue;
			site->group = requests[i]->group;
			if (namer->ignores_fields)
				site->event = requests[i]->name;
			else if (namer->can_share)
				site->event = shared_event(namer, requests[i], site);
			else
				site->event = new_event(namer, requests[i], site);
			left--;
		}
	}
}

void name_events(struct plan *plan)
{
	struct namer namer = {
		.arena = target_arena(plan->kernel->target),
		.group = plan->options.group ?: "probe",
		.can_share = plan->kernel->features.shared_events && !plan->options.split,
		.ignores_fields =
			plan->options.backend->events_ignore_fields && !plan->options.split,
	};
	size_t first_site = 0;

	vec_reserve(&namer.site_requests, plan->specs.count);
	vec_for_each(planned, &plan->specs)
		if (!planned->is_repeat && !planned->spec->syntax_error)
			request_names(&namer, planned);
	resolve_collisions(&namer);
	vec_for_each(planned, &plan->specs) {
		if (planned->sites.count)
			name_sites(&namer, planned, &namer.site_requests.items[first_site]);
		first_site += planned->sites.count;
	}
	map_free(&namer.field_sets);
	vec_free(&namer.site_requests);
	vec_free(&namer.requests);
	string_map_free(&namer.names);
	arena_free(&namer.scratch);
}

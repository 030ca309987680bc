#include "plan/events.h"

#include "base/hash.h"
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
	struct arena *arena; /* the plan's */
	struct arena scratch;
	const char *group; /* of a spec that gives none */
	bool can_share;
	bool ignores_fields;
	struct string_map names; /* each that is wanted or in use, to its name_use */
	VEC(struct name_request *) requests;
	/* In the plan's order: one for each spec, or for each site if the spec is named by site. */
	VEC(struct name_request *) in_order;
	size_t next;           /* in `in_order`: the first of the spec that is named next */
	struct map field_sets; /* of one spec */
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
	if (!spec_names_by_site(planned->spec))
		vec_push(&namer->in_order, request_name(namer, planned, NULL));
	else
		vec_for_each(site, &planned->sites)
			vec_push(&namer->in_order, request_name(namer, planned, &site->site));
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

static const char *event_of(struct namer *namer, struct name_request *request,
                            const struct planned_site *site)
{
	if (namer->ignores_fields)
		return request->name;
	return namer->can_share ? shared_event(namer, request, site)
	                        : new_event(namer, request, site);
}

static bool requests_names(const struct planned_spec *planned)
{
	return !planned->is_repeat && !planned->spec->syntax_error;
}

void name_events(struct namer *namer, struct planned_spec *planned)
{
	if (!requests_names(planned))
		return;

	struct name_request **requests = &namer->in_order.items[namer->next];
	bool by_site = spec_names_by_site(planned->spec);
	size_t left = planned->sites.count;

	namer->next += by_site ? left : 1;
	if (!by_site && requests[0]->wanted && requests[0]->priority == GIVEN_BY_USER)
		vec_push_in(namer->arena, &planned->remarks,
		            arena_printf(namer->arena,
		                         "another spec is named %s too, so this one is %s",
		                         requests[0]->wanted, requests[0]->name));
	map_clear(&namer->field_sets);
	for (unsigned order = 0; left; order++) {
		for (size_t i = 0; i < planned->sites.count; i++) {
			struct planned_site *site = &planned->sites.items[i];
			struct name_request *request = requests[by_site ? i : 0];

			if (site->event || naming_order(site) != order)
				continue;
			site->group = request->group;
			site->event = event_of(namer, request, site);
			left--;
		}
	}
}

struct namer *namer_new(struct plan *plan)
{
	struct namer *namer = xcalloc(1, sizeof(*namer));
	const struct plan_options *options = &plan->options;

	namer->arena = target_arena(plan->kernel->target);
	namer->group = options->group ?: "probe";
	namer->can_share = plan->kernel->features.shared_events && !options->split;
	namer->ignores_fields = options->backend->events_ignore_fields && !options->split;
	vec_reserve(&namer->in_order, plan->specs.count);
	vec_for_each(planned, &plan->specs)
		if (requests_names(planned))
			request_names(namer, planned);
	resolve_collisions(namer);
	return namer;
}

void namer_free(struct namer *namer)
{
	map_free(&namer->field_sets);
	vec_free(&namer->in_order);
	vec_free(&namer->requests);
	string_map_free(&namer->names);
	arena_free(&namer->scratch);
	free(namer);
}

#include "lookup/diff_summary.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/str.h"
#include "plan/outline.h"
#include "target/symbols.h"
#include "tracefs/backend.h"

/* Most sites repeat the names and arguments of others, so each of those is kept once. */
struct summarizer {
	struct target *target;
	const struct plan_options *options;
	struct arena *arena;
	struct string_map strings;
	struct map argument_lists;      /* by a hash of their interned strings' addresses */
	argument_summary_vec arguments; /* of one site */
	const struct holder *holder;    /* of the last site */
	struct spec_summary *specs;     /* their sites are on the heap during the visits */
};

static void summarizer_free(struct summarizer *summarizer)
{
	string_map_free(&summarizer->strings);
	map_free(&summarizer->argument_lists);
	vec_free(&summarizer->arguments);
}

static const char *intern(struct summarizer *summarizer, const char *string)
{
	return string_map_intern(&summarizer->strings, string, summarizer->arena);
}

/* A bitfield's position is a layout, like an offset, not a type. */
static const char *field_type_of(struct summarizer *summarizer, const struct argument *argument)
{
	char bits[sizeof("b4294967295")];

	if (argument->unavailable)
		return NULL;
	if (!argument->read.bit_size)
		return intern(summarizer, argument_fetcharg(argument)->type);
	snprintf(bits, sizeof(bits), "b%u", argument->read.bit_size);
	return intern(summarizer, bits);
}

static const argument_summary_vec *arguments_of(struct summarizer *summarizer,
                                                const struct planned_site *site)
{
	static const argument_summary_vec none;
	argument_summary_vec *list = &summarizer->arguments;

	list->count = 0;
	vec_for_each(argument, &site->arguments)
		vec_push(list, { intern(summarizer, argument->name),
		                 intern(summarizer, argument->unavailable),
		                 field_type_of(summarizer, argument),
		                 intern(summarizer, argument->c_type) });
	if (!list->count)
		return &none;

	size_t size = list->count * vec_item_size(list);
	union map_value *slot =
		map_slot(&summarizer->argument_lists, hash_bytes(list->items, size, 0));
	argument_summary_vec *kept = slot->pointer;

	if (!kept || kept->count != list->count || memcmp(kept->items, list->items, size) != 0) {
		slot->pointer = kept = arena_new(summarizer->arena, argument_summary_vec);
		vec_copy_in(summarizer->arena, kept, list);
	}
	return kept;
}

/* Sites come by image and place, so those of one symbol follow each other. */
static const struct holder *holder_of(struct summarizer *summarizer,
                                      const struct planned_site *site)
{
	const struct image *image = site->site.at.image;
	const struct holder *last = summarizer->holder;
	struct holder holder = { intern(summarizer, site->symbol),
		                 intern(summarizer, image->identity.name),
		                 image_has(image, FACT_INLINED_COPIES) };

	if (!last || last->symbol != holder.symbol || last->image != holder.image)
		summarizer->holder = arena_copy(summarizer->arena, &holder, sizeof(holder));
	return summarizer->holder;
}

static const char *function_of(struct summarizer *summarizer, const struct site *site)
{
	return site->syscall ? arena_concat(summarizer->arena, "sys_", site->syscall)
	                     : intern(summarizer, site->function);
}

static bool is_global_body(const struct planned_site *site)
{
	if (site->refusal != ACCEPTED || site_is_inlined(&site->site))
		return false;

	struct symbol_group group = image_symbols_at(site->site.at.image, site->site.at.place);
	for (size_t i = 0; i < group.count; i++)
		if (group.symbols[i].binding != BINDING_LOCAL)
			return true;
	return false;
}

static void visit_spec(const struct planned_spec *planned, size_t index, void *context)
{
	struct summarizer *summarizer = context;
	struct spec_summary *summary = &summarizer->specs[index];

	if (planned->spec->point == POINT_LINE)
		summary->line = probed_line_of(planned, summarizer->arena);
	vec_for_each(site, &planned->sites)
		vec_push(&summary->sites, { .function = function_of(summarizer, &site->site),
		                            .holder = holder_of(summarizer, site),
		                            .arguments = arguments_of(summarizer, site),
		                            .refusal = site->refusal,
		                            .is_inlined = site_is_inlined(&site->site),
		                            .is_global_body = is_global_body(site) });
}

/* Fills in the sites, error and line of a summary for each spec. */
static const struct plan *plan_into(struct summarizer *summarizer, const spec_vec *specs,
                                    struct spec_summary *summaries)
{
	summarizer->specs = summaries;

	const struct plan *plan = visit_probes(summarizer->target, specs, summarizer->options,
	                                       visit_spec, summarizer);
	for (size_t i = 0; i < specs->count; i++) {
		vec_move_to(summarizer->arena, &summaries[i].sites);
		summaries[i].error = arena_strdup(summarizer->arena, plan->specs.items[i].error);
	}
	return plan;
}

static struct spec_summary plan_alone(struct summarizer *summarizer, struct spec spec)
{
	struct spec_summary summary = { 0 };

	plan_into(summarizer, &(spec_vec){ .items = &spec, .count = 1 }, &summary);
	return summary;
}

site_summary_vec summarize_sites(struct target *target, struct spec spec,
                                 const struct plan_options *options, struct arena *arena)
{
	CLEANUP(summarizer_free) struct summarizer summarizer = { target, options, .arena = arena };

	return plan_alone(&summarizer, spec).sites;
}

struct spec without_arguments(struct spec spec)
{
	spec.arguments = (argument_spec_vec){ 0 };
	spec.filter = NULL;
	spec.actions = (action_spec_vec){ 0 };
	return spec;
}

static bool has_sites(const struct summarizer *summarizer, struct spec spec)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };

	return summarize_sites(summarizer->target, spec, summarizer->options, &scratch).count;
}

/* A variable or member that does not exist fails a whole spec: keep the arguments that do. */
static void drop_failing_arguments(struct summarizer *summarizer, struct spec_summary *summary)
{
	const argument_spec_vec *arguments = &summary->spec->arguments;
	struct spec spec = without_arguments(*summary->spec);

	if (summary->sites.count || !arguments->count || !has_sites(summarizer, spec))
		return;
	vec_for_each(argument, arguments) {
		struct spec single = spec;

		single.arguments = (argument_spec_vec){ .items = argument, .count = 1 };
		if (has_sites(summarizer, single))
			vec_push_in(summarizer->arena, &spec.arguments, *argument);
	}

	struct spec_summary found = plan_alone(summarizer, spec);
	if (spec.arguments.count + 1 == arguments->count)
		summary->argument_error = summary->error;
	summary->sites = found.sites;
	summary->error = found.error;
	summary->line = found.line;
}

/* One that spec_as_meant has made is in the target's arena. */
static const struct spec *lasting_spec(const struct spec *meant, const struct spec *given,
                                       struct arena *arena)
{
	if (meant == given)
		return given;

	struct spec *copy = arena_copy(arena, meant, sizeof(*meant));
	vec_copy_in(arena, &copy->functions, &meant->functions);
	return copy;
}

const struct spec_summary *summarize_specs(struct target *target, const spec_vec *specs,
                                           const struct plan_options *options, struct arena *arena)
{
	CLEANUP(summarizer_free) struct summarizer summarizer = { target, options, .arena = arena };
	CLEANUP(string_map_free) struct string_map originals = { 0 };
	struct spec_summary *summaries = arena_array(arena, struct spec_summary, specs->count);

	target_reset(target);

	const struct plan *plan = plan_into(&summarizer, specs, summaries);
	const struct plan *outline = plan_outline(plan, specs, arena);
	for (size_t i = 0; i < specs->count; i++) {
		struct spec_summary *summary = &summaries[i];
		union map_value *original = string_map_slot(&originals, specs->items[i].key);

		/* The visit of a repeat has no sites. */
		if (original->pointer)
			*summary = *(struct spec_summary *)original->pointer;
		summary->target = target;
		summary->spec = lasting_spec(plan->specs.items[i].spec, &specs->items[i], arena);
		summary->outline = &outline->specs.items[i];
		if (!original->pointer) {
			original->pointer = summary;
			drop_failing_arguments(&summarizer, summary);
		}
	}
	target_reset(target);
	return summaries;
}

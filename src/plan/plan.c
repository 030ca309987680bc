#include "plan/plan.h"

#include "base/map.h"
#include "base/str.h"
#include "plan/events.h"
#include "plan/placement.h"
#include "plan/spec_sites.h"
#include "plan/summary.h"

struct planner {
	struct plan *plan;
	const struct plan_options *options;
	struct arena *arena; /* the target's */
	struct suggester suggester;
	struct string_map originals; /* each spec's key, to the first planned_spec with it */
	struct map images;           /* those that have had their notes */
	struct string_map notes;
};

size_t count_unavailable(const struct planned_site *site)
{
	size_t count = 0;

	vec_for_each(argument, &site->arguments)
		count += !argument->fetch;
	return count;
}

bool spec_failed(const struct planned_spec *planned, bool strict)
{
	if (planned->status == SPEC_MISSING)
		return !planned->spec->is_optional;
	if (planned->is_too_large || (!planned->printed_count && !planned->spec->is_optional))
		return true;
	return strict && planned->status != SPEC_OK;
}

/* Takes the error. */
static void give_up(struct planner *planner, struct planned_spec *planned, enum spec_status status,
                    struct error *error)
{
	planned->status = status;
	planned->error = arena_strdup(planner->arena, error->message);
	planned->hint = arena_strdup(planner->arena, error->hint);
	planned->sites.count = 0;
	planned->notes.count = 0;
	planned->printed_count = 0;
	error_free(error);
}

static void add_note(struct planner *planner, const char *note)
{
	union map_value *slot = note ? string_map_slot(&planner->notes, note) : NULL;

	if (slot && !slot->number) {
		slot->number = 1;
		vec_push_in(planner->arena, &planner->plan->notes, note);
	}
}

static const char *debug_info_lack(const struct image *image)
{
	return is_module(image) && !image->arch->relocation_count
	               ? "is a module of an architecture whose debug info (DWARF) is not read"
	               : "has no debug info (DWARF)";
}

static void note_image(struct planner *planner, struct image *image)
{
	if (!map_add(&planner->images, (uintptr_t)image))
		return;
	if (!image_has(image, FACT_INLINED_COPIES))
		add_note(planner, arena_printf(planner->arena,
		                               "%s %s, so only its symbols are known: no inlined "
		                               "copies, lines or variables",
		                               image->identity.name, debug_info_lack(image)));
	add_note(planner, kernel_unchecked(planner->plan->kernel, image));
}

static void note_unchecked_globals(struct planner *planner, const struct planned_spec *planned)
{
	if (target_kernel(planner->plan->kernel->target))
		return;
	vec_for_each(site, &planned->sites) {
		vec_for_each(argument, &site->arguments)
			if (argument->fetch && strchr(argument->fetch, '@'))
				add_note(
					planner,
					"without its kernel, nothing shows that a module's @SYMBOL "
					"is not also the name of one in vmlinux");
	}
}

static struct error *add_arguments(struct planner *planner, struct planned_spec *planned)
{
	const struct spec *spec = planned->spec;
	AUTO_VEC VEC(struct argument_site) sites = { 0 };

	if (!spec->arguments.count)
		return NULL;
	vec_for_each(site, &planned->sites)
		vec_push(&sites, { .site = &site->site, .place = site->place });
	TRY(arguments_resolve(planner->plan->kernel, &spec->arguments, spec->point == POINT_RETURN,
	                      sites.items, sites.count, planner->arena));
	for (size_t i = 0; i < sites.count; i++)
		planned->sites.items[i].arguments = sites.items[i].arguments;
	return NULL;
}

static struct error *add_sites(struct planner *planner, struct planned_spec *planned)
{
	const struct plan_options *options = planner->options;
	struct kernel *kernel = planner->plan->kernel;
	struct site_options site_options = { .within = options->within,
		                             .no_inlines = options->no_inlines,
		                             .sources = options->sources,
		                             .suggester = &planner->suggester };
	site_vec sites;

	TRY(spec_sites(kernel->target, planned->spec, &site_options, planner->arena, &sites,
	               &planned->notes));
	place_sites(kernel, &sites, options, planned);
	return NULL;
}

static void plan_spec(struct planner *planner, struct planned_spec *planned)
{
	size_t limit = planner->options->max_sites;
	struct error *error = add_sites(planner, planned);

	if (!error && limit && planned->printed_count > limit) {
		error = error_new("%zu sites are more than --max-sites %zu", planned->printed_count,
		                  limit);
		planned->is_too_large = true;
		give_up(planner, planned, SPEC_REFUSED,
		        error_hint(error, "narrow it with @FILE, MOD:, --within or --no-inlines"));
		return;
	}
	vec_for_each(site, &planned->sites)
		note_image(planner, site->site.at.image);
	error = error ?: add_arguments(planner, planned);
	if (error) {
		give_up(planner, planned, SPEC_MISSING, error);
		return;
	}
	note_unchecked_globals(planner, planned);
	summarize_spec(planned, planner->arena);
}

static void append_if_any(struct buffer *line, const char *before, const char *text)
{
	if (text) {
		buffer_append_string(line, before);
		buffer_append_string(line, text);
	}
}

static void write_definition(struct buffer *line, const struct planned_site *site, bool is_return)
{
	append_if_any(line, is_return ? "r:" : "p:", site->group);
	append_if_any(line, "/", site->event);
	append_if_any(line, " ", site->anchor.module);
	append_if_any(line, site->anchor.module ? ":" : " ", site->anchor.symbol);
	buffer_put_u8(line, '+');
	buffer_put_decimal(line, site->anchor.offset);
	vec_for_each(argument, &site->arguments) {
		if (!argument->fetch)
			continue;
		append_if_any(line, " ", argument->name);
		append_if_any(line, "=", argument->fetch);
		append_if_any(line, ":", argument->type);
	}
}

static void define_sites(struct planned_spec *planned, struct buffer *line, struct arena *arena)
{
	vec_for_each(site, &planned->sites) {
		if (!site->anchor.symbol)
			continue;
		line->size = 0;
		write_definition(line, site, planned->spec->point == POINT_RETURN);
		site->definition = arena_strndup(arena, (const char *)line->data, line->size);
	}
}

static void copy_original(struct planner *planner, struct planned_spec *repeat)
{
	const struct spec *spec = repeat->spec;
	const struct planned_spec *original =
		string_map_get(&planner->originals, spec->key).pointer;

	*repeat = *original;
	repeat->spec = spec;
	repeat->is_repeat = true;
	if (!repeat->sites.count)
		return;
	repeat->sites.items = arena_copy(planner->arena, original->sites.items,
	                                 original->sites.count * sizeof(*original->sites.items));
	repeat->sites.capacity = repeat->sites.count;
	vec_for_each(site, &repeat->sites)
		site->is_printed = false;
}

struct plan *plan_probes(struct target *target, const spec_vec *specs,
                         const struct plan_options *options)
{
	struct arena *arena = target_arena(target);
	struct plan *plan = arena_new(arena, struct plan);
	struct planner planner = { .plan = plan, .options = options, .arena = arena };
	CLEANUP(buffer_free) struct buffer line = { 0 };

	plan->kernel = kernel_of(target);
	vec_reserve_in(arena, &plan->specs, specs->count);
	vec_for_each(spec, specs) {
		struct planned_spec *planned = vec_push_in(arena, &plan->specs, { .spec = spec });
		union map_value *original = string_map_slot(&planner.originals, spec->key);

		planned->is_repeat = original->pointer;
		if (!planned->is_repeat) {
			original->pointer = planned;
			plan_spec(&planner, planned);
		}
	}
	name_events(plan, options);
	vec_for_each(planned, &plan->specs) {
		if (planned->is_repeat)
			copy_original(&planner, planned);
		else
			define_sites(planned, &line, arena);
	}
	string_map_free(&planner.originals);
	string_map_free(&planner.notes);
	map_free(&planner.images);
	return plan;
}

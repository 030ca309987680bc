#include "output/guards.h"

#include "base/map.h"
#include "base/str.h"
#include "plan/event_name.h"
#include "plan/events.h"
#include "tracefs/backend.h"
#include "tracefs/settings.h"

/* The lines that an event has so far. */
struct event_use {
	const struct planned_site *site;
	bool has_several_images;
};

static const char *image_name(const struct planned_site *site)
{
	return site->site.at.image->identity.name;
}

/* Plans have their own targets, so only the build-id shows that two images are one. */
static bool same_build(const struct image *a, const struct image *b)
{
	return streq(a->identity.build_id, b->identity.build_id);
}

static bool is_in_init_code(const struct plan *plan, const struct planned_site *site)
{
	struct probe_point point = site_point(plan, site);

	point.time = AT_RUN_TIME;
	return kernel_verdict(plan->kernel, point).refusal == REFUSED_INIT_CODE;
}

/* Only a line's own module can load after it is defined: an @SYM elsewhere is resolved at once. */
static enum guard_kind guard_kind(const struct plan *plan, const struct planned_site *site,
                                  const struct image *module, enum probe_time time)
{
	if (time == AT_RUN_TIME || module != site->site.at.image)
		return GUARD_LOADED;
	return is_in_init_code(plan, site) ? GUARD_UNLOADED : GUARD_EXPECTED;
}

static const char *body_of(const struct planned_site *site, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer body = { 0 };

	append_definition_body(&body, site);
	return arena_strdup(arena, buffer_string(&body));
}

static guarded_line_vec lines_of(const struct plan *plan, enum probe_time time, struct arena *arena)
{
	guarded_line_vec result = { 0 };

	for (size_t spec = 0; spec < plan->specs.count; spec++) {
		vec_for_each(site, &plan->specs.items[spec].sites) {
			/* A repeated spec prints nothing, but must be seen to have sites. */
			if (!site->is_printed && site->refusal != ACCEPTED)
				continue;

			struct guarded_line line = { .spec = spec,
				                     .site = site,
				                     .event = site->event,
				                     .body = body_of(site, arena) };
			image_vec modules = site_modules(site, arena);
			vec_for_each(module, &modules)
				vec_push_in(arena, &line.guards,
				            { guard_kind(plan, site, *module, time), *module });
			vec_push_in(arena, &result, line);
		}
	}
	return result;
}

static struct guard *guard_on(const struct guarded_line *line, const struct image *module)
{
	vec_for_each(guard, &line->guards)
		if (guard->kind != GUARD_NOT_LOADED &&
		    streq(guard->module->identity.name, module->identity.name))
			return guard;
	return NULL;
}

static const char *line_key(const struct guarded_line *line, struct arena *arena)
{
	const char *key = arena_printf(arena, "%zu %s", line->spec, line->body);

	if (has_settings(line->site)) {
		setting_vec settings = site_settings(line->site, "any", arena);

		vec_for_each(setting, &settings)
			key = arena_concat(arena, key, "\n", setting->text);
	}
	return key;
}

static const char *event_key(const struct guarded_line *line, struct arena *arena)
{
	return arena_printf(arena, "%s/%s", line->site->group, line->event);
}

struct line_index {
	struct string_map lines;  /* by line_key */
	struct string_map events; /* struct event_use, by event_key */
};

static void line_index_free(struct line_index *index)
{
	string_map_free(&index->lines);
	string_map_free(&index->events);
}

static void index_event(struct line_index *index, const struct guarded_line *line,
                        struct arena *arena)
{
	union map_value *slot = string_map_slot(&index->events, event_key(line, arena));

	if (!slot->pointer)
		slot->pointer = arena_copy(arena, &(struct event_use){ .site = line->site },
		                           sizeof(struct event_use));

	struct event_use *use = slot->pointer;
	use->has_several_images |= !streq(image_name(use->site), image_name(line->site));
}

static struct line_index index_lines(const guarded_line_vec *lines, struct arena *arena)
{
	struct line_index index = { 0 };

	vec_for_each(line, lines) {
		string_map_slot(&index.lines, line_key(line, arena))->number = 1;
		index_event(&index, line, arena);
	}
	return index;
}

/*
 * Each plan numbers its events by itself. Builds of one module are never loaded together, but a
 * variant's line may join another image's event only if its own plan shares it, with like fields.
 */
static bool event_clashes(const struct guarded_line *line, const struct line_index *merged,
                          const struct line_index *own, struct arena *arena)
{
	const char *key = event_key(line, arena);
	const struct event_use *use = string_map_get(&merged->events, key).pointer;
	const struct event_use *own_use = string_map_get(&own->events, key).pointer;

	if (!use ||
	    (!use->has_several_images && streq(image_name(use->site), image_name(line->site))))
		return false;
	return !own_use->has_several_images ||
	       hash_site_fields(use->site) != hash_site_fields(line->site);
}

struct merge {
	guarded_line_vec all;
	size_t winner_count; /* the first lines are the winning builds' */
	struct line_index merged;
	struct arena *arena;
};

/*
 * A line that does not name the module can still depend on its build, through a struct's layout
 * or a name that stops being unique. It shows as a line that only one of the plans has.
 */
static void merge_variant(struct merge *merge, const struct module_variant *variant)
{
	struct arena *arena = merge->arena;
	/* A module that is not loaded yet is taken for the build that modprobe would pick. */
	guarded_line_vec other = lines_of(variant->plan, AT_RUN_TIME, arena);
	CLEANUP(line_index_free) struct line_index own = index_lines(&other, arena);

	for (size_t i = 0; i < merge->winner_count; i++) {
		struct guarded_line *line = &merge->all.items[i];
		if (!guard_on(line, variant->module) &&
		    !string_map_get(&own.lines, line_key(line, arena)).number)
			vec_push_in(arena, &line->guards, { GUARD_NOT_LOADED, variant->module });
	}
	vec_for_each(line, &other) {
		const struct guard *guard = guard_on(line, variant->module);

		if (guard ? !same_build(guard->module, variant->module)
		          : string_map_get(&merge->merged.lines, line_key(line, arena)).number != 0)
			continue;
		if (is_in_init_code(variant->plan, line->site))
			continue;
		if (!guard)
			vec_push_in(arena, &line->guards, { GUARD_LOADED, variant->module });
		if (event_clashes(line, &merge->merged, &own, arena))
			line->event =
				event_name_salted(line->event, variant->module->identity.build_id,
			                          MAX_EVENT_NAME, arena);
		index_event(&merge->merged, line, arena);
		vec_push_in(arena, &merge->all, *line);
	}
}

guarded_line_vec guard_lines(const struct kernel_plan *kernel, struct arena *arena)
{
	struct merge merge = { .all = lines_of(kernel->plan, kernel->plan->options.time, arena),
		               .arena = arena };

	if (!kernel->variants.count)
		return merge.all;
	merge.winner_count = merge.all.count;
	merge.merged = index_lines(&merge.all, arena);
	vec_for_each(variant, &kernel->variants)
		merge_variant(&merge, variant);
	line_index_free(&merge.merged);
	return merge.all;
}

#include "plan/call_sites.h"

#include "base/str.h"
#include "base/string_list.h"
#include "query/imports.h"
#include "query/symbolize.h"
#include "target/calls.h"

enum {
	MAX_LISTED_CALLERS = 3
};

static bool is_certain(unsigned flags)
{
	return !(flags & (CALL_IS_CONDITIONAL | CALL_IS_PATCHED));
}

/* The inlined copy of another function of the callee's name that holds a call; or NULL. */
static const struct instance *wrapper_of(const struct site *call)
{
	const struct site *callee = call->callee;
	struct image *image = call->at.image;
	const struct body *body = callee ? image_body_at(image, call->at.place) : NULL;

	for (uint32_t i = body ? innermost_instance(body, call->at.place) : 0; i;
	     i = body->instances.items[i].parent) {
		const struct function *function = instance_function(image, body, i);
		bool is_recursion = callee->file && function->line == callee->line &&
		                    streq(image_file(image, function->file)->path, callee->file);

		if (!is_recursion && streq(function->name, site_name(callee)))
			return &body->instances.items[i];
	}
	return NULL;
}

void drop_wrappers(site_vec *sites)
{
	CLEANUP(map_free) struct map wrappers = { 0 };
	size_t kept = 0, inlined = 0;

	vec_for_each(site, sites)
		inlined += site_is_inlined(site);
	for (size_t i = 0; inlined && i < sites->count; i++)
		map_add(&wrappers, (uintptr_t)wrapper_of(&sites->items[i]));
	vec_for_each(site, sites)
		if (!site_is_inlined(site) ||
		    !map_get(&wrappers, (uintptr_t)&site->body->instances.items[site->instance])
		             .number)
			sites->items[kept++] = *site;
	sites->count = kept;
}

struct error *keep_certain_calls(site_vec *sites, struct arena *arena, string_vec *notes)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	AUTO_VEC string_vec callers = { 0 };
	size_t kept = 0;
	unsigned flags = 0;

	vec_for_each(site, sites) {
		if (is_certain(site->call_flags)) {
			sites->items[kept++] = *site;
			continue;
		}
		flags |= site->call_flags;
		vec_push(&callers, symbol_offset_at(site->at.image, site->at.place).symbol);
	}
	sites->count = kept;
	if (!callers.count)
		return NULL;
	buffer_printf(&text, "%zu call%s left out, as %s%s%s decides whether %s made: in ",
	              callers.count, plural(callers.count),
	              flags & CALL_IS_PATCHED ? "patching at boot" : "",
	              flags & CALL_IS_PATCHED && flags & CALL_IS_CONDITIONAL ? " or " : "",
	              flags & CALL_IS_CONDITIONAL ? "a condition" : "",
	              callers.count == 1 ? "it is" : "they are");
	sort_unique_strings(&callers);
	append_string_list(&text, &callers, MAX_LISTED_CALLERS);
	if (!kept)
		return error_new("%s", buffer_string(&text));
	vec_push_in(arena, notes, arena_strdup(arena, buffer_string(&text)));
	return NULL;
}

void note_unseen_calls(struct planned_spec *planned, struct arena *arena)
{
	vec_for_each(site, &planned->sites) {
		if (site->site.callee) {
			vec_push_in(arena, &planned->remarks,
			            "calls through a pointer are not seen");
			return;
		}
	}
}

static bool accepts_any(const struct plan *plan, struct image *image, call_vec calls)
{
	vec_for_each(call, &calls) {
		struct probe_point point = { { image, call->place },
			                     PROBE_KPROBE,
			                     plan->options.time };

		if (is_certain(call->flags) &&
		    kernel_verdict(plan->kernel, point).refusal == ACCEPTED)
			return true;
	}
	return false;
}

/* It stops at the first, and reads no lines: a file of specs can have thousands of refusals. */
static bool has_accepted_call(const struct plan *plan, struct image_place body)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct target *target = plan->kernel->target;

	if (accepts_any(plan, body.image, image_calls_to(body.image, body.place, &scratch)))
		return true;

	image_vec selection = target_selection(target);
	if (selection.count == 1 && !is_module(selection.items[0]))
		return false;

	string_vec names = importable_names(body, &scratch);
	vec_for_each(name, &names) {
		image_vec modules = target_modules_calling(target, *name);

		vec_for_each(module, &modules)
			if (target_selects(target, *module) &&
			    accepts_any(plan, *module,
			                image_calls_of_import(*module, *name, &scratch)))
				return true;
	}
	return false;
}

const char *spec_for_calls(const struct plan *plan, const struct planned_spec *planned,
                           const struct planned_site *body)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	const struct spec *spec = planned->spec;

	if (!has_accepted_call(plan, body->site.at))
		return NULL;
	if (spec->module)
		buffer_printf(&text, "%s:", spec->module);
	append_spec_name(&text, site_name(&body->site));
	if (spec->file)
		buffer_printf(&text, "@%s", spec->file);
	return arena_printf(target_arena(plan->kernel->target), "%s%%call", buffer_string(&text));
}

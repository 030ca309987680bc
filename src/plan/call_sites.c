#include "plan/call_sites.h"

#include "base/str.h"
#include "base/string_list.h"
#include "query/calls.h"
#include "query/symbolize.h"

enum {
	MAX_LISTED_CALLERS = 3
};

static bool is_certain(const struct site *site)
{
	return !(site->call_flags & (CALL_IS_CONDITIONAL | CALL_IS_PATCHED));
}

struct error *keep_certain_calls(site_vec *sites, struct arena *arena, string_vec *notes)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	AUTO_VEC string_vec callers = { 0 };
	size_t kept = 0;
	unsigned flags = 0;

	vec_for_each(site, sites) {
		if (is_certain(site)) {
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

static bool has_accepted_call(const struct plan *plan, const struct site *body)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct entry_query query = { .name = site_name(body),
		                     .image = body->at.image,
		                     .no_inlines = true };
	site_vec calls = { 0 };
	string_vec notes = { 0 };

	error_free(find_callers(plan->kernel->target, &query, &scratch, &calls, NULL, &notes));
	vec_for_each(call, &calls) {
		struct probe_point point = { call->at, PROBE_KPROBE, plan->options.time };

		if (is_certain(call) && kernel_verdict(plan->kernel, point).refusal == ACCEPTED)
			return true;
	}
	return false;
}

const char *spec_for_calls(const struct plan *plan, const struct planned_spec *planned,
                           const struct planned_site *body)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	const struct spec *spec = planned->spec;

	if (!has_accepted_call(plan, &body->site))
		return NULL;
	if (spec->module)
		buffer_printf(&text, "%s:", spec->module);
	append_spec_name(&text, site_name(&body->site));
	if (spec->file)
		buffer_printf(&text, "@%s", spec->file);
	return arena_printf(target_arena(plan->kernel->target), "%s%%call", buffer_string(&text));
}

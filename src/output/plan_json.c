/* probe --json. docs/json.md lists the keys. */
#include "output/formats.h"
#include "output/read_json.h"
#include "output/settings_json.h"
#include "plan/path.h"
#include "tracefs/backend.h"

static json_t *argument_json(struct kernel *kernel, const struct argument *argument)
{
	const struct fetcharg *fetcharg = argument_fetcharg(argument);
	json_t *object = json_object();

	json_set(object, "name", json_safe_string(argument->name));
	if (!fetcharg) {
		json_set(object, "unavailable", json_safe_string(argument->unavailable));
		return object;
	}
	json_set(object, "fetch", json_safe_string(fetcharg->fetch));
	json_set(object, "type", json_safe_string(fetcharg->type));
	if (argument->c_type)
		json_set(object, "c_type", json_safe_string(argument->c_type));
	if (argument->display)
		json_set(object, "display", json_string(display_name(argument->display)));
	json_set(object, "read", json_read(kernel, argument));
	return object;
}

/* The kprobe PMU's kprobe_func, probe_offset and retprobe bit. */
static json_t *attach_json(struct kernel *kernel, const struct planned_site *site)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	if (!site->anchor.symbol)
		return json_null();

	struct anchor anchor = kernel_name_for_pmu(kernel, site->site.at.image, site->anchor);
	json_t *object = json_object();
	json_set(object, "symbol", json_safe_string(anchor_symbol(anchor, &arena)));
	json_set(object, "offset", json_integer(anchor.offset));
	json_set(object, "return", json_boolean(site->kind == PROBE_KRETPROBE));
	return object;
}

static json_t *path_json(const struct path_point *point)
{
	static const char *const roles[] = {
		[PATH_ENTRY] = "entry", [PATH_BLOCK] = "block", [PATH_RETURN] = "return"
	};
	json_t *lines = json_array();

	if (point->role != PATH_RETURN)
		vec_for_each(line, &point->graph->blocks.items[point->block].lines)
			json_array_append_new(lines, json_integer(line->line));
	return json_pack("{s:s, s:o, s:o}", "role", roles[point->role], "lines", lines,
	                 "frame_offset",
	                 point->has_frame ? json_integer(point->frame_offset) : json_null());
}

static json_t *site_json(struct kernel *kernel, const struct planned_site *planned)
{
	const struct site *site = &planned->site;
	bool is_refused = planned->refusal != ACCEPTED;
	json_t *object = json_object();
	json_t *arguments = json_array();

	json_set(object, "event",
	         planned->event ? json_sprintf("%s/%s", planned->group, planned->event)
	                        : json_null());
	json_set(object, "definition", json_safe_string(site_definition(planned)));
	json_set(object, "attach", attach_json(kernel, planned));
	if (planned->max_active)
		json_set(object, "maxactive", json_integer(planned->max_active));
	json_set(object, "refused",
	         json_safe_string(is_refused ? refusal_code(planned->refusal) : NULL));
	if (is_refused)
		json_set(object, "reason", json_safe_string(site_refusal_message(planned)));
	json_set(object, "module", json_module(site->at.image));
	if (is_module(site->at.image))
		json_set(object, "module_build_id",
		         json_safe_string(site->at.image->identity.build_id));
	json_set(object, "symbol", json_safe_string(planned->symbol));
	json_set(object, "offset", json_integer(planned->offset));
	if (planned->was_moved)
		json_set(object, "moved_from", json_integer(planned->moved_from));
	if (planned->is_past_endbr)
		json_set(object, "past_endbr", json_true());
	json_set(object, "function", json_safe_string(site->function));
	json_set(object, "inlined", json_boolean(site_is_inlined(site)));
	if (site->path)
		json_set(object, "path", path_json(site->path));
	if (site->callee)
		json_set(object, "call",
		         json_string(site->call_flags & CALL_IS_TAIL ? "tail" : "direct"));
	json_set(object, "file", json_safe_string(site->file));
	json_set(object, "line", site->file ? json_integer(site->line) : json_null());
	vec_for_each(argument, &planned->arguments)
		json_array_append_new(arguments, argument_json(kernel, argument));
	json_set(object, "args", arguments);
	json_set_settings(object, planned);
	return object;
}

static void put_spec(struct json_stream *stream, struct kernel *kernel,
                     const struct planned_spec *planned)
{
	json_t *head = json_object();

	json_set(head, "spec", json_safe_string(planned->spec->text));
	json_set(head, "status", json_safe_string(spec_status_name(planned->status)));
	if (planned->spec->is_optional)
		json_set(head, "optional", json_true());
	if (planned->error)
		json_set(head, "error", json_safe_string(planned->error));
	if (planned->hint)
		json_set(head, "hint", json_safe_string(planned->hint));
	if (planned->notes.count)
		json_set(head, "notes", json_string_array(&planned->notes));
	json_open_object(stream, NULL, head);
	json_open_array(stream, "sites");
	vec_for_each(site, &planned->sites)
		json_put(stream, NULL, site_json(kernel, site));
	json_close(stream);
	json_close(stream);
}

struct json_stream json_plans_start(struct buffer *out)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	json_open_array(&stream, "kernels");
	return stream;
}

void json_plans_add(struct json_stream *stream, const struct plan *plan)
{
	json_open_object(stream, NULL, json_kernel(plan->kernel->target));
	if (plan->notes.count)
		json_put(stream, "notes", json_string_array(&plan->notes));
	json_open_array(stream, "probes");
	vec_for_each(spec, &plan->specs)
		put_spec(stream, plan->kernel, spec);
	json_close(stream);
	json_close(stream);
}

void json_plans_end(struct json_stream *stream)
{
	json_close(stream);
	json_close(stream);
}

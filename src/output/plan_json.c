/* probe --json. docs/formats.md lists the keys. */
#include "output/formats.h"
#include "output/json.h"

const char *spec_status_name(enum spec_status status)
{
	static const char *const names[] = {
		[SPEC_OK] = "ok",
		[SPEC_PARTIAL] = "partial",
		[SPEC_REFUSED] = "refused",
		[SPEC_MISSING] = "missing",
	};

	return names[status];
}

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

static json_t *argument_json(const struct argument *argument)
{
	json_t *object = json_object();

	set(object, "name", json_safe_string(argument->name));
	if (!argument->fetch) {
		set(object, "unavailable", json_safe_string(argument->unavailable));
		return object;
	}
	set(object, "fetch", json_safe_string(argument->fetch));
	set(object, "type", json_safe_string(argument->type));
	if (argument->c_type)
		set(object, "c_type", json_safe_string(argument->c_type));
	return object;
}

static json_t *site_json(const struct planned_site *planned)
{
	const struct site *site = &planned->site;
	bool is_refused = planned->refusal != ACCEPTED;
	json_t *object = json_object();
	json_t *arguments = json_array();

	set(object, "event",
	    planned->event ? json_sprintf("%s/%s", planned->group, planned->event) : json_null());
	set(object, "definition", json_safe_string(planned->definition));
	set(object, "refused",
	    json_safe_string(is_refused ? refusal_code(planned->refusal) : NULL));
	if (is_refused)
		set(object, "reason", json_safe_string(refusal_message(planned->refusal)));
	set(object, "module", json_module(site->at.image));
	if (is_module(site->at.image))
		set(object, "module_build_id", json_safe_string(site->at.image->identity.build_id));
	set(object, "symbol", json_safe_string(planned->symbol));
	set(object, "offset", json_integer(planned->offset));
	if (planned->was_moved)
		set(object, "moved_from", json_integer(planned->moved_from));
	if (planned->is_past_endbr)
		set(object, "past_endbr", json_true());
	set(object, "function", json_safe_string(site->function));
	set(object, "inlined", json_boolean(site_is_inlined(site)));
	set(object, "file", json_safe_string(site->file));
	set(object, "line", site->file ? json_integer(site->line) : json_null());
	vec_for_each(argument, &planned->arguments)
		json_array_append_new(arguments, argument_json(argument));
	set(object, "args", arguments);
	return object;
}

static void put_spec(struct json_stream *stream, const struct planned_spec *planned)
{
	json_t *head = json_object();

	set(head, "spec", json_safe_string(planned->spec->text));
	set(head, "status", json_safe_string(spec_status_name(planned->status)));
	if (planned->spec->is_optional)
		set(head, "optional", json_true());
	if (planned->error)
		set(head, "error", json_safe_string(planned->error));
	if (planned->hint)
		set(head, "hint", json_safe_string(planned->hint));
	if (planned->notes.count)
		set(head, "notes", json_string_array(&planned->notes));
	json_open_object(stream, NULL, head);
	json_open_array(stream, "sites");
	vec_for_each(site, &planned->sites)
		json_put(stream, NULL, site_json(site));
	json_close(stream);
	json_close(stream);
}

void format_json(struct buffer *out, const kernel_plan_vec *kernels)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	json_open_array(&stream, "kernels");
	vec_for_each(kernel, kernels) {
		const struct plan *plan = kernel->plan;
		json_open_object(&stream, NULL, json_kernel(plan->kernel->target));
		if (plan->notes.count)
			json_put(&stream, "notes", json_string_array(&plan->notes));
		json_open_array(&stream, "probes");
		vec_for_each(spec, &plan->specs)
			put_spec(&stream, spec);
		json_close(&stream);
		json_close(&stream);
	}
	json_close(&stream);
	json_close(&stream);
}

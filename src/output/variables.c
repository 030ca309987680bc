#include "output/variables.h"

#include "base/str.h"
#include "output/json.h"

enum {
	DECLARATION_WIDTH = 40
};

static void print_heading(struct buffer *out, const char *release,
                          const struct planned_site *planned)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct site *site = &planned->site;
	const char *heading =
		arena_printf(&arena, "%s%s%s%s%s+%u: %s%s", release ?: "", release ? " " : "",
	                     is_module(site->at.image) ? site->at.image->identity.name : "",
	                     is_module(site->at.image) ? ":" : "", planned->symbol, planned->offset,
	                     site_is_inlined(site) ? "inlined " : "", site->function);

	append_printable(out, heading);
	if (site->file)
		append_printable(out, arena_printf(&arena, " at %s:%u", site->file, site->line));
	buffer_put_u8(out, '\n');
}

static json_t *heading_json(const struct planned_site *planned)
{
	const struct site *site = &planned->site;

	return json_pack("{s:o, s:o, s:I, s:o, s:b, s:o, s:I, s:s?}", "module",
	                 json_module(site->at.image), "symbol", json_safe_string(planned->symbol),
	                 "offset", (json_int_t)planned->offset, "function",
	                 json_safe_string(site->function), "inlined", site_is_inlined(site), "file",
	                 json_safe_string(site->file), "line", (json_int_t)site->line, "refused",
	                 planned->refusal == ACCEPTED ? NULL : refusal_code(planned->refusal));
}

static void print_variable(struct buffer *out, const struct listed_variable *item)
{
	const struct argument *argument = &item->argument;
	size_t length = strlen(item->declaration);

	buffer_put_u8(out, '\t');
	append_printable(out, item->declaration);
	buffer_printf(out, "%*s  ", (int)(DECLARATION_WIDTH - MIN(length, DECLARATION_WIDTH)), "");
	if (!argument->unavailable) {
		append_printable(out, item->text.fetch);
		buffer_printf(out, ":%s", item->text.type);
	} else if (item->has_readable_parts) {
		buffer_append_string(out, "through ->, . or [N] only");
	} else {
		buffer_append_string(out, "unavailable: ");
		append_printable(out, argument->unavailable);
	}
	vec_for_each(range, &item->ranges) {
		bool is_first = range == item->ranges.items;

		buffer_append_string(out, is_first ? "  [" : ", ");
		if (is_first || range->symbol != range[-1].symbol) {
			append_printable(out, range->symbol);
			buffer_put_u8(out, '+');
		}
		buffer_printf(out, "%u..%u", range->start, range->end);
	}
	buffer_append_string(out, item->ranges.count ? "]\n" : "\n");
}

static void print_site(struct buffer *out, const struct site_variables *site, const char *release,
                       bool with_unreadable)
{
	if (!site->site->is_printed)
		return;
	print_heading(out, release, site->site);
	vec_for_each(item, &site->variables)
		if (with_unreadable || !item->argument.unavailable || item->has_readable_parts)
			print_variable(out, item);
}

void print_variables(struct buffer *out, const kernel_variables_vec *kernels,
                     struct variables_style style)
{
	vec_for_each(kernel, kernels) {
		const char *release =
			style.with_release ? target_release(kernel->plan->kernel->target) : NULL;

		vec_for_each(spec, &kernel->specs)
			vec_for_each(site, &spec->sites)
				print_site(out, site, release, style.with_unreadable);
	}
}

static json_t *variable_json(const struct listed_variable *item, bool with_ranges)
{
	static const char *const kinds[] = { [VARIABLE_PARAMETER] = "parameter",
		                             [VARIABLE_LOCAL] = "local",
		                             [VARIABLE_GLOBAL] = "global",
		                             [VARIABLE_RESULT] = "result" };
	const struct argument *argument = &item->argument;
	json_t *json =
		json_pack("{s:o, s:s, s:o}", "name", json_safe_string(argument->name), "kind",
	                  kinds[item->kind], "c_type", json_safe_string(argument->c_type));

	if (!argument->unavailable) {
		json_set(json, "fetch", json_safe_string(item->text.fetch));
		json_set(json, "type", json_safe_string(item->text.type));
	} else {
		json_set(json, "unavailable", json_safe_string(argument->unavailable));
		json_set(json, "parts_readable", json_boolean(item->has_readable_parts));
	}
	if (with_ranges) {
		json_t *ranges = json_array();

		vec_for_each(range, &item->ranges)
			json_array_append_new(ranges, json_pack("{s:o, s:I, s:I}", "symbol",
			                                        json_safe_string(range->symbol),
			                                        "start", (json_int_t)range->start,
			                                        "end", (json_int_t)range->end));
		json_set(json, "ranges", ranges);
	}
	return json;
}

static void put_spec(struct json_stream *stream, const struct spec_variables *spec,
                     bool with_ranges)
{
	json_open_object(stream, NULL,
	                 json_pack("{s:o}", "spec", json_safe_string(spec->planned->spec->text)));
	json_open_array(stream, "sites");
	vec_for_each(site, &spec->sites) {
		json_open_object(stream, NULL, heading_json(site->site));
		json_open_array(stream, "variables");
		vec_for_each(item, &site->variables)
			json_put(stream, NULL, variable_json(item, with_ranges));
		json_close(stream);
		json_close(stream);
	}
	json_close(stream);
	json_close(stream);
}

void print_variables_json(struct buffer *out, const kernel_variables_vec *kernels, bool with_ranges)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	json_open_array(&stream, "kernels");
	vec_for_each(kernel, kernels) {
		json_open_object(&stream, NULL, json_kernel(kernel->plan->kernel->target));
		json_open_array(&stream, "specs");
		vec_for_each(spec, &kernel->specs)
			put_spec(&stream, spec, with_ranges);
		json_close(&stream);
		json_close(&stream);
	}
	json_close(&stream);
	json_close(&stream);
}

#include "output/variables.h"

#include "base/str.h"

enum {
	DECLARATION_WIDTH = 40
};

void print_variables_heading(struct buffer *out, const char *release,
                             const struct planned_site *planned, struct arena *arena)
{
	const struct site *site = &planned->site;
	const char *heading =
		arena_printf(arena, "%s%s%s%s%s+%u: %s%s", release ?: "", release ? " " : "",
	                     is_module(site->at.image) ? site->at.image->identity.name : "",
	                     is_module(site->at.image) ? ":" : "", planned->symbol, planned->offset,
	                     site_is_inlined(site) ? "inlined " : "", site->function);

	append_printable(out, heading);
	if (site->file)
		append_printable(out, arena_printf(arena, " at %s:%u", site->file, site->line));
	buffer_put_u8(out, '\n');
}

json_t *json_variables_heading(const struct planned_site *planned)
{
	const struct site *site = &planned->site;

	return json_pack("{s:o, s:o, s:I, s:o, s:b, s:o, s:I, s:s?}", "module",
	                 json_module(site->at.image), "symbol", json_safe_string(planned->symbol),
	                 "offset", (json_int_t)planned->offset, "function",
	                 json_safe_string(site->function), "inlined", site_is_inlined(site), "file",
	                 json_safe_string(site->file), "line", (json_int_t)site->line, "refused",
	                 planned->refusal == ACCEPTED ? NULL : refusal_code(planned->refusal));
}

void print_variable(struct buffer *out, const struct inventory_item *item)
{
	const struct argument *argument = &item->argument;
	size_t length = strlen(item->declaration);

	buffer_put_u8(out, '\t');
	append_printable(out, item->declaration);
	buffer_printf(out, "%*s  ", (int)(DECLARATION_WIDTH - MIN(length, DECLARATION_WIDTH)), "");
	if (argument->fetch) {
		append_printable(out, argument->fetch);
		buffer_printf(out, ":%s", argument->type);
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

json_t *json_variable(const struct inventory_item *item, bool with_ranges)
{
	static const char *const roles[] = { [ROLE_PARAMETER] = "parameter",
		                             [ROLE_LOCAL] = "local",
		                             [ROLE_GLOBAL] = "global",
		                             [ROLE_RESULT] = "result" };
	const struct argument *argument = &item->argument;
	json_t *json =
		json_pack("{s:o, s:s, s:o}", "name", json_safe_string(argument->name), "kind",
	                  roles[item->role], "c_type", json_safe_string(argument->c_type));

	if (argument->fetch) {
		json_object_set_new(json, "fetch", json_safe_string(argument->fetch));
		json_object_set_new(json, "type", json_safe_string(argument->type));
	} else {
		json_object_set_new(json, "unavailable", json_safe_string(argument->unavailable));
		json_object_set_new(json, "parts_readable", json_boolean(item->has_readable_parts));
	}
	if (with_ranges) {
		json_t *ranges = json_array();

		vec_for_each(range, &item->ranges)
			json_array_append_new(ranges, json_pack("{s:o, s:I, s:I}", "symbol",
			                                        json_safe_string(range->symbol),
			                                        "start", (json_int_t)range->start,
			                                        "end", (json_int_t)range->end));
		json_object_set_new(json, "ranges", ranges);
	}
	return json;
}

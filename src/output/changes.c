#include "output/changes.h"

#include "base/str.h"
#include "output/json.h"

static void put_change(struct buffer *out, const struct spec *spec, const struct change *change)
{
	const char *subjects[] = { change->function, change->argument };

	buffer_append_string(out, change->is_loss ? "lost\t" : "changed\t");
	append_printable(out, spec->text);
	buffer_printf(out, "\t%s\t", change_name(change->kind));
	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++) {
		if (subjects[i]) {
			append_printable(out, subjects[i]);
			buffer_append_string(out, ": ");
		}
	}
	append_printable(out, change->detail);
	buffer_put_u8(out, '\n');
}

void print_changes(struct buffer *out, const spec_diff_vec *diffs)
{
	vec_for_each(diff, diffs)
		vec_for_each(change, &diff->changes)
			if (change->kind != CHANGE_ABSENT)
				put_change(out, diff->spec, change);
}

static json_t *diff_json(const struct spec_diff *diff)
{
	json_t *changes = json_array();

	vec_for_each(change, &diff->changes)
		json_array_append_new(changes,
		                      json_pack("{s:s, s:b, s:o, s:o, s:o}", "kind",
		                                change_name(change->kind), "lost", change->is_loss,
		                                "function", json_safe_string(change->function),
		                                "argument", json_safe_string(change->argument),
		                                "detail", json_safe_string(change->detail)));
	return json_pack("{s:o, s:b, s:I, s:I, s:o}", "spec", json_safe_string(diff->spec->text),
	                 "lost", diff_has_loss(diff), "old_sites", (json_int_t)diff->sites_before,
	                 "new_sites", (json_int_t)diff->sites_after, "changes", changes);
}

void print_changes_json(struct buffer *out, struct target *before, struct target *after,
                        const spec_diff_vec *diffs)
{
	struct json_stream stream = { .out = out };

	json_open_object(
		&stream, NULL,
		json_pack("{s:o, s:o}", "old", json_kernel(before), "new", json_kernel(after)));
	json_open_array(&stream, "probes");
	vec_for_each(diff, diffs)
		json_put(&stream, NULL, diff_json(diff));
	json_close(&stream);
	json_close(&stream);
}

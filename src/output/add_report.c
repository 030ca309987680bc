#include "output/add_report.h"

#include "base/str.h"
#include "output/json.h"

static const char *const outcome_names[] = {
	[OUTCOME_KNOWN] = "known", [OUTCOME_UPGRADED] = "upgraded", [OUTCOME_ADDED] = "added"
};

void format_add_text(const struct add_result *result, struct buffer *out)
{
	vec_for_each(image, &result->images) {
		if (image->identity.kind != IMAGE_KERNEL)
			continue;
		buffer_append_string(out, "kernel ");
		append_printable(out, image->identity.release ?: "?");
		buffer_printf(out, " %s %s: %s\n", image->identity.arch, image->identity.build_id,
		              outcome_names[image->outcome]);
	}
	buffer_printf(out, "%zu added, %zu upgraded, %zu known, %zu failed\n",
	              result->counts[OUTCOME_ADDED], result->counts[OUTCOME_UPGRADED],
	              result->counts[OUTCOME_KNOWN], result->failures.count);
}

void format_add_json(const struct add_result *result, struct buffer *out)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	for (enum outcome outcome = OUTCOME_ADDED; outcome > OUTCOME_NONE; outcome--)
		json_put(&stream, outcome_names[outcome],
		         json_integer((json_int_t)result->counts[outcome]));
	json_put(&stream, "failed", json_integer((json_int_t)result->failures.count));
	json_open_array(&stream, "images");
	vec_for_each(image, &result->images) {
		json_t *object = json_identity(&image->identity);

		json_set(object, "outcome", json_string(outcome_names[image->outcome]));
		json_put(&stream, NULL, object);
	}
	json_close(&stream);
	json_open_array(&stream, "failures");
	vec_for_each(failure, &result->failures)
		json_put(&stream, NULL,
		         json_pack("{s:o, s:o}", "path", json_safe_string(failure->path), "error",
		                   json_safe_string(failure->error->message)));
	json_close(&stream);
	json_close(&stream);
}

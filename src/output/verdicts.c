#include "output/verdicts.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/str.h"
#include "output/json.h"

/* A tab is a blank to the kernel, and would start another column here. */
static void put_column(struct buffer *out, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *tab = copy; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	append_printable(out, copy);
}

static void put_place(struct buffer *out, const struct line_verdict *verdict)
{
	const struct image *image = verdict->checked.at.image;

	if (!verdict->symbol) {
		buffer_put_u8(out, '-');
		return;
	}
	put_column(out, verdict->symbol);
	buffer_printf(out, "+0x%" PRIx32, verdict->offset);
	if (is_module(image)) {
		buffer_put_u8(out, ' ');
		put_column(out, image->identity.name);
	}
}

static void put_row(struct buffer *out, const struct line_verdict *verdict)
{
	const struct checked_line *checked = &verdict->checked;

	buffer_append_string(out, checked->refusal == ACCEPTED ? "ok\t" : "refused\t");
	put_column(out, verdict->line.text);
	buffer_put_u8(out, '\t');
	if (checked->refusal == ACCEPTED) {
		put_place(out, verdict);
	} else {
		buffer_printf(out, "%s: ", refusal_code(checked->refusal));
		put_column(out, checked->why);
	}
	buffer_put_u8(out, '\n');
}

static void put_heading(struct buffer *out, struct target *target)
{
	const struct image *kernel = target_kernel(target);

	buffer_append_string(out, "# ");
	append_printable(out, target_release(target));
	buffer_printf(out, " %s %s\n", target_arch(target)->name,
	              kernel ? kernel->identity.build_id : "-");
}

void print_verdicts(struct buffer *out, const kernel_verdicts_vec *kernels)
{
	vec_for_each(kernel, kernels) {
		if (kernels->count > 1)
			put_heading(out, kernel->target);
		vec_for_each(verdict, &kernel->lines)
			put_row(out, verdict);
	}
}

static json_t *verdict_json(const struct line_verdict *verdict)
{
	const struct checked_line *checked = &verdict->checked;
	bool is_accepted = checked->refusal == ACCEPTED;
	json_t *object = json_object();

	json_set(object, "line", json_integer((json_int_t)verdict->line.number));
	json_set(object, "definition", json_safe_string(verdict->line.text));
	json_set(object, "status", json_string(is_accepted ? "ok" : "refused"));
	json_set(object, "refused",
	         json_safe_string(is_accepted ? NULL : refusal_code(checked->refusal)));
	json_set(object, "reason", json_safe_string(checked->why));
	json_set(object, "event", json_safe_string(checked->event));
	json_set(object, "module", verdict->symbol ? json_module(checked->at.image) : json_null());
	json_set(object, "symbol", json_safe_string(verdict->symbol));
	json_set(object, "offset", verdict->symbol ? json_integer(verdict->offset) : json_null());
	json_set(object, "warning", json_safe_string(checked->warning));
	return object;
}

void print_verdicts_json(struct buffer *out, const kernel_verdicts_vec *kernels)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	json_open_array(&stream, "kernels");
	vec_for_each(kernel, kernels) {
		json_open_object(&stream, NULL, json_kernel(kernel->target));
		json_open_array(&stream, "lines");
		vec_for_each(verdict, &kernel->lines)
			json_put(&stream, NULL, verdict_json(verdict));
		json_close(&stream);
		json_close(&stream);
	}
	json_close(&stream);
	json_close(&stream);
}

#include "cli/spec_input.h"

#include "base/blanks.h"
#include "base/str.h"
#include "cli/input_lines.h"

enum {
	LONGEST_LABEL = 120
};

void append_spec_label(struct buffer *out, const struct spec_input *input, size_t index)
{
	struct spec_origin origin = input->origins.items[index];
	const char *text = input->specs.items[index].text;

	if (origin.file)
		buffer_printf(out, "%s:%zu: ", origin.file, origin.line);
	if (strlen(text) > LONGEST_LABEL)
		buffer_printf(out, "%.*s...", LONGEST_LABEL, text);
	else
		buffer_append_string(out, *text ? text : "''");
}

static void add_spec(struct spec_input *input, const char *pasted, struct spec_origin origin)
{
	char *text = arena_strdup(&input->arena, pasted);

	normalize_blanks(text);

	struct spec *spec = vec_push_in(&input->arena, &input->specs, { 0 });
	struct error *error = spec_parse(text, &input->arena, spec);

	vec_push_in(&input->arena, &input->origins, origin);
	if (error) {
		CLEANUP(buffer_free) struct buffer label = { 0 };

		append_spec_label(&label, input, input->specs.count - 1);
		report_into(&input->status, error_wrap(error, "%s", buffer_string(&label)));
	}
}

void add_spec_operand(struct spec_input *input, const char *text)
{
	add_spec(input, text, (struct spec_origin){ 0 });
}

void add_spec_file(struct spec_input *input, const char *path)
{
	const char *name = input_name(path);
	numbered_line_vec lines = { 0 };
	struct error *error = read_input_lines(path, &input->arena, &lines);

	if (error) {
		report_into(&input->status, error);
		return;
	}
	if (!lines.count)
		note("%s has no spec", name);
	vec_reserve_in(&input->arena, &input->specs, lines.count);
	vec_reserve_in(&input->arena, &input->origins, lines.count);
	vec_for_each(line, &lines)
		add_spec(input, line->text, (struct spec_origin){ name, line->number });
}

void select_by_specs(struct selection *selection, const struct spec_input *input)
{
	vec_for_each(spec, &input->specs)
		vec_push(&selection->prefixes, spec->is_optional ? NULL : spec->module);
}

void spec_input_free(struct spec_input *input)
{
	arena_free(&input->arena);
}

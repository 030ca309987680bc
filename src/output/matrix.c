/* Which spec works on which kernel, at a glance. */
#include "base/str.h"
#include "output/formats.h"

enum {
	WIDEST_TABLE = 100, /* past it the columns are numbered, and a legend names them */
	WIDEST_SPEC = 48,   /* a longer one has a line to itself */
	GAP = 2,
};

struct column {
	const struct plan *plan;
	const char *title;
	string_vec cells;
	size_t width;
};

struct matrix {
	struct arena arena;
	VEC(struct column) columns;
	string_vec specs;
	size_t spec_width;
};

static const char *printable(struct arena *arena, const char *text)
{
	CLEANUP(buffer_free) struct buffer safe = { 0 };

	append_printable(&safe, text);
	return arena_strdup(arena, buffer_string(&safe));
}

static const char *cell_text(struct arena *arena, const struct planned_spec *spec)
{
	const char *status = spec_status_name(spec->status);
	size_t accepted = spec->accepted_count;

	if (spec->status == SPEC_MISSING)
		return spec->spec->is_optional ? "-" : status;
	if (spec->status == SPEC_REFUSED)
		return status;
	if (accepted == spec->site_count)
		return arena_printf(arena, "%s %zu", status, accepted);
	return arena_printf(arena, "%s %zu/%zu", status, accepted, spec->site_count);
}

static const char *cell_colour(const struct planned_spec *spec)
{
	if (spec->status == SPEC_OK)
		return "\033[32m";
	return spec->status == SPEC_PARTIAL || spec->spec->is_optional ? "\033[33m" : "\033[31m";
}

static void fill(struct matrix *matrix, const plan_vec *plans)
{
	struct arena *arena = &matrix->arena;

	vec_for_each(plan, plans) {
		struct column column = { .plan = *plan };
		column.title = printable(arena, target_release((*plan)->kernel->target));
		vec_for_each(spec, &(*plan)->specs) {
			const char *cell = cell_text(arena, spec);
			vec_push_in(arena, &column.cells, cell);
			column.width = MAX(column.width, strlen(cell));
		}
		vec_push_in(arena, &matrix->columns, column);
	}
	matrix->spec_width = strlen("spec");
	vec_for_each(spec, &plans->items[0]->specs) {
		const char *text = printable(arena, spec->spec->text);
		vec_push_in(arena, &matrix->specs, text);
		if (strlen(text) <= WIDEST_SPEC)
			matrix->spec_width = MAX(matrix->spec_width, strlen(text));
	}
}

static bool releases_fit_as_titles(const struct matrix *matrix)
{
	size_t width = matrix->spec_width;
	const char *previous = "";

	vec_for_each(column, &matrix->columns) {
		if (streq(column->title, previous))
			return false;
		previous = column->title;
		width += GAP + MAX(column->width, strlen(column->title));
	}
	return width <= WIDEST_TABLE;
}

static void number_columns(struct buffer *out, struct matrix *matrix)
{
	size_t number = 0;

	vec_for_each(column, &matrix->columns) {
		struct target *target = column->plan->kernel->target;
		const struct image *kernel = target_kernel(target);
		const char *title = arena_printf(&matrix->arena, "[%zu]", ++number);

		buffer_printf(out, "%s %s %s %.12s\n", title, column->title,
		              target_arch(target)->name,
		              kernel ? kernel->identity.build_id : "(no vmlinux)");
		column->title = title;
	}
	buffer_put_u8(out, '\n');
}

/* Padding comes before a cell, so that no line ends in blanks. */
static void put_cell(struct buffer *out, size_t *padding, const struct column *column,
                     const char *text, const char *colour)
{
	buffer_printf(out, "%*s%s%s%s", (int)(*padding + GAP), "", colour ? colour : "", text,
	              colour ? "\033[0m" : "");
	*padding = MAX(column->width, strlen(column->title)) - strlen(text);
}

/* Gives the padding that is owed. */
static size_t start_row(struct buffer *out, const struct matrix *matrix, const char *text)
{
	buffer_append_string(out, text);
	if (strlen(text) <= matrix->spec_width)
		return matrix->spec_width - strlen(text);
	buffer_put_u8(out, '\n');
	return matrix->spec_width;
}

void format_matrix(struct buffer *out, const plan_vec *plans, bool colour)
{
	struct matrix matrix = { 0 };

	if (!plans->items)
		return;
	fill(&matrix, plans);
	if (!releases_fit_as_titles(&matrix))
		number_columns(out, &matrix);

	size_t padding = start_row(out, &matrix, "spec");
	vec_for_each(column, &matrix.columns)
		put_cell(out, &padding, column, column->title, NULL);
	buffer_put_u8(out, '\n');
	for (size_t row = 0; row < matrix.specs.count; row++) {
		padding = start_row(out, &matrix, matrix.specs.items[row]);
		vec_for_each(column, &matrix.columns)
			put_cell(out, &padding, column, column->cells.items[row],
			         colour ? cell_colour(&column->plan->specs.items[row]) : NULL);
		buffer_put_u8(out, '\n');
	}
	arena_free(&matrix.arena);
}

/* `dbgidx type` for several kernels. */
#include <inttypes.h>

#include "base/str.h"
#include "base/string_list.h"
#include "output/types.h"

enum {
	WIDEST_TABLE = 100, /* past it the columns are numbered, and a legend names them */
	GAP = 2,
};

/* One kernel's answer for the table's name. */
struct column {
	const char *title;
	const struct type_answer *answer;
	struct string_map cells; /* by the row's label */
	size_t width;
};

struct table {
	struct buffer *out;
	struct arena arena;
	const char *heading;
	VEC(struct column) columns;
	string_vec labels;
	size_t label_width;
};

static void table_free(struct table *table)
{
	vec_for_each(column, &table->columns)
		string_map_free(&column->cells);
	arena_free(&table->arena);
}

/* The release, and whatever else it takes to tell the kernel from the others. */
static const char *kernel_title(const struct type_results *results, struct target *target,
                                struct arena *arena)
{
	const struct image *kernel = target_kernel(target);

	vec_for_each(other, &results->all)
		if (other->target != target &&
		    streq(target_release(other->target), target_release(target)))
			return arena_printf(arena, "%s %s %.12s", target_release(target),
			                    target_arch(target)->name,
			                    kernel ? kernel->identity.build_id : "");
	return target_release(target);
}

static const char *position_text(const struct layout *member, struct arena *arena)
{
	if (member->bit_size)
		return arena_printf(arena, "%" PRIu64 ":%u %4ub", member->offset,
		                    member->bit_offset, member->bit_size);
	if (!member->has_size)
		return arena_printf(arena, "%" PRIu64 "     ?", member->offset);
	return arena_printf(arena, "%" PRIu64 " %5" PRIu64, member->offset, member->size);
}

/* A row that is new goes after the column's previous one, so that each kernel's order shows. */
static void set_cell(struct table *table, struct column *column, size_t *row, const char *label,
                     const char *text)
{
	string_vec *labels = &table->labels;
	size_t found = 0;

	while (found < labels->count &&
	       !streq(labels->items[(*row + found) % labels->count], label))
		found++;
	if (found < labels->count) {
		*row = (*row + found) % labels->count;
	} else {
		vec_reserve_in(&table->arena, labels, 1);
		memmove(labels->items + *row + 1, labels->items + *row,
		        (labels->count++ - *row) * sizeof(*labels->items));
		labels->items[*row] = label;
	}
	++*row;
	string_map_slot(&column->cells, label)->pointer = (void *)text;
	column->width = MAX(column->width, strlen(text));
	table->label_width = MAX(table->label_width, strlen(label));
}

static void fill_column(struct table *table, struct column *column)
{
	struct arena *arena = &table->arena;
	const struct layout *layout = &column->answer->layout;
	layout_vec members = named_members(layout, arena);
	size_t row = 0;

	set_cell(table, column, &row, "(size)", arena_printf(arena, "%" PRIu64, layout->size));
	vec_for_each(member, &members)
		set_cell(table, column, &row, member->name, position_text(member, arena));
	vec_for_each(constant, &layout->constants)
		set_cell(table, column, &row, constant->name, constant_text(constant, arena));
}

static void put_padded(struct buffer *out, const char *text, size_t before, size_t after)
{
	buffer_printf(out, "%*s", (int)before, "");
	append_printable(out, text);
	buffer_printf(out, "%*s", (int)after, "");
}

static void choose_titles(struct table *table)
{
	size_t width = table->label_width, number = 0;

	vec_for_each(column, &table->columns)
		width += GAP + MAX(column->width, strlen(column->title));
	vec_for_each(column, &table->columns) {
		if (width > WIDEST_TABLE) {
			const char *mark = arena_printf(&table->arena, "[%zu]", ++number);

			put_padded(table->out, mark, 0, 1);
			append_printable(table->out, column->title);
			buffer_put_u8(table->out, '\n');
			column->title = mark;
		}
		column->width = MAX(column->width, strlen(column->title));
	}
}

static void put_row(struct table *table, const char *label)
{
	put_padded(table->out, label ?: table->heading, 0,
	           table->label_width - strlen(label ?: table->heading));
	vec_for_each(column, &table->columns) {
		const char *text = label ? string_map_get(&column->cells, label).pointer ?: "-"
		                         : column->title;

		put_padded(table->out, text, GAP + column->width - strlen(text), 0);
	}
	buffer_put_u8(table->out, '\n');
}

static void put_columns(struct table *table)
{
	table->label_width = strlen(table->heading);
	vec_for_each(column, &table->columns)
		fill_column(table, column);
	choose_titles(table);
	put_row(table, NULL);
	vec_for_each(label, &table->labels)
		put_row(table, *label);
}

static const char *one_line(const struct type_answer *answer, struct arena *arena)
{
	const struct layout *layout = &answer->layout;

	if (answer->kind == ANSWER_CONSTANT)
		return constant_text(&answer->constant, arena);
	if (answer->kind == ANSWER_MEMBER)
		return arena_printf(arena, "%13s  %s", position_text(layout, arena),
		                    layout->c_type);
	return layout->has_size
	               ? arena_printf(arena, "%5" PRIu64 "  %s", layout->size, layout->c_type)
	               : arena_printf(arena, "%5s  %s", "?", layout->c_type);
}

/* What takes one line has a row for each kernel, which suits a whole fleet. */
static void put_rows(struct table *table)
{
	vec_for_each(column, &table->columns)
		table->label_width = MAX(table->label_width, strlen(column->title));
	append_printable(table->out, table->heading);
	buffer_put_u8(table->out, '\n');
	vec_for_each(column, &table->columns) {
		put_padded(table->out, column->title, GAP,
		           table->label_width - strlen(column->title) + GAP);
		append_printable(table->out, one_line(column->answer, &table->arena));
		buffer_put_u8(table->out, '\n');
	}
}

static void put_table(struct buffer *out, const struct type_results *results, size_t operand,
                      const char *name)
{
	CLEANUP(table_free) struct table table = { .out = out, .heading = name };
	bool has_bodies = false;

	for (size_t i = operand; i < results->all.count; i += results->operand_count) {
		vec_for_each(answer, &results->all.items[i].answers) {
			if (!streq(answer->name, name))
				continue;

			const char *title =
				kernel_title(results, results->all.items[i].target, &table.arena);
			if (answer->has_namesakes)
				title = arena_concat(&table.arena, title, " ",
				                     c_type_origin(answer->origin));
			vec_push_in(&table.arena, &table.columns,
			            { .title = title, .answer = answer });
			has_bodies |= answer->layout.body && answer->kind <= ANSWER_TYPEDEF;
			if (answer->kind == ANSWER_TYPE)
				table.heading = answer->layout.c_type;
		}
	}
	buffer_append(out, "\n", out->size != 0);
	if (has_bodies)
		put_columns(&table);
	else
		put_rows(&table);
}

void format_types_side_by_side(struct buffer *out, const struct type_results *results)
{
	for (size_t operand = 0; operand < results->operand_count; operand++) {
		AUTO_VEC string_vec names = { 0 };

		for (size_t i = operand; i < results->all.count; i += results->operand_count)
			vec_for_each(answer, &results->all.items[i].answers)
				vec_push(&names, answer->name);
		sort_unique_strings(&names);
		vec_for_each(name, &names)
			put_table(out, results, operand, *name);
	}
}

/* Runs a unit's line program, and packs its rows into chunks. */
#include "dwarf/line_program.h"
#include "index/dwarf/worker.h"

enum {
	ROWS_PER_CHUNK = 3072
};

struct line_builder {
	struct worker *worker;
	uint32_t unit_id;
	uint64_t file_number; /* the last one looked up, and what it gave */
	uint32_t file;
	u32_vec span_of_file; /* the index in the unit's spans of each file's latest, plus one */
};

static void add_spans(struct line_builder *builder, const line_vec *rows)
{
	struct worker *worker = builder->worker;
	struct unit_facts *facts = worker->facts;
	size_t first_span = facts->spans.count;

	while (builder->span_of_file.count < facts->files.count)
		vec_push_in(&worker->scratch, &builder->span_of_file, 0);
	vec_for_each(row, rows) {
		if (row->file >= builder->span_of_file.count)
			continue;

		uint32_t *latest = &builder->span_of_file.items[row->file];
		if (*latest <= first_span) {
			vec_push_in(&worker->results, &facts->spans,
			            { row->file, { rows->items[0].place, row->line, row->line } });
			*latest = (uint32_t)facts->spans.count;
		}

		struct line_span *span = &facts->spans.items[*latest - 1].span;
		span->first_line = MIN(span->first_line, row->line);
		span->last_line = MAX(span->last_line, row->line);
	}
}

static void end_chunk(struct line_builder *builder, place_t end)
{
	struct worker *worker = builder->worker;
	struct line_page page = { .unit = builder->unit_id, .end = end, .rows = worker->rows };

	worker->rows.count = 0;
	while (page.rows.count && vec_last(&page.rows)->place >= end)
		page.rows.count--;
	if (!page.rows.count)
		return;
	add_spans(builder, &page.rows);
	vec_push_in(&worker->results, &worker->facts->chunks, lines_pack(&page, &worker->writer));
}

/* Columns are not stored, so drop a row that differs from the last only by its column. */
static void add_row(line_vec *rows, struct line_row row)
{
	/* A row without is_stmt matters only if it is the last at its place. */
	if (rows->count && vec_last(rows)->place == row.place && !vec_last(rows)->is_statement)
		rows->count--;

	struct line_row *last = rows->count ? vec_last(rows) : NULL;
	if (last && last->line == row.line && last->file == row.file &&
	    (!row.is_statement || last->place == row.place)) {
		last->ends_prologue |= row.ends_prologue && last->place == row.place;
		return;
	}
	vec_push(rows, row);
}

static uint32_t file_of(struct line_builder *builder, uint64_t number)
{
	if (number != builder->file_number) {
		builder->file_number = number;
		builder->file = worker_file(builder->worker, builder->worker->unit, number);
	}
	return builder->file;
}

/* Reads the rest of a sequence whose first row the program holds. */
static void read_sequence(struct line_builder *builder, struct line_program *program)
{
	struct worker *worker = builder->worker;
	const struct line_state *state = &program->state;
	struct range reached = { 0 };
	uint64_t start = state->address;
	bool is_valid = true; /* the linker kept the code, and addresses only ascend */

	do {
		place_t before = reached.end;

		is_valid = is_valid &&
		           range_of_addresses(&worker->code, start, state->address, &reached) &&
		           reached.end >= before;
		if (!is_valid) {
			end_chunk(builder, before);
			continue;
		}
		if (state->ends_sequence ||
		    (worker->rows.count >= ROWS_PER_CHUNK && reached.end > before))
			end_chunk(builder, reached.end);
		if (!state->ends_sequence && state->is_statement)
			vec_push(&worker->statements,
			         { reached.end,
			           source_position(file_of(builder, state->file), state->line,
			                           state->column),
			           state->view });
		if (!state->ends_sequence)
			add_row(&worker->rows, (struct line_row){
						       .place = reached.end,
						       .file = file_of(builder, state->file),
						       .line = state->line,
						       .view = (uint16_t)state->view,
						       .is_statement = state->is_statement,
						       .ends_prologue = state->ends_prologue,
					       });
	} while (!state->ends_sequence && line_program_next(program));
	end_chunk(builder, reached.end);
}

void worker_read_lines(struct worker *worker, uint32_t unit_id)
{
	struct line_builder builder = {
		.worker = worker, .unit_id = unit_id, .file_number = UINT64_MAX, .file = NO_FILE
	};
	struct line_program program;

	worker->statements.count = 0;
	line_program_start(&program, unit_line_header(worker->unit));
	while (line_program_next(&program))
		read_sequence(&builder, &program);
	if (program.in.failed)
		dwarf_fail(&worker->dwarf, "a line table is truncated");
}

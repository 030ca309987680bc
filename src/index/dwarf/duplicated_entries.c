/*
 * Finds the entries of inlined copies that DW_AT_entry_pc cannot name.
 *
 * gcc marks the start of an inlined call with an is_stmt row at the line and column of the callee's
 * declaration. Jump threading and loop unrolling duplicate that marker with the code around it, but
 * the copy's DIE names only the first. Every marker lies in one of its copy's ranges, which is
 * empty if no instruction of the copy follows.
 *
 * If a macro defines the function, its statements have that same line and column. A marker is then
 * recognized by having the same rows around it as the one that the DIE names.
 */
#include "base/hash.h"
#include "base/str.h"
#include "index/dwarf/worker.h"

/* What the rows at a function's declaration are. A later value overrides an earlier one. */
enum position_use {
	POSITION_UNUSED,
	POSITION_UNKNOWN,
	POSITION_OF_MARKERS,
	POSITION_OF_MACRO
};

struct inlined_copy {
	const struct instance *instance;
	uint32_t body;
	uint32_t index;
	place_t last_entry;        /* the latest duplicate */
	struct inlined_copy *next; /* of those whose markers look the same */
};

struct marker_search {
	struct worker *worker;
	const struct statement_row *rows;
	size_t row_count;
	struct map uses;   /* enum position_use, by position */
	struct map named;  /* by marker_key: a row's index plus two, or one until it is found */
	struct map copies; /* lists, by pattern_of */
};

uint64_t source_position(uint32_t file, uint32_t line, uint32_t column)
{
	return (uint64_t)file << 44 | (uint64_t)(line & 0xfffffff) << 16 | (column & 0xffff);
}

static bool is_later_in_file(uint64_t position, uint64_t than)
{
	return position > than && position >> 44 == than >> 44;
}

static uint64_t marker_key(struct statement_row row)
{
	const uint64_t words[] = { row.place, row.position, row.view };

	return hash_bytes(words, sizeof(words), 0);
}

static struct statement_row named_marker(const struct worker *worker, const struct instance *copy)
{
	return (struct statement_row){ copy->entry,
		                       worker->facts->functions.items[copy->function].position,
		                       copy->entry_view };
}

static void raise_use(struct marker_search *search, uint64_t position, enum position_use use)
{
	union map_value *known = map_slot(&search->uses, position);

	known->number = MAX(known->number, (uint64_t)use);
}

static void find_named_markers(struct marker_search *search)
{
	vec_for_each(body, &search->worker->facts->bodies) {
		for (size_t i = 1; i < body->instances.count; i++) {
			struct statement_row marker =
				named_marker(search->worker, &body->instances.items[i]);

			raise_use(search, marker.position, POSITION_UNKNOWN);
			map_add(&search->named, marker_key(marker));
		}
	}
	for (size_t i = 0; i + 1 < search->row_count; i++) {
		const struct statement_row *row = &search->rows[i];

		if (!map_get(&search->uses, row->position).number ||
		    !map_get(&search->named, marker_key(*row)).number)
			continue;
		map_slot(&search->named, marker_key(*row))->number = i + 2;
		if (row[1].position == row->position)
			raise_use(search, row->position, POSITION_OF_MACRO);
		else if (is_later_in_file(row[1].position, row->position))
			raise_use(search, row->position, POSITION_OF_MARKERS);
	}
}

/* Equal for a marker and its duplicates. */
static uint64_t pattern_of(const struct marker_search *search, size_t index)
{
	enum {
		LONGEST_RUN = 16
	};
	uint64_t position = search->rows[index].position;
	size_t first = index, end = index;

	if (map_get(&search->uses, position).number == POSITION_OF_MARKERS)
		return position;
	while (first && index - first < LONGEST_RUN && search->rows[first - 1].position == position)
		first--;
	while (end + 1 < search->row_count && end - index < LONGEST_RUN &&
	       search->rows[end].position == position)
		end++;

	const uint64_t words[] = { position, index - first, end - index,
		                   search->rows[end].position };
	return hash_bytes(words, sizeof(words), 0);
}

static void list_copies(struct marker_search *search)
{
	struct worker *worker = search->worker;

	for (uint32_t id = 0; id < worker->facts->bodies.count; id++) {
		const struct body *body = &worker->facts->bodies.items[id];

		for (uint32_t i = 1; i < body->instances.count; i++) {
			const struct instance *instance = &body->instances.items[i];
			uint64_t found =
				map_get(&search->named, marker_key(named_marker(worker, instance)))
					.number;

			if (found < 2)
				continue;

			union map_value *list =
				map_slot(&search->copies, pattern_of(search, found - 2));
			struct inlined_copy copy = { instance, id, i, .next = list->pointer };
			list->pointer = arena_copy(&worker->scratch, &copy, sizeof(copy));
		}
	}
}

/* How well a copy's ranges explain a marker. The best is last. */
enum fit {
	FIT_NONE,
	FIT_RANGE_END,
	FIT_INSIDE_RANGE,
	FIT_RANGE_START
};

static enum fit fit_of(const struct instance *copy, place_t place)
{
	enum fit best = FIT_NONE;

	for (uint32_t i = 0; i < copy->range_count; i++) {
		struct range range = copy->ranges[i];

		if (range.start == place)
			return FIT_RANGE_START;
		if (range.start < place && place <= range.end)
			best = MAX(best, place < range.end ? FIT_INSIDE_RANGE : FIT_RANGE_END);
	}
	return best;
}

/* Of copies that fit equally well, the list has the innermost first. */
static void add_duplicate(struct marker_search *search, size_t index)
{
	struct worker *worker = search->worker;
	const struct statement_row *row = &search->rows[index];
	struct inlined_copy *owner = NULL;
	size_t counts[FIT_RANGE_START + 1] = { 0 };
	enum fit best = FIT_NONE;

	for (struct inlined_copy *copy =
	             map_get(&search->copies, pattern_of(search, index)).pointer;
	     copy && dwarf_spend(&worker->dwarf, 1 + copy->instance->range_count / 8);
	     copy = copy->next) {
		enum fit fit = fit_of(copy->instance, row->place);

		if (copy->instance->entry == row->place)
			continue;
		counts[fit]++;
		if (fit > best && copy->last_entry != row->place) {
			best = fit;
			owner = copy;
		}
	}
	if (!owner)
		return;
	owner->last_entry = row->place;
	vec_push_in(&worker->results, &worker->facts->duplicated_entries,
	            { owner->body,
	              { owner->index, row->place, (uint16_t)row->view, counts[best] > 1 } });
}

void worker_find_duplicated_entries(struct worker *worker)
{
	struct marker_search search = { worker, worker->statements.items,
		                        .row_count = worker->statements.count };

	/* Other compilers have no markers. */
	if (!starts_with(worker->facts->unit.producer, "GNU "))
		return;
	find_named_markers(&search);
	list_copies(&search);
	for (size_t i = 0; i < search.row_count && search.copies.count; i++)
		if (map_get(&search.uses, search.rows[i].position).number &&
		    !map_get(&search.named, marker_key(search.rows[i])).number)
			add_duplicate(&search, i);
	map_free(&search.uses);
	map_free(&search.named);
	map_free(&search.copies);
}

#include "index/dwarf/assemble.h"

#include "base/map.h"
#include "base/memory.h"
#include "facts/body_pack.h"
#include "facts/catalog_pack.h"
#include "index/dwarf/globals.h"
#include "index/dwarf/tags.h"
#include "index/dwarf/type_names.h"

struct unit_ids {
	const uint32_t *functions; /* by the unit's number */
	uint32_t first_body;
};

/* What one thread makes. */
struct output {
	struct arena arena;
	struct chunk_writer writer;
	chunk_vec chunks;
};

struct assembly {
	const struct assembly_input *input;
	struct image_facts *facts;
	struct arena scratch;
	struct unit_ids *ids;
	VEC(struct source_file) files;
	VEC(struct function) functions;
	struct output *outputs;
};

#define for_each_unit(unit, assembly)                                                   \
	for (struct unit_facts *unit =                                                  \
	             (assembly)->input->units; /* NOLINT(bugprone-macro-parentheses) */ \
	     (unit) < (assembly)->input->units + (assembly)->input->unit_count; (unit)++)

static uint32_t file_id(const struct unit_facts *unit, uint32_t number)
{
	return number == NO_FILE ? NO_FILE : unit->unit.files.items[number];
}

static void number_files(struct assembly *assembly, struct unit_facts *unit, struct map *known)
{
	vec_reserve_in(&assembly->scratch, &unit->unit.files, unit->files.count);
	vec_for_each(file, &unit->files) {
		union map_value *id = map_slot(known, file->hash);
		if (!id->number) {
			vec_push(&assembly->files, file->file);
			id->number = assembly->files.count;
		}
		unit->unit.files.items[unit->unit.files.count++] = (uint32_t)id->number - 1;
	}
}

static const uint32_t *number_functions(struct assembly *assembly, const struct unit_facts *unit,
                                        struct map *known)
{
	uint32_t *ids = arena_array(&assembly->scratch, uint32_t, unit->functions.count);

	for (size_t i = 0; i < unit->functions.count; i++) {
		const struct unit_function *function = &unit->functions.items[i];
		union map_value *id = map_slot(known, function->hash);
		if (!id->number) {
			vec_push(&assembly->functions, function->function)->file =
				file_id(unit, function->function.file);
			id->number = assembly->functions.count;
		}
		ids[i] = (uint32_t)id->number - 1;
	}
	return ids;
}

static void assign_ids(struct assembly *assembly)
{
	CLEANUP(map_free) struct map files = { 0 };
	CLEANUP(map_free) struct map functions = { 0 };
	struct image_facts *facts = assembly->facts;
	struct unit_ids *ids = assembly->ids =
		arena_array(&assembly->scratch, struct unit_ids, assembly->input->unit_count);
	size_t body_count = 0;

	for_each_unit(unit, assembly) {
		number_files(assembly, unit, &files);
		*ids++ = (struct unit_ids){ number_functions(assembly, unit, &functions),
			                    (uint32_t)body_count };
		vec_for_each(chunk, &unit->chunks)
			vec_push_in(&facts->arena, &facts->chunks, *chunk)->key +=
				chunk->kind == CHUNK_SCOPES ? body_count : 0;
		body_count += unit->bodies.count;
	}
	vec_reserve_in(&facts->arena, &facts->bodies, body_count);
	facts->bodies.count = body_count;
}

/* Gives a unit's instances the image's ids, and makes its bodies' rows. */
static void write_bodies(void *context, size_t index, unsigned worker)
{
	struct assembly *assembly = context;
	struct unit_facts *unit = &assembly->input->units[index];
	struct unit_ids ids = assembly->ids[index];
	struct output *output = &assembly->outputs[worker];
	struct buffer *packed = &output->writer.plain;

	vec_for_each(body, &unit->bodies) {
		body->id = ids.first_body++;
		vec_for_each(instance, &body->instances) {
			instance->function = ids.functions[instance->function];
			instance->call_file = file_id(unit, instance->call_file);
		}
		packed->size = 0;
		body_pack(body, packed);
		assembly->facts->bodies.items[body->id] =
			(struct body_row){ (uint32_t)index, body->instances.items[0].entry,
			                   arena_copy_bytes(&output->arena, buffer_bytes(packed)) };
	}
}

static int compare_function_rows(const void *left, const void *right)
{
	const struct function_row *a = left, *b = right;

	return strcmp(a->function.name, b->function.name) ?: COMPARE(a->id, b->id);
}

static void make_function_rows(struct assembly *assembly, struct output *output)
{
	struct body_list {
		struct buffer packed;
		uint32_t last;
	};
	struct image_facts *facts = assembly->facts;
	size_t count = assembly->functions.count;
	AUTO_FREE struct body_list *lists = xcalloc(count, sizeof(*lists));

	for_each_unit(unit, assembly) {
		vec_for_each(body, &unit->bodies) {
			facts->inline_count += body->instances.count - 1;
			vec_for_each(instance, &body->instances) {
				struct body_list *list = &lists[instance->function];
				if (!list->packed.size || list->last != body->id)
					buffer_put_varint(&list->packed, body->id - list->last);
				list->last = body->id;
			}
		}
	}
	vec_reserve_in(&output->arena, &facts->functions, count);
	for (uint32_t id = 0; id < count; id++) {
		struct function_row row = { assembly->functions.items[id], id,
			                    buffer_bytes(&lists[id].packed) };
		row.function.name = arena_strdup(&output->arena, row.function.name);
		row.bodies = arena_copy_bytes(&output->arena, row.bodies);
		facts->functions.items[facts->functions.count++] = row;
		buffer_free(&lists[id].packed);
	}
	vec_sort(&facts->functions, compare_function_rows);
}

static int compare_spans(const void *left, const void *right)
{
	const struct unit_span *a = left, *b = right;

	return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->span.key, b->span.key);
}

static void make_file_rows(struct assembly *assembly, struct output *output)
{
	AUTO_VEC VEC(struct unit_span) spans = { 0 };
	CLEANUP(buffer_free) struct buffer packed = { 0 };
	size_t next = 0;

	for_each_unit(unit, assembly)
		vec_for_each(span, &unit->spans)
			vec_push(&spans, { file_id(unit, span->file), span->span });
	vec_sort(&spans, compare_spans);
	for (uint32_t id = 0; id < assembly->files.count; id++) {
		packed.size = 0;
		for (place_t previous = NOWHERE; next < spans.count && spans.items[next].file == id;
		     next++) {
			if (spans.items[next].span.key != previous)
				line_span_put(&packed, previous, spans.items[next].span);
			previous = spans.items[next].span.key;
		}
		vec_push_in(&output->arena, &assembly->facts->files,
		            { arena_strdup(&output->arena, assembly->files.items[id].path), id,
		              arena_copy_bytes(&output->arena, buffer_bytes(&packed)) });
	}
}

static void list_file_functions(struct assembly *assembly, struct arena *arena)
{
	AUTO_VEC u64_vec pairs = { 0 };
	CLEANUP(buffer_free) struct buffer packed = { 0 };
	size_t next = 0;

	for (uint32_t id = 0; id < assembly->functions.count; id++)
		vec_push(&pairs, (uint64_t)assembly->functions.items[id].file << 32 | id);
	vec_sort(&pairs, compare_u64);
	for (uint32_t file = 0; file < assembly->files.count; file++) {
		packed.size = 0;
		for (uint32_t last = 0; next < pairs.count && pairs.items[next] >> 32 == file;
		     next++) {
			buffer_put_varint(&packed, (uint32_t)pairs.items[next] - last);
			last = (uint32_t)pairs.items[next];
		}
		assembly->files.items[file].functions =
			arena_copy_bytes(arena, buffer_bytes(&packed));
	}
}

static void pack_catalogs(struct assembly *assembly, struct output *output)
{
	AUTO_VEC VEC(struct unit) units = { 0 };

	for_each_unit(unit, assembly)
		vec_push(&units, unit->unit);
	units_pack(units.items, units.count, &output->writer, &output->chunks);
	list_file_functions(assembly, &output->arena);
	files_pack(assembly->files.items, assembly->files.count, &output->writer, &output->chunks);
	functions_pack(assembly->functions.items, assembly->functions.count, &output->writer,
	               &output->chunks);
}

static void pack_body_ranges(struct assembly *assembly, struct output *output)
{
	AUTO_VEC table rows = { 0 };

	for_each_unit(unit, assembly) {
		vec_for_each(body, &unit->bodies) {
			const struct instance *own = &body->instances.items[0];
			for (const struct range *range = own->ranges;
			     range < own->ranges + own->range_count; range++)
				if (range->end > range->start)
					vec_push(&rows, { range->start, range->end - range->start,
					                  body->id });
		}
	}
	table_pack(&rows, CHUNK_BODY_RANGES, &output->writer, &output->chunks);
}

static void pack_duplicated_entries(struct assembly *assembly, struct output *output)
{
	AUTO_VEC table rows = { 0 };

	for_each_unit(unit, assembly)
		vec_for_each(found, &unit->duplicated_entries)
			vec_push(&rows, duplicated_entry_row(&unit->bodies.items[found->body],
			                                     found->entry));
	table_pack(&rows, CHUNK_DUPLICATED_ENTRIES, &output->writer, &output->chunks);
}

static void pack_labels(struct assembly *assembly, struct output *output)
{
	AUTO_VEC label_vec labels = { 0 };

	for_each_unit(unit, assembly)
		vec_for_each(label, &unit->labels)
			vec_push(&labels, *label)->body = unit->bodies.items[label->body].id;
	labels_pack(&labels, &output->writer, &output->chunks);
}

static void pack_global_names(struct assembly *assembly, struct output *output)
{
	CLEANUP(map_free) struct map named = { 0 };
	AUTO_VEC table rows = { 0 };

	/* Definitions first, so that a declaration is listed only if there is no definition. */
	for (int definitions = 1; definitions >= 0; definitions--)
		for_each_unit(unit, assembly)
			vec_for_each(external, &unit->externals)
				if (external->is_definition == definitions &&
				    map_add(&named, external->hash))
					vec_push(&rows,
					         { external->key,
					           (uint64_t)(unit - assembly->input->units), 0 });
	table_pack(&rows, CHUNK_GLOBAL_NAMES, &output->writer, &output->chunks);
}

static void pack_globals(struct assembly *assembly, struct output *output)
{
	join_globals(assembly->input->units, assembly->input->unit_count, &output->writer,
	             &output->chunks);
}

static void pack_tags(struct assembly *assembly, struct output *output)
{
	AUTO_VEC table rows = { 0 };

	list_tags(&assembly->facts->types, assembly->input->units, assembly->input->unit_count,
	          assembly->input->lacks_units, &rows);
	table_pack(&rows, CHUNK_TAGS, &output->writer, &output->chunks);
	rows.count = 0;
	list_type_names(&assembly->facts->types, assembly->input->units,
	                assembly->input->unit_count, &rows);
	table_pack(&rows, CHUNK_TYPE_NAMES, &output->writer, &output->chunks);
}

static void pack_frames(struct assembly *assembly, struct output *output)
{
	AUTO_VEC table rows = { 0 };

	read_frames(&assembly->input->frames, assembly->input->code, &rows);
	table_pack(&rows, CHUNK_FRAMES, &output->writer, &output->chunks);
}

/* These steps are independent, and run in parallel. The slowest start first. */
static void (*const steps[])(struct assembly *assembly, struct output *output) = {
	pack_globals,     make_function_rows, pack_tags,
	pack_frames,      pack_catalogs,      make_file_rows,
	pack_body_ranges, pack_global_names,  pack_duplicated_entries,
	pack_labels,
};

static void run_step(void *context, size_t index, unsigned worker)
{
	struct assembly *assembly = context;

	steps[index](assembly, &assembly->outputs[worker]);
}

/* Code that the linker's ICF merged has two line tables at one place. Keep the first. */
static void drop_repeated_chunks(struct assembly *assembly)
{
	CLEANUP(map_free) struct map keys = { 0 };
	chunk_vec *chunks = &assembly->facts->chunks;
	size_t kept = 0;

	vec_for_each(chunk, chunks)
		if (chunk->kind != CHUNK_LINES || map_add(&keys, chunk->key))
			chunks->items[kept++] = *chunk;
	chunks->count = kept;
}

void assemble_debug_facts(const struct assembly_input *input, struct runner *runner,
                          struct image_facts *facts)
{
	struct assembly assembly = { .input = input, .facts = facts };
	unsigned workers = runner_workers(runner);

	assembly.outputs = arena_array(&assembly.scratch, struct output, workers);
	for (unsigned i = 0; i < workers; i++)
		assembly.outputs[i].writer.arena = &assembly.outputs[i].arena;
	assign_ids(&assembly);
	drop_repeated_chunks(&assembly);
	runner_for_each(runner, input->unit_count, write_bodies, &assembly);
	runner_for_each(runner, ARRAY_SIZE(steps), run_step, &assembly);

	for (struct output *output = assembly.outputs; output < assembly.outputs + workers;
	     output++) {
		vec_for_each(chunk, &output->chunks)
			vec_push_in(&facts->arena, &facts->chunks, *chunk);
		arena_adopt(&facts->arena, &output->arena);
		chunk_writer_free(&output->writer);
		vec_free(&output->chunks);
	}
	vec_free(&assembly.files);
	vec_free(&assembly.functions);
	arena_free(&assembly.scratch);
}

#include "index/dwarf/image.h"

#include <inttypes.h>

#include "base/memory.h"
#include "index/dwarf/assemble.h"
#include "index/dwarf/worker.h"

struct parallel_read {
	const struct dwarf_file *file;
	struct address_map code, data;
	string_vec only_functions;
	struct unit_facts *units;
	struct worker **workers; /* allocated separately, to avoid false sharing */
};

static void read_unit(void *context, size_t index, unsigned number)
{
	struct parallel_read *job = context;
	struct worker *worker = job->workers[number];

	if (!worker) {
		worker = job->workers[number] = xcalloc(1, sizeof(*worker));
		worker->dwarf.file = job->file;
		worker->code = job->code;
		worker->data = job->data;
		worker->only_functions = job->only_functions;
		worker->types.arena = worker->writer.arena = &worker->stored;
		worker->packer.writer = &worker->writer;
	}
	worker_read_unit(worker, index, &job->units[index]);
}

/* Moves what the workers made to `facts` and `results`, and frees them. */
static void collect(struct worker **workers, unsigned count, struct arena *results,
                    struct image_facts *facts)
{
	CLEANUP(map_free) struct map types = { 0 };

	for (unsigned i = 0; i < count; i++) {
		struct worker *worker = workers[i];
		if (!worker)
			continue;

		bool is_first = !facts->types.count;
		vec_reserve_in(&facts->arena, &facts->types, worker->types.records.count);
		vec_for_each(record, &worker->types.records)
			if (is_first || map_add(&types, record->id))
				facts->types.items[facts->types.count++] = *record;
		if (is_first) {
			map_free(&types);
			types = worker->types.recorded;
			worker->types.recorded = (struct map){ 0 };
		}
		arena_adopt(&facts->arena, &worker->stored);
		arena_adopt(results, &worker->results);
		worker_free(worker);
		free(worker);
	}
}

static struct error *first_failure(const struct parallel_read *job)
{
	for (size_t i = 0; i < job->file->units.count; i++) {
		const struct unit_facts *unit = &job->units[i];

		if (unit->split_file)
			return error_hint(
				error_new("split DWARF is not supported: its debug info is in %s",
			                  unit->split_file),
				"build without CONFIG_DEBUG_INFO_SPLIT (-gsplit-dwarf)");
		if (unit->problem)
			return error_new("DWARF unit at %#" PRIx64 ": %s",
			                 job->file->units.items[i].offset, unit->problem);
	}
	return NULL;
}

struct error *index_dwarf_sections(struct dwarf_sections *input, struct runner *runner,
                                   struct image_facts *facts)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *problem =
		dwarf_file_prepare(&input->file, &arena) ?: dwarf_file_prepare(&input->dwz, &arena);

	if (problem)
		return error_new("DWARF is corrupt: %s", problem);
	if (input->dwz.info.size || input->dwz.str.size)
		input->file.dwz = &input->dwz;

	size_t count = input->file.units.count;
	struct parallel_read job = {
		.file = &input->file,
		.code = address_map_of(input->sections, true, &arena),
		.data = address_map_of(input->sections, false, &arena),
		.only_functions = input->only_functions,
		.units = arena_array(&arena, struct unit_facts, count),
		.workers = arena_array(&arena, struct worker *, runner_workers(runner)),
	};
	runner_for_each(runner, count, read_unit, &job);
	collect(job.workers, runner_workers(runner), &arena, facts);
	TRY(first_failure(&job));
	assemble_debug_facts(&(struct assembly_input){ job.units, count, input->frames, job.code,
	                                               input->only_functions.count },
	                     runner, facts);
	return NULL;
}

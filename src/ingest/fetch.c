/* Turns build-ids into files on disk, through debuginfod. A server's word is not taken for it. */
#include "ingest/run.h"
#include "input/debuginfod.h"

struct fetching {
	struct run *run;
	struct fetcher *fetcher;
	origin_vec *files;
};

static struct error *fetch_file(struct fetching *fetching, enum fetch_kind kind,
                                const char *build_id, struct elf_file *file)
{
	struct arena *arena = run_arena(fetching->run);
	const char *path;

	TRY(fetch_by_build_id(fetching->fetcher, kind, build_id, arena, &path));
	if (!elf_file_open(file, path, build_id))
		return error_new("debuginfod sent %s, which is not an ELF file of that build-id",
		                 path);
	vec_push_in(arena, fetching->files,
	            (struct origin){ .shown = build_id,
	                             .path = arena_strdup(arena, file->path),
	                             .is_named = true });
	return NULL;
}

static bool has_code(const struct elf_image *elf)
{
	const section_vec *sections = elf_sections(elf);

	for (uint32_t i = 0; i < sections->count; i++)
		if (sections->items[i].is_code && elf_has_bytes(elf, i + 1))
			return true;
	return false;
}

static struct error *fetch_build(struct fetching *fetching, const char *build_id)
{
	CLEANUP(elf_file_close) struct elf_file debug = { 0 };
	CLEANUP(elf_file_close) struct elf_file executable = { 0 };
	CLEANUP(elf_file_close) struct elf_file alternate = { 0 };
	CLEANUP(error_free_p)
	struct error *missing = fetch_file(fetching, FETCH_DEBUG_INFO, build_id, &debug);
	struct elf_link link = { 0 };

	/* Either file is worth having without the other, and indexing tells what is lacking. */
	if (missing || !has_code(debug.elf))
		error_free(fetch_file(fetching, FETCH_EXECUTABLE, build_id, &executable));
	if (missing)
		return executable.elf ? NULL : TAKE(missing);
	TRY(elf_dwz_link(debug.elf, &link));
	if (link.build_id)
		error_free(fetch_file(fetching, FETCH_DEBUG_INFO,
		                      arena_strdup(run_arena(fetching->run), link.build_id),
		                      &alternate));
	return NULL;
}

struct error *fetch_files(struct run *run, origin_vec *files)
{
	CLEANUP(fetcher_close_p) struct fetcher *fetcher = NULL;

	if (!run->request->build_ids.count)
		return NULL;
	TRY(fetcher_open(&fetcher));

	struct fetching fetching = { run, fetcher, files };
	vec_for_each(build_id, &run->request->build_ids) {
		struct record *build = string_map_get(&run->builds_by_id, *build_id).pointer;

		if (build && build->identity.ranks[PART_DWARF] &&
		    build->identity.ranks[PART_MODULE_INFO])
			build->outcome = OUTCOME_KNOWN;
		else
			record_failure(run, *build_id, fetch_build(&fetching, *build_id));
	}
	return NULL;
}

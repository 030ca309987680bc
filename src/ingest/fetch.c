/* Downloads files by build-id through debuginfod, and checks the build-id of each. */
#include "ingest/state.h"
#include "input/debuginfod.h"

struct fetching {
	struct ingest_state *state;
	struct fetcher *fetcher;
	origin_vec *files;
};

static struct error *fetch_file(struct fetching *fetching, enum fetch_kind kind,
                                const char *build_id, struct elf_file *file)
{
	struct arena *arena = state_arena(fetching->state);
	const char *path;

	TRY(fetch_by_build_id(fetching->fetcher, kind, build_id, arena, &path));
	if (!elf_file_open(file, path, build_id))
		return error_new("debuginfod sent %s, which is not an ELF file of that build-id",
		                 path);
	vec_push_in(arena, fetching->files,
	            (struct origin){ .shown = build_id,
	                             .path = arena_strdup(arena, file->path),
	                             .is_named = true,
	                             .size = (uint64_t)file->input.status.st_size });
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
	CLEANUP(elf_file_close) struct elf_file dwz_file = { 0 };
	CLEANUP(error_free_p)
	struct error *missing = fetch_file(fetching, FETCH_DEBUG_INFO, build_id, &debug);
	struct elf_link link = { 0 };

	/* Either file is useful without the other. The summary says what is missing. */
	if (missing || !has_code(debug.elf))
		error_free(fetch_file(fetching, FETCH_EXECUTABLE, build_id, &executable));
	if (missing)
		return executable.elf ? NULL : TAKE(missing);
	TRY(elf_dwz_link(debug.elf, &link));
	if (link.build_id)
		error_free(fetch_file(fetching, FETCH_DEBUG_INFO,
		                      arena_strdup(state_arena(fetching->state), link.build_id),
		                      &dwz_file));
	return NULL;
}

/* Whether fetching the build's files would add nothing. */
static bool is_complete(const struct identity *cached)
{
	for (enum part part = 0; part < PART_COUNT; part++)
		if (cached->ranks[part] && !has_current_part(cached, part))
			return false;
	return cached->ranks[PART_DWARF] && cached->ranks[PART_MODULE_INFO];
}

struct error *fetch_files(struct ingest_state *state, origin_vec *files)
{
	CLEANUP(fetcher_close_p) struct fetcher *fetcher = NULL;

	if (!state->request->build_ids.count)
		return NULL;
	TRY(fetcher_open(&fetcher));

	struct fetching fetching = { state, fetcher, files };
	vec_for_each(build_id, &state->request->build_ids) {
		struct build_state *build = string_map_get(&state->builds_by_id, *build_id).pointer;

		if (build && is_complete(&build->identity))
			build->outcome = OUTCOME_KNOWN;
		else
			record_failure(state, *build_id, fetch_build(&fetching, *build_id));
	}
	return NULL;
}

/* Finds dwz supplementary files, which hold the DWARF that several files have in common. */
#include "ingest/state.h"

void keep_dwz_file(struct ingest_state *state, const struct origin *origin, const char *build_id,
                   struct input_file *input)
{
	HOLD(&state->lock);

	if (string_map_get(&state->dwz_files_by_id, build_id).pointer)
		return;

	struct dwz_file *dwz_file = arena_new(state_arena(state), struct dwz_file);
	string_map_slot(&state->dwz_files_by_id, arena_strdup(state_arena(state), build_id))
		->pointer = dwz_file;
	vec_push_in(state_arena(state), &state->dwz_files, dwz_file);
	if (origin->package) {
		dwz_file->input = *input;
		*input = (struct input_file){ 0 };
	} else {
		dwz_file->path = origin->path;
	}
}

static const struct dwz_file *kept_dwz_file(struct ingest_state *state, const char *build_id)
{
	HOLD(&state->lock);

	return string_map_get(&state->dwz_files_by_id, build_id).pointer;
}

struct error *open_dwz_file(struct ingest_state *state, const struct origin *user,
                            struct elf_link link, struct elf_file *file)
{
	const struct dwz_file *kept = kept_dwz_file(state, link.build_id);

	if (kept && !kept->path)
		return elf_image_open(kept->input.source, &file->elf);
	if (kept)
		elf_file_open(file, kept->path, link.build_id);
	/* A link inside a package is untrusted, so it must not make us open a file of this host. */
	else if (!user->package)
		find_separate_file(user->path, link, file);
	return NULL;
}

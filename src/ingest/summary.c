/* Builds the result from what the workers recorded, in an order that does not depend on timing. */
#include "base/str.h"
#include "index/index.h"
#include "ingest/state.h"

static int compare_added(const void *a, const void *b)
{
	const struct identity *x = a, *y = b;
	int order = COMPARE(x->kind, y->kind);

	if (!order)
		order = strcmp(x->release ?: "", y->release ?: "");
	if (!order)
		order = strcmp(x->name, y->name);
	return order ?: strcmp(x->build_id, y->build_id);
}

static int compare_failures(const void *a, const void *b)
{
	const struct add_failure *x = a, *y = b;

	return strcmp(x->path, y->path) ?: strcmp(x->error->message, y->error->message);
}

static int compare_notes(const void *a, const void *b)
{
	const struct file_note *x = a, *y = b;

	return strcmp(x->message, y->message) ?: strcmp(x->shown, y->shown);
}

static void add_note(struct ingest_state *state, const char *shown, const char *message)
{
	vec_push_in(state_arena(state), &state->notes, (struct file_note){ shown, message });
}

/* Judges the cached image rather than one file, since another file may supply what one lacks. */
static void note_missing_parts(struct ingest_state *state, const struct identity *identity)
{
	const char *name = identity->name;

	if (!can_read_dwarf(identity->kind, arch_by_name(identity->arch)))
		add_note(state, name,
		         "symbols only: the DWARF of this architecture's modules is not read");
	else if (!identity->ranks[PART_DWARF] && identity_has(identity, FACT_BTF))
		add_note(
			state, name,
			"no DWARF debug info, so arguments come from BTF: no inlined copies, lines "
			"or locals");
	else if (!identity->ranks[PART_DWARF])
		add_note(state, name,
		         "no DWARF debug info, so symbols only: no inlined copies, lines or "
		         "variables");
	if (identity->ranks[PART_MODULE_INFO])
		return;
	if (identity->kind == IMAGE_KERNEL)
		add_note(state, name,
		         "debug info only: add the vmlinux of this build for its release and its "
		         "code");
	else
		add_note(state, name,
		         "debug info only: add the shipped module for its name, its kernel and its "
		         "code");
}

static bool has_kernel(const struct ingest_state *state, const char *release)
{
	vec_for_each(build, &state->builds) {
		const struct identity *identity = &(*build)->identity;

		if (identity->kind == IMAGE_KERNEL && identity->ranks[PART_SYMBOLS] &&
		    streq(identity->release ?: "", release))
			return true;
	}
	return false;
}

static void note_skipped_images(struct ingest_state *state)
{
	vec_for_each(image, &state->skipped_images)
		if (!image->release || !has_kernel(state, image->release))
			add_note(state, image->shown, image->cause);
}

static bool is_at_or_below(const char *path, const char *root)
{
	size_t length = strlen(root);

	return strncmp(path, root, length) == 0 && (!path[length] || path[length] == '/' ||
	                                            path[length] == '!' || ends_with(root, "/"));
}

static bool has_result_below(const struct ingest_state *state, const char *root)
{
	vec_for_each(path, &state->used_paths)
		if (is_at_or_below(*path, root))
			return true;
	vec_for_each(failure, &state->result->failures)
		if (is_at_or_below(failure->path, root))
			return true;
	return false;
}

static void report_if_empty(struct ingest_state *state, const char *path)
{
	if (!has_result_below(state, path))
		record_failure(state, path, error_new("no kernel or module in it"));
}

void report_empty_paths(struct ingest_state *state)
{
	vec_for_each(package, &state->packages)
		if (package->is_named)
			report_if_empty(state, package->shown);
	vec_for_each(folder, &state->folders)
		report_if_empty(state, *folder);
}

/* Files that have the same note share one line. */
static void group_notes(struct ingest_state *state)
{
	const struct file_note *notes = state->notes.items;
	struct arena *arena = state_arena(state);

	vec_sort(&state->notes, compare_notes);
	for (size_t first = 0, end = 0; first < state->notes.count; first = end) {
		while (end < state->notes.count && streq(notes[end].message, notes[first].message))
			end++;

		const char *others = end - first > 1
		                             ? arena_printf(arena, " and %zu more", end - first - 1)
		                             : "";
		vec_push_in(arena, &state->result->notes,
		            arena_printf(arena, "%s%s: %s", notes[first].shown, others,
		                         notes[first].message));
	}
}

/* Consecutive errors with the same hint print it once. */
static void drop_repeated_hint(struct error *error, const struct error *next)
{
	if (error->hint && next->hint && streq(error->hint, next->hint))
		free(TAKE(error->hint));
}

/* A corrupt package that is read twice reports the same failure twice. */
static void order_failures(struct add_result *result)
{
	size_t kept = 0;

	vec_sort(&result->failures, compare_failures);
	vec_for_each(failure, &result->failures) {
		if (kept && compare_failures(failure, &result->failures.items[kept - 1]) == 0)
			error_free(failure->error);
		else
			result->failures.items[kept++] = *failure;
	}
	result->failures.count = kept;
	for (size_t i = 1; i < kept; i++)
		drop_repeated_hint(result->failures.items[i - 1].error,
		                   result->failures.items[i].error);
}

void summarize(struct ingest_state *state)
{
	struct add_result *result = state->result;

	vec_for_each(build, &state->builds) {
		if (!(*build)->outcome)
			continue;
		vec_push_in(state_arena(state), &result->images,
		            (struct added_image){ (*build)->identity, (*build)->outcome });
		result->counts[(*build)->outcome]++;
		if ((*build)->outcome != OUTCOME_KNOWN)
			note_missing_parts(state, &(*build)->identity);
	}
	vec_sort(&result->images, compare_added);
	note_skipped_images(state);
	group_notes(state);
	order_failures(result);
}

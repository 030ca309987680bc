/* Turns what the workers recorded, in whatever order, into a result that has one order. */
#include "base/str.h"
#include "index/index.h"
#include "ingest/run.h"
#include "input/boot_image.h"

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

	return strcmp(x->text, y->text) ?: strcmp(x->shown, y->shown);
}

static void add_note(struct run *run, const char *shown, const char *text)
{
	vec_push_in(run_arena(run), &run->notes, (struct file_note){ shown, text });
}

/* Of the entry rather than a file, as another file may have made up for it. */
static void note_what_lacks(struct run *run, const struct identity *identity)
{
	const char *name = identity->name;

	if (!can_read_dwarf(identity->kind, arch_by_name(identity->arch)))
		add_note(run, name,
		         "symbols only: the DWARF of this architecture's modules is not read");
	else if (!identity->ranks[PART_DWARF])
		add_note(run, name,
		         "no DWARF debug info, so symbols only: no inlined copies, lines or "
		         "variables");
	if (identity->ranks[PART_MODULE_INFO])
		return;
	if (identity->kind == IMAGE_KERNEL)
		add_note(run, name,
		         "debug info only: add the vmlinux of this build for its release and its "
		         "code");
	else
		add_note(run, name,
		         "debug info only: add the shipped module for its name, its kernel and its "
		         "code");
}

static bool has_kernel(const struct run *run, const char *release)
{
	vec_for_each(build, &run->builds) {
		const struct identity *identity = &(*build)->identity;

		if (identity->kind == IMAGE_KERNEL && identity->ranks[PART_SYMBOLS] &&
		    streq(identity->release ?: "", release))
			return true;
	}
	return false;
}

static void note_boot_images(struct run *run)
{
	vec_for_each(image, &run->boot_images) {
		if (!image->release || has_kernel(run, image->release))
			continue;

		CLEANUP(error_free_p) struct error *error = boot_image_error(image->release);
		add_note(run, image->shown,
		         arena_printf(run_arena(run), "%s; %s", error->message, error->hint));
	}
}

static bool is_at_or_below(const char *path, const char *root)
{
	size_t length = strlen(root);

	return strncmp(path, root, length) == 0 && (!path[length] || path[length] == '/' ||
	                                            path[length] == '!' || ends_with(root, "/"));
}

static bool gave_anything(const struct run *run, const char *root)
{
	vec_for_each(path, &run->fruitful)
		if (is_at_or_below(*path, root))
			return true;
	vec_for_each(failure, &run->result->failures)
		if (is_at_or_below(failure->path, root))
			return true;
	return false;
}

static void report_if_barren(struct run *run, const char *path)
{
	if (!gave_anything(run, path))
		record_failure(run, path, error_new("no kernel or module in it"));
}

void report_barren_paths(struct run *run)
{
	vec_for_each(package, &run->packages)
		if (package->is_named)
			report_if_barren(run, package->shown);
	vec_for_each(folder, &run->folders)
		report_if_barren(run, *folder);
}

/* A thousand modules with one note get one line. */
static void group_notes(struct run *run)
{
	const struct file_note *notes = run->notes.items;
	struct arena *arena = run_arena(run);

	vec_sort(&run->notes, compare_notes);
	for (size_t first = 0, end = 0; first < run->notes.count; first = end) {
		while (end < run->notes.count && streq(notes[end].text, notes[first].text))
			end++;

		const char *others = end - first > 1
		                             ? arena_printf(arena, " and %zu more", end - first - 1)
		                             : "";
		vec_push_in(arena, &run->result->notes,
		            arena_printf(arena, "%s%s: %s", notes[first].shown, others,
		                         notes[first].text));
	}
}

/* One hint does for a row of errors. */
static void drop_repeated_hint(struct error *error, const struct error *next)
{
	if (error->hint && next->hint && streq(error->hint, next->hint))
		free(TAKE(error->hint));
}

/* A package that is read twice tells of its damage twice. */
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

void summarize(struct run *run)
{
	struct add_result *result = run->result;

	vec_for_each(build, &run->builds) {
		if (!(*build)->outcome)
			continue;
		vec_push_in(run_arena(run), &result->images,
		            (struct added_image){ (*build)->identity, (*build)->outcome });
		result->counts[(*build)->outcome]++;
		if ((*build)->outcome != OUTCOME_KNOWN)
			note_what_lacks(run, &(*build)->identity);
	}
	vec_sort(&result->images, compare_added);
	note_boot_images(run);
	group_notes(run);
	order_failures(result);
}

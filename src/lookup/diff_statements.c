#include "lookup/diff_statements.h"

#include <ctype.h>

#include "base/map.h"
#include "base/str.h"
#include "lookup/line_match.h"
#include "query/entries.h"

enum {
	MAX_QUOTED_LENGTH = 60
};

/* One function on one kernel. */
struct version {
	struct source_function function;
	string_vec text; /* of its file; empty if unknown */
	struct function_outline outline;
	uint32_t line; /* that the spec means, from the function's first */
};

/* The function in any kernel: by its file, else the only one of its name. */
static bool find_version(struct target *target, const struct line_function *wanted,
                         struct arena *arena, struct version *version)
{
	const char *path = wanted->path;
	struct entry_query query = { .name = wanted->name, .with_split_parts = true };
	source_function_vec functions = { 0 };
	site_vec entries = { 0 };

	find_entries(target, &query, arena, &entries, NULL);
	error_free(functions_of_entries(&entries, arena, &functions));
	vec_for_each(function, &functions)
		if (functions.count == 1 || streq(function->file->path, path) ||
		    (!version->function.name &&
		     streq(source_file_name(function->file->path), source_file_name(path))))
			version->function = *function;
	return version->function.name;
}

static bool read_text(struct version *version, const struct sources *sources, struct arena *arena)
{
	struct image *image = version->function.copies.items->at.image;
	struct error *error =
		source_read(sources, image, version->function.file, arena, &version->text);

	if (error)
		target_note(image->target,
		            error_wrap(error, "lines are compared without their text"));
	return version->text.count;
}

static const char *quoted(const char *line, struct arena *arena)
{
	line += strspn(line, " \t");

	size_t length = strlen(line);
	while (length && isspace((uint8_t)line[length - 1]))
		length--;
	return arena_printf(arena, "'%.*s%s'", (int)MIN(length, MAX_QUOTED_LENGTH), line,
	                    length > MAX_QUOTED_LENGTH ? "..." : "");
}

/* The line's text, or a function that it inlines; NULL if nothing is known of it. */
static const char *describe_line(const struct version *version, struct arena *arena)
{
	if (version->outline.text.count) {
		size_t index = (size_t)version->function.line + version->line - 1;

		return version->line < version->outline.text.count && index < version->text.count
		               ? quoted(version->text.items[index], arena)
		               : NULL;
	}

	const char *best = NULL;
	/* The longest name is the least likely to be a helper in one of the arguments. */
	vec_for_each(key, &version->outline.keys)
		if (key->line == version->line && ends_with(key->name, "()") &&
		    (!best || strlen(key->name) > strlen(best)))
			best = key->name;
	return best;
}

/* The spec for a line of the new version. */
static const char *spec_for(const struct spec *spec, const struct version *after, uint32_t line,
                            struct arena *arena)
{
	if (spec->functions.count)
		return arena_printf(arena, "%s:%u", site_name(after->function.copies.items), line);
	return arena_printf(arena, "%s:%u", after->function.file->path,
	                    after->function.line + line);
}

static const char *describe_change(const struct spec *spec, const struct version *before,
                                   const struct version *after, struct line_match match,
                                   struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	const char *was = describe_line(before, arena), *now = describe_line(after, arena);
	uint32_t old_length = *vec_last(&before->outline.with_code);
	uint32_t new_length = *vec_last(&after->outline.with_code);

	if (match.kind == LINE_REPLACED && match.line == after->line)
		buffer_printf(&text, "line %u was rewritten", spec->number);
	else
		buffer_printf(&text, "line %u %s another statement", spec->number,
		              match.kind == LINE_UNKNOWN ? "may be" : "is");
	if (was && now && !streq(was, now))
		buffer_printf(&text, " (was %s, now %s)", was, now);
	else if (was && !now)
		buffer_printf(&text, " (was %s)", was);

	if (match.kind == LINE_UNKNOWN && old_length != new_length)
		buffer_printf(&text, ": the function's last statement moved from line %u to %u",
		              old_length, new_length);
	else if (match.kind == LINE_UNKNOWN)
		buffer_append_string(&text, ": the lines around it moved");
	else if (match.line && match.line != after->line)
		buffer_printf(
			&text, "; %s %s%s",
			match.kind == LINE_FOUND ? "the old one is at"
						 : "in the old one's place is",
			spec_for(spec, after, match.line, arena),
			outline_has_code(&after->outline, match.line) ? "" : ", which has no code");
	return arena_strdup(arena, buffer_string(&text));
}

static void compare_function(const struct spec *spec, const struct line_function *function,
                             struct target *old_target, struct target *new_target,
                             const struct sources *sources, struct arena *arena,
                             statement_change_vec *changes)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct version before = { 0 }, after = { 0 };

	if (!find_version(old_target, function, &scratch, &before) ||
	    !find_version(new_target, function, &scratch, &after))
		return;
	/* A line before the function wraps around, and so is none of its lines. */
	before.line = spec->number - (spec->functions.count ? 0 : before.function.line);
	after.line = spec->number - (spec->functions.count ? 0 : after.function.line);
	if (sources->folders.count &&
	    !(read_text(&before, sources, &scratch) && read_text(&after, sources, &scratch)))
		before.text.count = 0;
	before.outline = outline_function(&before.function, &before.text, &scratch);
	after.outline = outline_function(&after.function, &after.text, &scratch);

	struct line_match match =
		function->is_entry ? (struct line_match){ LINE_FOUND, before.line }
				   : match_line(&before.outline, before.line, &after.outline);
	if (match.kind != LINE_FOUND || match.line != after.line)
		vec_push_in(arena, changes,
		            { function->site_function,
		              describe_change(spec, &before, &after, match, arena),
		              match.kind == LINE_FOUND });
}

struct probed_line probed_line_of(const struct planned_spec *planned, struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	struct probed_line line = { 0 };

	vec_for_each(each, &planned->sites) {
		const struct site *site = &each->site;

		line.target = site->at.image->target;
		if (!site->body)
			continue;

		const struct function *function = site_function(site);
		const char *path = image_file(site->at.image, function->file)->path;
		if (!string_map_slot(&seen, arena_concat(&scratch, function->name, "@", path))
		             ->number++)
			vec_push_in(arena, &line.functions,
			            { arena_strdup(arena, function->name),
			              arena_strdup(arena, path),
			              arena_strdup(arena, site->function), site->is_entry });
	}
	return line;
}

statement_change_vec find_statement_changes(const struct spec *spec,
                                            const struct probed_line *before, struct target *after,
                                            const struct sources *sources, struct arena *arena)
{
	statement_change_vec changes = { 0 };

	vec_for_each(function, &before->functions)
		compare_function(spec, function, before->target, after, sources, arena, &changes);
	return changes;
}

static void note_changes(struct plan *plan, struct planned_spec *planned,
                         const struct probed_line *before)
{
	struct target *target = plan->kernel->target;
	struct arena *arena = target_arena(target);
	statement_change_vec changes = find_statement_changes(planned->spec, before, target,
	                                                      &plan->options.sources, arena);

	if (!changes.count || (!planned->printed_count && !changes.items->is_moved))
		return;
	vec_push_in(arena, &planned->notes,
	            arena_printf(arena, "warning: compared with %s, %s%s",
	                         target_release(before->target), changes.items->detail,
	                         changes.count > 1
	                                 ? arena_printf(arena, " (in %s and %zu more)",
	                                                changes.items->function, changes.count - 1)
	                                 : ""));
	if (planned->status == SPEC_OK)
		planned->status = SPEC_PARTIAL;
}

void note_statement_changes(struct plan *plan, const struct probed_line *firsts)
{
	for (size_t i = 0; i < plan->specs.count; i++)
		if (firsts[i].target != plan->kernel->target && !plan->specs.items[i].is_repeat)
			note_changes(plan, &plan->specs.items[i], &firsts[i]);
}

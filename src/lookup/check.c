#include "lookup/check.h"

#include "target/symbols.h"

static void find_symbol(struct line_verdict *verdict)
{
	struct image_place at = verdict->checked.at;
	struct symbol_group group =
		at.image ? image_kallsyms_at(at.image, at.place) : (struct symbol_group){ 0 };

	if (group.count) {
		verdict->symbol = group.symbols[0].name;
		verdict->offset = (uint32_t)(at.place - group.symbols[0].place);
	}
}

struct kernel_verdicts check_definitions(struct target *target, enum probe_time time,
                                         const numbered_line_vec *lines)
{
	CLEANUP(checker_free)
	struct checker checker = { .kernel = kernel_of(target), .time = time };
	CLEANUP(map_free) struct map seen_images = { 0 };
	struct kernel_verdicts result = { .target = target, .is_complete = true };
	struct arena *arena = target_arena(target);
	const char *release_note = kernel_release_note(checker.kernel);

	if (release_note)
		vec_push_in(arena, &result.notes, release_note);
	vec_reserve_in(arena, &result.lines, lines->count);
	vec_for_each(line, lines) {
		/* Only to a removal do blanks before it matter. */
		bool keeps_blank = line->is_indented && *line->text == '-';
		struct checked_line checked = check_line(
			&checker, keeps_blank ? arena_concat(arena, " ", line->text) : line->text);
		struct image *image = checked.at.image;
		const char *unchecked = image && map_add(&seen_images, (uintptr_t)image)
		                                ? kernel_unchecked(checker.kernel, image)
		                                : NULL;

		find_symbol(
			vec_push_in(arena, &result.lines, { .line = *line, .checked = checked }));
		if (checked.warning)
			vec_push_in(
				arena, &result.notes,
				arena_printf(arena, "line %zu: %s", line->number, checked.warning));
		if (unchecked)
			vec_push_in(arena, &result.notes, unchecked);
		result.is_complete &= checked.refusal == ACCEPTED && !checked.is_pending;
	}
	arena_adopt(arena, &checker.arena);
	return result;
}

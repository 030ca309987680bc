#include "cli/where_notes.h"

static void count(struct occurrences *occurrences, bool happened, const struct symbol_ref *ref)
{
	if (happened && !occurrences->count++)
		occurrences->first = ref->text;
}

void note_located(struct where_notes *notes, struct lookup *lookup, const struct located *located)
{
	const struct symbol_ref *ref = &located->ref;

	if (located->places.count > 1)
		lookup_note(lookup, "%s: may be any of %zu symbols", ref->text,
		            located->places.count);
	count(ref->is_return_address ? &notes->guessed_returns : &notes->guessed_instructions,
	      located->is_guess, ref);
	count(&notes->without_offset, located->lacks_offset, ref);
	count(&notes->without_kaslr, located->assumes_no_kaslr, ref);
	count(&notes->mismatches, located->suggests_mismatch, ref);
}

static const char *skipped_code(const struct lookup *lookup)
{
	const struct code_rules *rules = target_arch(lookup->target)->code;

	return rules && rules->entry_window ? "the global entry" : "endbr64";
}

void note_symbolized(struct where_notes *notes, struct lookup *lookup,
                     const struct symbolized *result)
{
	struct image *image = result->at.image;

	if (result->probe_shift && !notes->moved_probes++)
		lookup_note(lookup, "%s: the kernel moves a probe here past %s, to %s+%#x",
		            result->ref->text, skipped_code(lookup), result->shown.symbol,
		            result->probe_shift);
	if (!image_has(image, FACT_LINES) && map_add(&notes->without_lines, (uintptr_t)image))
		lookup_note(lookup,
		            "%s has no debug info, so its lines and inlined calls are unknown",
		            image->identity.name);
}

void note_skipped(struct where_notes *notes, const struct log_ref *ref)
{
	if (ref->ref.symbol)
		count(&notes->skipped_symbols, ref->kind != ADDRESS_OPERAND, &ref->ref);
	else
		count(&notes->skipped_addresses, is_kernel_address(ref->ref.offset), &ref->ref);
}

static void note_once(struct lookup *lookup, struct occurrences occurrences, const char *text)
{
	if (occurrences.count == 1)
		lookup_note(lookup, "%s: %s", occurrences.first, text);
	else if (occurrences.count)
		lookup_note(lookup, "%s and %zu more: %s", occurrences.first, occurrences.count - 1,
		            text);
}

void finish_notes(struct where_notes *notes, struct lookup *lookup)
{
	if (notes->moved_probes > 1)
		lookup_note(lookup, "the kernel moves %zu more probe%s past %s",
		            notes->moved_probes - 1, plural(notes->moved_probes - 1),
		            skipped_code(lookup));
	note_once(lookup, notes->mismatches,
	          "warning: not where this build has it, so the log may be from another build");
	note_once(lookup, notes->guessed_instructions,
	          "taken for an instruction, but may be a return address, which has another line; "
	          "if so, use --return-addresses");
	note_once(lookup, notes->guessed_returns,
	          "taken for a return address, as a call precedes it; as an instruction it has "
	          "another line");
	note_once(
		lookup, notes->without_offset,
		"has no offset, so the line is that of the function's start; ftrace prints offsets "
		"with its option sym-offset");
	note_once(lookup, notes->without_kaslr,
	          "taken for a link-time address, as the log has no Kernel Offset line");
	note_once(lookup, notes->skipped_symbols,
	          "left out: not in this kernel or its cached modules");
	note_once(lookup, notes->skipped_addresses,
	          "left out: not in vmlinux, or moved by KASLR and the log has no Kernel Offset "
	          "line");
	map_free(&notes->without_lines);
}

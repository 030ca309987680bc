#include "lookup/where.h"

#include "kernel/verdict.h"
#include "lookup/kaslr.h"
#include "target/code.h"
#include "target/jumps.h"

static bool ends_instruction(struct image_place at)
{
	return image_instruction_at(at.image, at.place + 1).place == at.place + 1 ||
	       !image_instruction_after(at.image, at.place).flags;
}

/*
 * Any byte of a call counts, because x86 may patch a retpoline call into a shorter one and a nop.
 * Of the instructions that leave, only jumps are listed.
 */
static bool is_in_call(struct image_place at)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct insn insn = image_instruction_at(at.image, at.place);
	struct range start = { insn.place, insn.place + 1 };

	return insn.flags & INSN_LEAVES && !(insn.flags & (INSN_TRAP | INSN_BUG)) &&
	       !image_jumps_in(at.image, start, &arena).count;
}

static bool may_end_call(struct image_place at)
{
	return !image_has_instructions(at.image) || is_in_call(at);
}

/* Keeps the places at which a call may end. If there is none, keeps them all and returns false. */
static bool keep_calls(image_place_vec *places)
{
	size_t kept = 0;

	for (size_t i = 0; i < places->count; i++)
		if (may_end_call(places->items[i]))
			places->items[kept++] = places->items[i];
	places->count = kept ?: places->count;
	return kept != 0;
}

static bool next_byte_has_other_line(struct image_place at)
{
	struct site here = site_at(at.image, at.place), next = site_at(at.image, at.place + 1);

	return here.line != next.line || here.file != next.file || here.body != next.body ||
	       here.instance != next.instance;
}

static enum address_kind kind_of(const struct where_query *query, const struct log_ref *ref)
{
	if (ref->kind == ADDRESS_CRASH_FRAME)
		return target_arch(query->target)->crash_prints_calls ? ADDRESS_INSTRUCTION
		                                                      : ADDRESS_RETURN;
	if (query->return_addresses &&
	    (ref->kind == ADDRESS_OPERAND || ref->kind == ADDRESS_UNKNOWN ||
	     (ref->kind == ADDRESS_FIRST_FRAME && ref->is_operand)))
		return ADDRESS_RETURN;
	return ref->kind;
}

static void undo_kaslr(struct where_query *query, const struct log_ref *ref,
                       struct located *located)
{
	if (ref->ref.symbol && ref->address) {
		enum address_fit fit = ref->ref.size
		                               ? FIT_UNKNOWN
		                               : fit_address(query->target, ref, &located->ref);

		located->lacks_offset &= fit != FIT_YES;
		located->suggests_mismatch = fit == FIT_NO;
	}
	if (ref->ref.symbol || ref->ref.module || !is_kernel_address(ref->ref.offset))
		return;
	if (!query->has_sought_offset)
		query->has_kernel_offset = find_kernel_offset(query->target, query->log,
		                                              query->report, &query->kernel_offset);
	query->has_sought_offset = true;
	located->ref.offset -= query->kernel_offset;
	located->assumes_no_kaslr = !query->has_kernel_offset && !ref->is_operand;
}

static struct error *locate_as(struct where_query *query, const struct log_ref *ref,
                               bool is_return_address, struct located *located)
{
	located->ref.is_return_address = is_return_address && located->ref.offset;
	return locate_symbol_ref(query->target, ref->is_optional ? NULL : query->suggester,
	                         &located->ref, &located->places);
}

static struct error *locate_return_address(struct where_query *query, const struct log_ref *ref,
                                           struct located *located)
{
	TRY(locate_as(query, ref, true, located));
	if (ref->ref.size || ref->is_operand || !located->ref.is_return_address)
		return NULL;
	/* Without a size, the code is all that tells symbols of one name, or builds, apart. */
	if (!keep_calls(&located->places) && !ends_instruction(located->places.items[0]))
		located->suggests_mismatch = true;
	return NULL;
}

/* Where the text does not tell, only an address that follows a call can be a return address. */
static struct error *locate_by_code(struct where_query *query, const struct log_ref *ref,
                                    enum address_kind kind, struct located *located)
{
	TRY(locate_as(query, ref, true, located));
	if (!symbol_ref_follows_call(&located->ref) || !keep_calls(&located->places))
		return locate_as(query, ref, false, located);
	if (query->return_addresses)
		return NULL;

	struct image_place at = located->places.items[0];
	located->is_guess = (kind != ADDRESS_RET_OR_THIS_IP || !image_has_instructions(at.image)) &&
	                    next_byte_has_other_line(at);
	return kind == ADDRESS_FIRST_FRAME ? locate_as(query, ref, false, located) : NULL;
}

static struct error *locate(struct where_query *query, const struct log_ref *ref,
                            struct located *located)
{
	enum address_kind kind = kind_of(query, ref);

	located->ref = ref->ref;
	located->lacks_offset = ref->lacks_offset;
	undo_kaslr(query, ref, located);
	if (kind == ADDRESS_OPERAND || kind == ADDRESS_INSTRUCTION)
		return locate_as(query, ref, false, located);
	if (kind == ADDRESS_RETURN)
		return locate_return_address(query, ref, located);
	return locate_by_code(query, ref, kind, located);
}

void locate_log_ref(struct where_query *query, const struct log_ref *ref, struct arena *arena,
                    struct where_answer *answer)
{
	image_place_vec *places = &answer->located.places;

	answer->error = locate(query, ref, &answer->located);
	if (answer->error)
		places->count = 0;
	vec_move_to(arena, places);
}

static uint32_t probe_shift(const struct symbol_ref *ref, struct image_place at)
{
	struct kernel *kernel = kernel_of(at.image->target);
	struct probe_point point = { at, PROBE_KPROBE, AT_BOOT_TIME };
	place_t moved = ref->symbol && !ref->offset ? kernel_verdict(kernel, point).place
	                                            : kernel_verdict_by_offset(kernel, point).place;

	return moved > at.place ? (uint32_t)(moved - at.place) : 0;
}

/* `frames` is scratch space. */
static void symbolize(struct symbolized *result, const struct located *located,
                      struct image_place at, frame_vec *frames, struct arena *arena)
{
	const struct symbol_ref *ref = &located->ref;
	bool is_probe_syntax = ref->event || (ref->symbol && !ref->size && !located->lacks_offset &&
	                                      !ref->is_return_address);

	result->located = located;
	result->ref = ref;
	result->shown = symbol_offset_at(at.image, at.place);
	result->probe_shift = is_probe_syntax && !result->shown.offset ? probe_shift(ref, at) : 0;
	result->shown.offset += symbol_ref_follows_call(ref);
	if (ref->event) {
		at.place += result->probe_shift;
		result->shown.offset += result->probe_shift;
	}
	result->at = at;

	struct site site = site_at(at.image, at.place);
	inline_stack(&site, frames);
	vec_copy_in(arena, &result->stack, frames);
	if (ref->event) {
		entered_functions(&site, frames);
		vec_copy_in(arena, &result->entered, frames);
	}
}

enum {
	PREFETCH_DISTANCE = 4 /* the answers lie in the log's order, and so far apart */
};

struct pending_place {
	struct image_place at;
	const struct located *located;
	struct symbolized *result;
};

static int compare_pending(const void *left, const void *right)
{
	const struct pending_place *a = left, *b = right;

	return compare_images(a->at.image, b->at.image) ?: COMPARE(a->at.place, b->at.place);
}

/* In the order of the code, neighbours share pages and chunks, which halves the time. */
void symbolize_answers(struct where_answer *answers, size_t count, struct arena *arena)
{
	AUTO_VEC VEC(struct pending_place) pending = { 0 };
	AUTO_VEC frame_vec frames = { 0 };

	for (struct where_answer *answer = answers; answer < answers + count; answer++) {
		const image_place_vec *places = &answer->located.places;

		answer->results = arena_array(arena, struct symbolized, places->count);
		for (size_t i = 0; i < places->count; i++)
			vec_push(&pending,
			         { places->items[i], &answer->located, &answer->results[i] });
	}
	vec_sort(&pending, compare_pending);
	vec_for_each(next, &pending) {
		if (vec_last(&pending) - next >= PREFETCH_DISTANCE) {
			__builtin_prefetch(&next[PREFETCH_DISTANCE].located->ref.event);
			__builtin_prefetch(next[PREFETCH_DISTANCE].located);
			__builtin_prefetch(next[PREFETCH_DISTANCE].result);
			__builtin_prefetch(&next[PREFETCH_DISTANCE].result->entered);
		}
		symbolize(next->result, next->located, next->at, &frames, arena);
		target_forget_code(next->at.image->target);
		target_forget_bodies(next->at.image->target);
	}
}

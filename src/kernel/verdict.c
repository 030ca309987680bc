#include "kernel/verdict.h"

#include "base/text.h"
#include "cache/code.h"
#include "cache/symbols.h"
#include "kernel/symbol_rules.h"

enum {
	/* Enough to get out of an atomic sequence, and to stay near the source line. */
	MAX_RESCUE_STEPS = 40
};

/* An instruction can have several marks; the first gives the reason. */
static const struct {
	enum mark mark;
	enum refusal refusal;
} refused_marks[] = {
	{ MARK_FTRACE, REFUSED_FTRACE_SITE },      /* check_ftrace_location */
	{ MARK_JUMP_LABEL, REFUSED_JUMP_LABEL },   /* jump_label_text_reserved */
	{ MARK_STATIC_CALL, REFUSED_STATIC_CALL }, /* static_call_text_reserved */
	{ MARK_BUG, REFUSED_BUG_SITE },            /* find_bug */
	{ MARK_FIXUP, REFUSED_EXCEPTION_TABLE },   /* arch_prepare_kprobe */
	{ MARK_CFI, REFUSED_CFI },                 /* can_probe */
	{ MARK_UNSTEPPABLE, REFUSED_UNSTEPPABLE }, /* prepare_emulation, arm_probe_decode_insn */
	{ MARK_TRAP, REFUSED_UNSTEPPABLE },        /* is_exception_insn */
	{ MARK_ATOMIC, REFUSED_ATOMIC_SEQUENCE },  /* is_probed_address_atomic */
	{ MARK_PATCHED, REFUSED_PATCHED_AT_BOOT },
};

static bool is_exit_section(const struct section *section)
{
	return starts_with(section->name, ".exit");
}

/* core_kernel_text, and check_kprobe_address_safe for a module. */
static enum refusal section_refusal(struct probe_point point, const struct section *section)
{
	const struct zones *zones = image_zones(point.image);
	bool in_module = is_module(point.image);

	if (!section || place_offset(point.place) >= section->size)
		return REFUSED_NOT_TEXT;
	/* Elsewhere a function's symbol may be a descriptor in the data. */
	if (!section->is_code && point.image->arch->is_supported)
		return REFUSED_NOT_TEXT;
	if (starts_with(section->name, ".init") || range_holds(zones->init_text, point.place)) {
		bool is_present =
			point.time == AT_BOOT_TIME || (point.time == BEFORE_LOAD && in_module);

		return is_present ? ACCEPTED : REFUSED_INIT_CODE;
	}
	if (!in_module && is_exit_section(section))
		return REFUSED_EXIT_CODE;
	if (zones->text.end && !range_holds(zones->text, point.place))
		return REFUSED_NOT_TEXT;
	return ACCEPTED;
}

/* A module's exit code stays loaded, but __exit makes it untraceable. */
static bool is_refused_exit_code(struct kernel *kernel, struct image *image,
                                 struct symbol_group symbol)
{
	if (kernel_allows_untraceable(kernel, image))
		return false;
	return !symbol.count ||
	       !image_has_ftrace_site(image, (struct range){ symbol.symbols->place, symbol.end });
}

static enum refusal function_refusal(struct kernel *kernel, struct probe_point point,
                                     const struct section *section, struct symbol_group symbol)
{
	if (is_blacklisted(point.image, point.place))
		return REFUSED_BLACKLISTED;

	enum refusal refusal =
		symbol.count ? symbol_refusal(kernel, point.image, symbol) : ACCEPTED;
	if (!is_exit_section(section))
		return refusal;
	if (refusal == REFUSED_UNTRACEABLE || is_refused_exit_code(kernel, point.image, symbol))
		return REFUSED_EXIT_CODE;
	return refusal;
}

/* arch_adjust_kprobe_addr: where a probe on the start of a symbol goes. */
static place_t probed_entry(struct kernel *kernel, struct image *image, place_t start)
{
	if (!kernel->features.skips_landing_pad ||
	    !(image_instruction_at(image, start).marks & MARK_SKIPPED))
		return start;

	struct marked_place next = image_instruction_after(image, start);
	return next.marks ? next.place : start;
}

/* register_kretprobe */
static enum refusal return_refusal(struct kernel *kernel, struct image *image, place_t place,
                                   struct symbol_group symbol)
{
	const struct code_rules *rules = image->arch->code;

	if (!symbol.count || place != probed_entry(kernel, image, symbol.symbols->place))
		return REFUSED_RETURN_NOT_ENTRY;
	if (!rules || is_module(image))
		return ACCEPTED;
	for (const char *const *name = rules->return_blacklist; name && *name; name++)
		if (text_equal(*name, symbol.symbols->name))
			return REFUSED_RETURN_BLACKLISTED;
	return ACCEPTED;
}

static enum refusal instruction_refusal(struct kernel *kernel, struct image *image, place_t place)
{
	const struct code_rules *rules = image->arch->code;

	if (!rules)
		return ACCEPTED;
	if (place_offset(place) & (rules->unit - 1U))
		return REFUSED_MID_INSTRUCTION;
	if (!image_has_instructions(image))
		return ACCEPTED;

	struct marked_place instruction = image_instruction_at(image, place);
	unsigned marks = instruction.marks;

	if (instruction.place != place)
		return REFUSED_MID_INSTRUCTION;
	if (!rules->refuses_ftrace_site)
		marks &= ~(unsigned)MARK_FTRACE;
	if (!rules->refuses_fixup_site)
		marks &= ~(unsigned)MARK_FIXUP;
	if (marks & MARK_TRAP && !(marks & MARK_BUG) && !kernel_refuses_traps(kernel))
		marks &= ~(unsigned)MARK_TRAP;
	for (size_t i = 0; i < ARRAY_SIZE(refused_marks); i++)
		if (marks & refused_marks[i].mark)
			return refused_marks[i].refusal;
	return ACCEPTED;
}

static bool crashes_kernel(struct kernel *kernel, struct image *image, place_t place,
                           struct symbol_group symbol)
{
	const struct code_rules *rules = image->arch->code;

	if (!rules || !rules->decodes_to_symbol_end || !symbol.count ||
	    !image_has_instructions(image))
		return false;
	return overruns_module_text(kernel, image, symbol) &&
	       !(image_instruction_at(image, place).marks & MARK_FTRACE);
}

struct verdict kernel_verdict(struct kernel *kernel, struct probe_point point)
{
	const struct section *section = section_of(image_sections(point.image), point.place);
	struct symbol_group symbol = image_kallsyms_at(point.image, point.place);
	struct verdict verdict = { REFUSED_NO_KPROBE_EVENTS, point.place };

	if (symbol.count && symbol.symbols->place == point.place)
		verdict.place = probed_entry(kernel, point.image, point.place);
	if (kernel->features.kprobe_events)
		verdict.refusal = section_refusal(point, section);
	if (!verdict.refusal)
		verdict.refusal = function_refusal(kernel, point, section, symbol);
	if (!verdict.refusal && point.is_return)
		verdict.refusal = return_refusal(kernel, point.image, verdict.place, symbol);
	if (!verdict.refusal)
		verdict.refusal = instruction_refusal(kernel, point.image, verdict.place);
	if (!verdict.refusal && crashes_kernel(kernel, point.image, verdict.place, symbol))
		verdict.refusal = REFUSED_CRASHES_KERNEL;
	return verdict;
}

/* Whether the fault lies with the instruction, so that its neighbours may be free of it. */
static bool is_local(enum refusal refusal)
{
	for (size_t i = 0; i < ARRAY_SIZE(refused_marks); i++)
		if (refused_marks[i].refusal == refusal)
			return true;
	return false;
}

/* The neighbour that runs exactly when `from` does; none if a branch comes in or goes out. */
static struct marked_place step(struct image *image, struct marked_place from, bool forward)
{
	if (!from.marks || (!forward && !place_offset(from.place)))
		return (struct marked_place){ 0 };

	struct marked_place to = forward ? image_instruction_after(image, from.place)
	                                 : image_instruction_at(image, from.place - 1);
	unsigned first = forward ? from.marks : to.marks;
	unsigned second = forward ? to.marks : from.marks;

	return first & MARK_LEAVES || second & MARK_ENTERED ? (struct marked_place){ 0 } : to;
}

static place_t rescue(struct kernel *kernel, struct probe_point point, bool only_forward)
{
	struct verdict refused = kernel_verdict(kernel, point);

	if (point.is_return || !is_local(refused.refusal))
		return NOWHERE;

	/* Backward first: after a static call, the registers have changed. */
	struct marked_place start = image_instruction_at(point.image, refused.place);
	struct marked_place reached[2] = { start, start };

	for (unsigned i = 0; i < 2 * MAX_RESCUE_STEPS; i++) {
		bool forward = i % 2;

		reached[forward] = step(point.image, reached[forward], forward);
		if (!reached[forward].marks || (only_forward && !forward))
			continue;
		point.place = reached[forward].place;

		struct verdict verdict = kernel_verdict(kernel, point);
		if (!verdict.refusal)
			return verdict.place;
	}
	return NOWHERE;
}

place_t kernel_rescue(struct kernel *kernel, struct probe_point point)
{
	return rescue(kernel, point, false);
}

place_t kernel_rescue_forward(struct kernel *kernel, struct probe_point point)
{
	return rescue(kernel, point, true);
}

const char *kernel_unchecked(struct kernel *kernel, struct image *image)
{
	if (!image->arch->code)
		return arena_printf(
			target_arena(kernel->target),
			"probes are unchecked on %s: the kernel may refuse some of them",
			image->arch->name);
	if (!image_has_instructions(image))
		return "only a debug file without code is cached, so instructions, jump labels, "
		       "static calls, BUG sites, "
		       "untraceable functions and blacklisted symbols are not checked; add the "
		       "shipped file of this build";
	if (!target_kernel(kernel->target))
		return "its kernel is not cached, so features are taken from the release, and the "
		       "kernel's "
		       "config and symbols are not checked; add its vmlinux";
	return NULL;
}

place_t kernel_entry_padding_end(struct image *image, place_t entry)
{
	struct marked_place at = image_instruction_at(image, entry);

	if (at.place != entry)
		return entry;
	while (at.marks & MARK_PADDING) {
		struct marked_place next = image_instruction_after(image, at.place);

		if (!next.marks || at.marks & MARK_LEAVES)
			break;
		at = next;
		/* A loop may come back to it with other values. */
		if (at.marks & MARK_ENTERED)
			break;
	}
	return at.place;
}

u64_vec kernel_piece_callers(struct image *image, place_t piece)
{
	return image_piece_callers(image, piece);
}

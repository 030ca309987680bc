#include "kernel/verdict.h"

#include "base/str.h"
#include "kernel/symbol_rules.h"
#include "query/sections.h"
#include "target/code.h"
#include "target/symbols.h"

enum {
	/* In instructions: enough to leave an atomic sequence, yet close to the source line. */
	MAX_MOVE_DISTANCE = 40
};

/* An instruction can have several flags. The first in this table gives the reason. */
static const struct {
	enum insn_flag flag;
	enum refusal refusal;
} refused_flags[] = {
	{ INSN_FTRACE, REFUSED_FTRACE_SITE },      /* check_ftrace_location */
	{ INSN_JUMP_LABEL, REFUSED_JUMP_LABEL },   /* jump_label_text_reserved */
	{ INSN_STATIC_CALL, REFUSED_STATIC_CALL }, /* static_call_text_reserved */
	{ INSN_BUG, REFUSED_BUG_SITE },            /* find_bug */
	{ INSN_FIXUP, REFUSED_EXCEPTION_TABLE },   /* arch_prepare_kprobe */
	{ INSN_CFI, REFUSED_CFI },                 /* can_probe */
	{ INSN_UNSTEPPABLE, REFUSED_UNSTEPPABLE }, /* prepare_emulation, arm_probe_decode_insn */
	{ INSN_TRAP, REFUSED_UNSTEPPABLE },        /* is_exception_insn */
	{ INSN_ATOMIC, REFUSED_ATOMIC_SEQUENCE },  /* is_probed_address_atomic */
	{ INSN_EXCLUSIVE, REFUSED_ATOMIC_SEQUENCE },
	{ INSN_PATCHED, REFUSED_PATCHED_AT_BOOT },
	{ INSN_PATCHED_ATOMIC, REFUSED_PATCHED_AT_BOOT },
	{ INSN_PATCHED_EXCLUSIVE, REFUSED_PATCHED_AT_BOOT },
};

static bool is_exit_section(const struct section *section)
{
	return starts_with(section->name, ".exit");
}

/* core_kernel_text, and check_kprobe_address_safe for a module. */
static enum refusal section_refusal(struct probe_point point, const struct section *section)
{
	const struct code_ranges *ranges = image_code_ranges(point.at.image);
	bool in_module = is_module(point.at.image);

	if (!section || place_offset(point.at.place) >= section->size)
		return REFUSED_NOT_TEXT;
	/* With function descriptors, a function's symbol is in a data section. */
	if (!section->is_code && !point.at.image->arch->may_use_descriptors)
		return REFUSED_NOT_TEXT;
	if (is_init_section(section) || range_holds(ranges->init_text, point.at.place)) {
		bool is_present =
			point.time == AT_BOOT_TIME || (point.time == BEFORE_LOAD && in_module);

		return is_present ? ACCEPTED : REFUSED_INIT_CODE;
	}
	if (!in_module && is_exit_section(section))
		return REFUSED_EXIT_CODE;
	if (ranges->text.end && !range_holds(ranges->text, point.at.place))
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
	if (is_blacklisted(point.at.image, point.at.place))
		return REFUSED_BLACKLISTED;

	enum refusal refusal =
		symbol.count ? symbol_refusal(kernel, point.at.image, symbol) : ACCEPTED;
	if (!is_exit_section(section))
		return refusal;
	if (refusal == REFUSED_UNTRACEABLE || is_refused_exit_code(kernel, point.at.image, symbol))
		return REFUSED_EXIT_CODE;
	return refusal;
}

static unsigned entry_window(const struct image *image)
{
	return image->arch->code ? image->arch->code->entry_window : 0;
}

/* kprobe_lookup_name: the ftrace site near a symbol's start, or else its local entry. */
static place_t looked_up_entry(struct image *image, place_t start)
{
	place_t local_entry = start, end = image_kallsyms_at(image, start).end;

	for (struct insn at = image_instruction_at(image, start);
	     at.flags && at.place < end && at.place - start <= entry_window(image);
	     at = image_instruction_after(image, at.place)) {
		if (at.flags & INSN_FTRACE)
			return at.place;
		if (at.place == local_entry && at.flags & INSN_BEFORE_LOCAL_ENTRY)
			local_entry += image->arch->code->unit;
	}
	return local_entry;
}

/* The same, and arch_adjust_kprobe_addr: where a probe on the start of a symbol goes. */
static place_t probed_entry(struct kernel *kernel, struct image *image, place_t start)
{
	if (entry_window(image))
		return looked_up_entry(image, start);
	if (!kernel->features.skips_landing_pad ||
	    !(image_instruction_at(image, start).flags & INSN_SKIPPED))
		return start;

	struct insn next = image_instruction_after(image, start);
	return next.flags ? next.place : start;
}

/* Of several sites in the window, ftrace_location_range gives whichever its search meets first. */
bool kernel_may_mistake_entry(struct image_place symbol)
{
	unsigned window = entry_window(symbol.image);

	return window && image_has_ftrace_site(
				 symbol.image,
				 (struct range){ image_kallsyms_at(symbol.image, symbol.place).end,
	                                         symbol.place + window + 1 });
}

bool kernel_takes_for_entry(struct kernel *kernel, struct image_place at)
{
	struct symbol_group symbol = image_kallsyms_at(at.image, at.place);

	if (!symbol.count)
		return false;

	place_t start = symbol.symbols->place;
	if (!entry_window(at.image))
		return at.place == start || at.place == probed_entry(kernel, at.image, start);
	/* arch_kprobe_on_func_entry */
	return at.place <= (kernel->features.entry_ends_at_ftrace_site
	                            ? probed_entry(kernel, at.image, start)
	                            : start + entry_window(at.image));
}

/* register_kretprobe */
static enum refusal return_refusal(struct kernel *kernel, struct image *image, place_t place,
                                   struct symbol_group symbol)
{
	const struct code_rules *rules = image->arch->code;

	if (!kernel_takes_for_entry(kernel, (struct image_place){ image, place }))
		return REFUSED_RETURN_NOT_ENTRY;
	if (!rules || is_module(image))
		return ACCEPTED;
	for (const char *const *name = rules->return_blacklist; name && *name; name++)
		if (streq(*name, symbol.symbols->name))
			return REFUSED_RETURN_BLACKLISTED;
	return ACCEPTED;
}

/* Whether the kernel has the newer masks for exclusives, and the cache has the flags for them. */
static bool follows_exact_exclusives(struct kernel *kernel, struct image *image)
{
	return kernel->features.exact_exclusives && image_has(image, FACT_EXCLUSIVE_SEQUENCES);
}

/* prepare_singlestep. Only clang's longest nop is that long in practice. */
static bool is_too_long_to_step(struct kernel *kernel, struct image *image, place_t place)
{
	unsigned limit = image->arch->code->max_stepped_length;

	if (!limit || !kernel->features.steps_with_int3)
		return false;

	struct insn next = image_instruction_after(image, place);
	uint64_t end = next.flags ? place_offset(next.place) : section_at(image, place)->size;
	return end - place_offset(place) > limit;
}

/* The kernel refuses the mov and the add of a kCFI check. Its je comes next. */
static bool is_cfi_jump(struct image *image, struct insn instruction)
{
	return instruction.flags & INSN_PATCHED && place_offset(instruction.place) &&
	       image_instruction_at(image, instruction.place - 1).flags & INSN_CFI;
}

/* The flags of an instruction that this kernel refuses it for. */
static unsigned flags_that_count(struct kernel *kernel, struct image *image,
                                 struct insn instruction)
{
	const struct code_rules *rules = image->arch->code;
	unsigned flags = instruction.flags;

	if (flags & INSN_FTRACE &&
	    (!rules->refuses_ftrace_site || kernel_probes_through_ftrace(kernel)))
		flags &= ~(unsigned)INSN_FTRACE;
	if (!kernel->features.refuses_fixup_site)
		flags &= ~(unsigned)INSN_FIXUP;
	if (flags & INSN_TRAP && !(flags & INSN_BUG) && !kernel_refuses_traps(kernel))
		flags &= ~(unsigned)INSN_TRAP;
	if (flags & INSN_NEEDS_TRAP_FLAG && !kernel->features.steps_with_int3)
		flags &= ~(unsigned)INSN_UNSTEPPABLE;
	if (kernel->features.keeps_cfi_jump && is_cfi_jump(image, instruction))
		flags &= ~(unsigned)INSN_PATCHED;
	if (is_too_long_to_step(kernel, image, instruction.place))
		flags |= INSN_UNSTEPPABLE;
	if (follows_exact_exclusives(kernel, image))
		return flags & ~(unsigned)(INSN_ATOMIC | INSN_PATCHED_ATOMIC);
	return flags & ~(unsigned)(INSN_EXCLUSIVE | INSN_PATCHED_EXCLUSIVE);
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

	struct insn instruction = image_instruction_at(image, place);
	if (instruction.place != place)
		return REFUSED_MID_INSTRUCTION;

	unsigned flags = flags_that_count(kernel, image, instruction);
	for (size_t i = 0; i < ARRAY_SIZE(refused_flags); i++)
		if (flags & refused_flags[i].flag)
			return refused_flags[i].refusal;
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
	       !(image_instruction_at(image, place).flags & INSN_FTRACE);
}

static struct verdict judge(struct kernel *kernel, struct probe_point point, bool moves_entry)
{
	const struct section *section = section_at(point.at.image, point.at.place);
	struct symbol_group symbol = image_kallsyms_at(point.at.image, point.at.place);
	struct verdict verdict = { REFUSED_NO_KPROBE_EVENTS, point.at.place };

	if (moves_entry && symbol.count && symbol.symbols->place == point.at.place)
		verdict.place = probed_entry(kernel, point.at.image, point.at.place);
	if (kernel->features.kprobe_events)
		verdict.refusal = section_refusal(point, section);
	if (!verdict.refusal)
		verdict.refusal = function_refusal(kernel, point, section, symbol);
	if (!verdict.refusal && point.kind == PROBE_KRETPROBE)
		verdict.refusal = return_refusal(kernel, point.at.image, verdict.place, symbol);
	if (!verdict.refusal)
		verdict.refusal = instruction_refusal(kernel, point.at.image, verdict.place);
	if (!verdict.refusal && crashes_kernel(kernel, point.at.image, verdict.place, symbol))
		verdict.refusal = REFUSED_CRASHES_KERNEL;
	return verdict;
}

struct verdict kernel_verdict(struct kernel *kernel, struct probe_point point)
{
	return judge(kernel, point, true);
}

struct verdict kernel_verdict_by_offset(struct kernel *kernel, struct probe_point point)
{
	return judge(kernel, point, !entry_window(point.at.image));
}

/* Whether a refusal is about one instruction, so that its neighbours may be accepted. */
static bool is_about_instruction(enum refusal refusal)
{
	for (size_t i = 0; i < ARRAY_SIZE(refused_flags); i++)
		if (refused_flags[i].refusal == refusal)
			return true;
	return false;
}

/*
 * The next or previous instruction, if it runs exactly when `from` does: no branch enters or
 * leaves.
 */
static struct insn neighbour(struct image *image, struct insn from, bool forward)
{
	if (!from.flags || (!forward && !place_offset(from.place)))
		return (struct insn){ 0 };

	struct insn to = forward ? image_instruction_after(image, from.place)
	                         : image_instruction_at(image, from.place - 1);
	unsigned first = forward ? from.flags : to.flags;
	unsigned second = forward ? to.flags : from.flags;

	return first & (INSN_LEAVES | INSN_BEFORE_LOCAL_ENTRY) || second & INSN_ENTERED
	               ? (struct insn){ 0 }
	               : to;
}

static place_t find_accepted(struct kernel *kernel, struct probe_point point, bool only_forward)
{
	struct verdict refused = kernel_verdict(kernel, point);

	if (point.kind == PROBE_KRETPROBE || !is_about_instruction(refused.refusal))
		return NOWHERE;

	/* Backward first: after a static call, the registers have changed. */
	struct insn start = image_instruction_at(point.at.image, refused.place);
	struct insn reached[2] = { start, start };

	for (unsigned i = 0; i < 2 * MAX_MOVE_DISTANCE; i++) {
		bool forward = i % 2;

		reached[forward] = neighbour(point.at.image, reached[forward], forward);
		/* A probe in the rest of ftrace's call would make ftrace fail once it is used. */
		if (!reached[forward].flags || (only_forward && !forward) ||
		    reached[forward].flags & INSN_BESIDE_FTRACE)
			continue;
		point.at.place = reached[forward].place;

		struct verdict verdict = kernel_verdict(kernel, point);
		if (!verdict.refusal)
			return verdict.place;
	}
	return NOWHERE;
}

place_t kernel_nearest_accepted(struct kernel *kernel, struct probe_point point)
{
	return find_accepted(kernel, point, false);
}

place_t kernel_next_accepted(struct kernel *kernel, struct probe_point point)
{
	return find_accepted(kernel, point, true);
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
		       "static calls, BUG sites, untraceable functions and blacklisted symbols are "
		       "not checked; add the shipped file of this build";
	if (!is_module(image) &&
	    has_feature_flag(image_feature_flags(image), FEATURE_TABLES_MISSING))
		return "some tables were not found in its boot image, so not every check is made "
		       "('dbgidx add --reindex' of it says which); add its vmlinux";
	if (image->arch->code->atomic_window && kernel->features.exact_exclusives &&
	    !follows_exact_exclusives(kernel, image))
		return "an older dbgidx indexed it, so atomic sequences are judged as on older "
		       "kernels; add it again";
	if (!target_kernel(kernel->target))
		return "its kernel is not cached, so features are taken from the release, and the "
		       "kernel's config and symbols are not checked; add its vmlinux";
	return NULL;
}

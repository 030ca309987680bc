#include "kernel/features.h"

#include "base/banner.h"
#include "base/memory.h"
#include "base/str.h"
#include "query/sections.h"
#include "target/btf.h"
#include "target/code.h"

/* The rules were read from the sources of these releases and of some between them. */
#define OLDEST_KNOWN "5.10"
#define NEWEST_KNOWN "7.3"

enum answer {
	UNKNOWN,
	NO,
	YES
};

struct kernel_state {
	struct image *vmlinux; /* NULL if it is not cached */
	struct feature_flags flags;
	unsigned long release;
	/* Worked out on first use, as they take a look-up that most queries never need. */
	enum answer refuses_untraceable;
	enum answer refuses_traps;
	enum answer probes_through_ftrace;
	enum answer isolates_module_text;
};

/* From the image if it could tell, else from the first release that had the feature. */
static bool supports(const struct kernel_state *state, enum feature_flag flag, unsigned long since)
{
	if (feature_flag_is_known(state->flags, flag))
		return has_feature_flag(state->flags, flag);
	return state->release >= since;
}

/* Assumed unless the image shows otherwise. The README of old kernels does not mention them. */
static bool has_kprobe_events(struct feature_flags flags)
{
	if (has_feature_flag(flags, FEATURE_KPROBE_EVENTS) ||
	    has_feature_flag(flags, FEATURE_KPROBE_EVENT_CODE))
		return true;
	return !has_feature_flag(flags, FEATURE_README) &&
	       !has_feature_flag(flags, FEATURE_WHOLE_KERNEL);
}

static struct kernel_features features_of(const struct kernel_state *state,
                                          const struct code_rules *rules)
{
	return (struct kernel_features){
		.kprobe_events = has_kprobe_events(state->flags),
		.shared_events = supports(state, FEATURE_APPEND, RELEASE(5, 4)),
		.immediates = supports(state, FEATURE_IMMEDIATES, RELEASE(5, 4)),
		.user_memory = supports(state, FEATURE_USER_MEMORY, RELEASE(5, 3)),
		.positional_args = supports(state, FEATURE_POSITIONAL_ARGS, RELEASE(4, 20)),
		.arrays = supports(state, FEATURE_ARRAYS, RELEASE(4, 20)),
		.symbol_type = supports(state, FEATURE_SYMBOL_TYPE, RELEASE(4, 20)),
		.symstr_type = supports(state, FEATURE_SYMSTR_TYPE, RELEASE(6, 2)),
		.char_type = supports(state, FEATURE_CHAR_TYPE, RELEASE(6, 3)),
		.path_types = supports(state, FEATURE_PATH_TYPES, RELEASE(6, 10)),
		.hex_types = supports(state, FEATURE_HEX_TYPES, RELEASE(4, 9)),
		.comm = supports(state, FEATURE_COMM, RELEASE(4, 8)),
		.return_offset = supports(state, FEATURE_RETURN_OFFSET, RELEASE(4, 12)),
		.return_suffix = supports(state, FEATURE_RETURN_SUFFIX, RELEASE(5, 10)),
		.entry_args_on_return =
			supports(state, FEATURE_ENTRY_ARGS_ON_RETURN, RELEASE(6, 9)),
		.checks_unique_symbol = supports(state, FEATURE_UNIQUE_SYMBOL_CHECK, RELEASE(6, 6)),
		.prefers_vmlinux_symbol = state->release >= RELEASE(7, 3),
		.steps_with_int3 = supports(state, FEATURE_INT3_STEPPING, RELEASE(5, 10)),
		.exact_exclusives = supports(state, FEATURE_EXACT_EXCLUSIVES, RELEASE(6, 15)),
		.keeps_cfi_jump = state->release < RELEASE(6, 18),
		.skips_landing_pad = supports(state, FEATURE_ADDRESS_ADJUSTMENT, RELEASE(5, 18)),
		.data_in_kallsyms = supports(state, FEATURE_DATA_IN_KALLSYMS, 0),
		.bootconfig = supports(state, FEATURE_BOOT_TRACING, RELEASE(5, 6)),
		.btf_arguments = supports(state, FEATURE_BTF_ARGUMENTS, RELEASE(6, 5)),
		.checks_unique_in_module = state->release >= RELEASE(6, 11),
		/* The limit is older than its message. */
		.counts_arguments = state->release >= RELEASE(6, 6) ||
		                    has_feature_flag(state->flags, FEATURE_ARGUMENT_COUNT_ERROR),
		.loose_event_names = supports(state, FEATURE_OPTIONAL_EVENT, RELEASE(6, 0)),
		.max_active = state->release >= RELEASE(4, 12),
		.kaslr = has_feature_flag(state->flags, FEATURE_KASLR),
		.current = supports(state, FEATURE_CURRENT, RELEASE(7, 3)),
		.this_cpu = supports(state, FEATURE_THIS_CPU, RELEASE(7, 3)),
		.typecasts = supports(state, FEATURE_TYPECASTS, RELEASE(7, 3)),
		.limits_nesting = supports(state, FEATURE_NESTING_LIMIT, RELEASE(7, 3)),
		.limits_record = supports(state, FEATURE_RECORD_LIMIT, RELEASE(5, 11)),
		/* These leave no text or symbol in an image. */
		.entry_ends_at_ftrace_site = state->release >= RELEASE(6, 13),
		.refuses_fixup_site = rules && rules->refuses_fixup_site &&
		                      state->release >= rules->refuses_fixup_site_since,
		.long_fetches = state->release >= RELEASE(7, 3),
		.long_event_names = state->release <= RELEASE(5, 10),
		.checks_constants = state->release > RELEASE(5, 10),
		.indented_removals = state->release <= RELEASE(5, 10),
		.matches_whole_place = state->release >= RELEASE(7, 3),
		.matches_whole_arguments = state->release > RELEASE(5, 10),
	};
}

struct kernel *kernel_of(struct target *target)
{
	struct kernel *kernel = arena_new(target_arena(target), struct kernel);
	struct kernel_state *state = arena_new(target_arena(target), struct kernel_state);

	state->vmlinux = target_kernel(target);
	state->release = release_version(target_release(target));
	if (state->vmlinux)
		state->flags = image_feature_flags(state->vmlinux);
	*kernel = (struct kernel){
		.target = target,
		.arch = target_arch(target),
		.features = features_of(state, target_arch(target)->code),
		.state = state,
	};
	return kernel;
}

const char *kernel_release_note(const struct kernel *kernel)
{
	unsigned long release = kernel->state->release;
	bool is_older = release < release_version(OLDEST_KNOWN);
	const struct code_rules *rules = kernel->arch->code;

	if (rules && rules->drops_events_since <= release && release < rules->drops_events_until)
		return arena_printf(target_arena(kernel->target),
		                    "warning: unless it has a backported fix, %s counts a probe's "
		                    "hits in kprobe_profile, but records none in the trace",
		                    target_release(kernel->target));
	if (!is_older && release <= release_version(NEWEST_KNOWN))
		return NULL;
	return arena_printf(target_arena(kernel->target),
	                    "%s is %s than the kernels whose rules are known (" OLDEST_KNOWN
	                    " to " NEWEST_KNOWN "), so it may judge a line differently",
	                    target_release(kernel->target), is_older ? "older" : "newer");
}

/* Every name that has_function is given belongs here. */
void list_feature_functions(string_vec *names)
{
	static const char *const functions[] = {
		"alloc_s390_insn_page",
		"bpf_get_attach_cookie_trace",
		"can_probe",
		"cleanup_symbol_name",
		"event_hist_trigger",
		"execmem_cache_alloc",
		"execmem_cache_clean",
		"is_exception_insn",
		"kprobe_ftrace_handler",
		"stacktrace_trigger",
		"trace_call_bpf",
		"trace_event_raw_event_synth",
		"within_module_mem_type",
		"within_notrace_func",
	};

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		vec_push(names, functions[i]);
}

/* Without DWARF, a function that has no symbol may still be there, inlined into its callers. */
static enum answer has_function(const struct kernel *kernel, const char *name)
{
	struct target *target = kernel->target;
	struct image *vmlinux = kernel->state->vmlinux;

	if (!vmlinux)
		return UNKNOWN;
	if (image_has(vmlinux, FACT_INLINED_COPIES))
		return target_functions(target, vmlinux, MATCH_EXACT, name).count ? YES : NO;

	const char *clones = arena_printf(target_arena(target), "%s.", name);
	if (target_symbols(target, vmlinux, MATCH_EXACT, name).count ||
	    target_symbols(target, vmlinux, MATCH_PREFIX, clones).count)
		return YES;
	return UNKNOWN;
}

/* A kernel that is not cached gets a note of its own, from kernel_unchecked. */
static void note_assumption(const struct kernel *kernel, const char *question, bool answer)
{
	struct image *vmlinux = kernel->state->vmlinux;

	if (!vmlinux)
		return;

	CLEANUP(error_free_p) struct error *cause = image_require(vmlinux, FACT_INLINED_COPIES);
	if (!cause)
		return;

	struct error *note =
		error_new("it is unknown whether %s %s; assuming that it %s",
	                  target_release(kernel->target), question, answer ? "does" : "does not");
	target_note(kernel->target, error_hint(note, "%s", cause->hint));
}

bool kernel_refuses_untraceable(struct kernel *kernel, struct image *image)
{
	struct kernel_state *state = kernel->state;

	/* Without its kernel, a module that has ftrace sites is judged by the default config. */
	if (!state->vmlinux)
		return image_code_ranges(image)->has_ftrace_sites &&
		       state->release >= RELEASE(4, 19);
	if (state->refuses_untraceable == UNKNOWN) {
		bool refuses = has_feature_flag(state->flags, FEATURE_NOTRACE_CHECK) ||
		               has_function(kernel, "within_notrace_func") == YES;

		/* Where .rodata was read, the check's warning would have set the flag. */
		if (!refuses && !has_feature_flag(state->flags, FEATURE_README) &&
		    shows_tracing_code(state->flags))
			note_assumption(kernel, "refuses probes in notrace functions", false);
		state->refuses_untraceable = refuses ? YES : NO;
	}
	/* Such a kernel has ftrace sites, though a module of it may have none. */
	return state->refuses_untraceable == YES &&
	       (image_code_ranges(image)->has_ftrace_sites ||
	        (is_module(image) && has_feature_flag(state->flags, FEATURE_WHOLE_KERNEL)));
}

bool kernel_allows_untraceable(struct kernel *kernel, struct image *image)
{
	return shows_tracing_code(kernel->state->flags) &&
	       !kernel_refuses_untraceable(kernel, image);
}

/* within_module_mem_type is always inlined, but the struct that it came with is in the BTF. */
static enum answer has_module_memory(const struct kernel *kernel)
{
	struct image *vmlinux = kernel->state->vmlinux;

	if (kernel->state->release >= RELEASE(6, 4))
		return YES;
	if (vmlinux && image_relies_on_btf(vmlinux))
		return btf_find(vmlinux, BTF_STRUCT, "module_memory").count ? YES : NO;
	return has_function(kernel, "within_module_mem_type");
}

/* The cache's work function is never inlined, so a whole kernel's symbols would have it. */
static enum answer has_execmem_cache(const struct kernel *kernel)
{
	enum answer answer = has_function(kernel, "execmem_cache_alloc");

	if (answer != UNKNOWN || !has_feature_flag(kernel->state->flags, FEATURE_WHOLE_KERNEL))
		return answer;
	return has_function(kernel, "execmem_cache_clean") == YES ? YES : NO;
}

/* module_memory_alloc. Later kernels fill the rest of the page with int3. */
bool kernel_isolates_module_text(struct kernel *kernel, struct image *module)
{
	struct kernel_state *state = kernel->state;

	/* Unwind tables show that a module came from a kernel's build. */
	if (!has_feature_flag(state->flags, FEATURE_WHOLE_KERNEL) &&
	    section_start(module, ".orc_unwind") == NOWHERE)
		return false;
	if (state->isolates_module_text == UNKNOWN) {
		enum answer has_own_pages = has_module_memory(kernel);
		enum answer fills_pages = has_execmem_cache(kernel);
		bool isolates = has_own_pages == YES && fills_pages != YES;

		if (has_own_pages == UNKNOWN || fills_pages == UNKNOWN)
			note_assumption(kernel,
			                "leaves a hole after a module's text, where a probe "
			                "can crash it",
			                isolates);
		state->isolates_module_text = isolates ? YES : NO;
	}
	return state->isolates_module_text == YES;
}

bool kernel_probes_through_ftrace(struct kernel *kernel)
{
	struct kernel_state *state = kernel->state;

	if (state->probes_through_ftrace == UNKNOWN)
		state->probes_through_ftrace =
			has_function(kernel, "kprobe_ftrace_handler") == YES ? YES : NO;
	return state->probes_through_ftrace == YES;
}

unsigned kernel_slot_limit(const struct kernel *kernel)
{
	const struct code_rules *rules = kernel->arch->code;

	if (!rules || !rules->slot_allocator)
		return 0;
	return has_function(kernel, rules->slot_allocator) == YES ? rules->slot_count : 0;
}

bool kernel_refuses_traps(struct kernel *kernel)
{
	struct kernel_state *state = kernel->state;

	if (state->refuses_traps == UNKNOWN) {
		enum answer has_check = has_function(kernel, "is_exception_insn");
		/* Debug info that lacks the check's caller is not that of the kprobes code. */
		bool is_certain = has_check == YES ||
		                  (has_check == NO && has_function(kernel, "can_probe") == YES);
		bool refuses = is_certain ? has_check == YES : state->release >= RELEASE(6, 9);

		if (has_check == UNKNOWN)
			note_assumption(kernel, "refuses probes on trap instructions", refuses);
		state->refuses_traps = refuses ? YES : NO;
	}
	return state->refuses_traps == YES;
}

/* Each function is called through a pointer, so it has a symbol wherever it was built. */
bool kernel_has_trigger(const struct kernel *kernel, enum trigger_kind kind)
{
	static const struct {
		const char *function;
		unsigned long since;
	} triggers[] = {
		[TRIGGER_STACK] = { "stacktrace_trigger", RELEASE(3, 14) },
		[TRIGGER_HISTOGRAM] = { "event_hist_trigger", RELEASE(4, 7) },
		[TRIGGER_SYNTHETIC] = { "trace_event_raw_event_synth", RELEASE(5, 10) },
	};
	const struct kernel_state *state = kernel->state;

	return state->release >= triggers[kind].since &&
	       (!shows_tracing_code(state->flags) ||
	        has_function(kernel, triggers[kind].function) == YES);
}

/* It is called from other files, so it has a symbol wherever it was built. */
bool kernel_has_bpf_probes(const struct kernel *kernel)
{
	return kernel->state->release >= RELEASE(4, 17) &&
	       (!has_feature_flag(kernel->state->flags, FEATURE_WHOLE_KERNEL) ||
	        has_function(kernel, "trace_call_bpf") == YES);
}

bool kernel_has_bpf_cookies(const struct kernel *kernel)
{
	return kernel->state->release >= RELEASE(5, 15) ||
	       has_function(kernel, "bpf_get_attach_cookie_trace") == YES;
}

bool kernel_may_hide_llvm_suffix(struct kernel *kernel)
{
	const struct kernel_state *state = kernel->state;
	enum answer hides = has_function(kernel, "cleanup_symbol_name");

	if (hides != UNKNOWN)
		return hides == YES;
	return state->vmlinux && state->release >= RELEASE(5, 13) &&
	       state->release < RELEASE(6, 12);
}

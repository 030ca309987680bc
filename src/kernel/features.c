#include "kernel/features.h"

#include "base/banner.h"
#include "base/memory.h"
#include "base/str.h"
#include "target/code.h"

enum answer {
	NOT_ASKED,
	NO,
	YES
};

struct kernel_state {
	struct image *vmlinux; /* NULL if it is not cached */
	struct feature_flags flags;
	unsigned long release;
	/* These take a look-up in the DWARF, which most queries never need. */
	enum answer refuses_untraceable;
	enum answer refuses_traps;
	enum answer isolates_module_text;
};

/* From the README if it describes kprobe events, else from the first release that had it. */
static bool documents(const struct kernel_state *state, enum feature_flag flag, unsigned long since)
{
	if (has_feature_flag(state->flags, FEATURE_KPROBE_EVENTS))
		return has_feature_flag(state->flags, flag);
	return state->release >= since;
}

static bool shows_its_code(const struct kernel_state *state)
{
	return has_feature_flag(state->flags, FEATURE_WHOLE_KERNEL) ||
	       has_feature_flag(state->flags, FEATURE_KPROBE_EVENT_CODE);
}

/* The same for what only a symbol shows. */
static bool contains(const struct kernel_state *state, enum feature_flag flag, unsigned long since)
{
	return has_feature_flag(state->flags, flag) ||
	       (!shows_its_code(state) && state->release >= since);
}

/* No, only on evidence. The README of old kernels is silent on kprobe events that they have. */
static bool has_kprobe_events(struct feature_flags flags)
{
	if (has_feature_flag(flags, FEATURE_KPROBE_EVENTS) ||
	    has_feature_flag(flags, FEATURE_KPROBE_EVENT_CODE))
		return true;
	return !has_feature_flag(flags, FEATURE_README) &&
	       !has_feature_flag(flags, FEATURE_WHOLE_KERNEL);
}

static struct kernel_features features_of(const struct kernel_state *state)
{
	return (struct kernel_features){
		.kprobe_events = has_kprobe_events(state->flags),
		.shared_events = documents(state, FEATURE_APPEND, RELEASE(5, 4)),
		.immediates = documents(state, FEATURE_IMMEDIATES, RELEASE(5, 4)),
		.user_memory = documents(state, FEATURE_USER_MEMORY, RELEASE(5, 3)),
		.positional_args = documents(state, FEATURE_POSITIONAL_ARGS, RELEASE(4, 20)),
		.arrays = documents(state, FEATURE_ARRAYS, RELEASE(4, 20)),
		.symbol_type = documents(state, FEATURE_SYMBOL_TYPE, RELEASE(4, 20)),
		.symstr_type = documents(state, FEATURE_SYMSTR_TYPE, RELEASE(6, 2)),
		.char_type = documents(state, FEATURE_CHAR_TYPE, RELEASE(6, 3)),
		.path_types = documents(state, FEATURE_PATH_TYPES, RELEASE(6, 10)),
		.hex_types = documents(state, FEATURE_HEX_TYPES, RELEASE(4, 9)),
		.comm = documents(state, FEATURE_COMM, RELEASE(4, 8)),
		.return_offset = documents(state, FEATURE_RETURN_OFFSET, RELEASE(4, 12)),
		.return_suffix = documents(state, FEATURE_RETURN_SUFFIX, RELEASE(5, 10)),
		.entry_args_on_return =
			documents(state, FEATURE_ENTRY_ARGS_ON_RETURN, RELEASE(6, 9)),
		.checks_unique_symbol = contains(state, FEATURE_UNIQUE_SYMBOL_CHECK, RELEASE(6, 6)),
		.skips_landing_pad = contains(state, FEATURE_ADDRESS_ADJUSTMENT, RELEASE(5, 18)),
		.data_in_kallsyms = contains(state, FEATURE_DATA_IN_KALLSYMS, 0),
		.bootconfig = contains(state, FEATURE_BOOT_TRACING, RELEASE(5, 6)),
		.btf_arguments = documents(state, FEATURE_BTF_ARGUMENTS, RELEASE(6, 5)),
		.checks_unique_in_module = state->release >= RELEASE(6, 11),
		.counts_arguments = state->release >= RELEASE(6, 6),
		.loose_event_names = documents(state, FEATURE_OPTIONAL_EVENT, RELEASE(6, 0)),
		.max_active = state->release >= RELEASE(4, 12),
		.kaslr = has_feature_flag(state->flags, FEATURE_KASLR),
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
		.features = features_of(state),
		.state = state,
	};
	return kernel;
}

static bool has_function(const struct kernel *kernel, const char *name)
{
	struct image *vmlinux = kernel->state->vmlinux;

	return vmlinux && target_functions(kernel->target, vmlinux, MATCH_EXACT, name).count;
}

bool kernel_refuses_untraceable(struct kernel *kernel, struct image *image)
{
	struct kernel_state *state = kernel->state;

	/* Without its kernel, a module that has ftrace sites is judged by the default config. */
	if (!state->vmlinux)
		return image_code_ranges(image)->has_ftrace_sites &&
		       state->release >= RELEASE(4, 19);
	if (state->refuses_untraceable == NOT_ASKED) {
		bool refuses = has_feature_flag(state->flags, FEATURE_NOTRACE_CHECK) ||
		               has_function(kernel, "within_notrace_func");

		state->refuses_untraceable = refuses ? YES : NO;
	}
	/* Such a kernel has ftrace sites, though a module of it may have none. */
	return state->refuses_untraceable == YES &&
	       (image_code_ranges(image)->has_ftrace_sites ||
	        (is_module(image) && has_feature_flag(state->flags, FEATURE_WHOLE_KERNEL)));
}

bool kernel_allows_untraceable(struct kernel *kernel, struct image *image)
{
	return shows_its_code(kernel->state) && !kernel_refuses_untraceable(kernel, image);
}

static bool has_section(struct image *image, const char *name)
{
	vec_for_each(section, image_sections(image))
		if (streq(section->name, name))
			return true;
	return false;
}

/* module_memory_alloc. Later kernels fill the rest of the page with int3. */
bool kernel_isolates_module_text(struct kernel *kernel, struct image *module)
{
	struct kernel_state *state = kernel->state;

	/* Unwind tables show that a module came from a kernel's build. */
	if (!has_feature_flag(state->flags, FEATURE_WHOLE_KERNEL) &&
	    !has_section(module, ".orc_unwind"))
		return false;
	if (state->isolates_module_text == NOT_ASKED) {
		bool isolates = (state->release >= RELEASE(6, 4) ||
		                 has_function(kernel, "within_module_mem_type")) &&
		                !has_function(kernel, "execmem_cache_alloc");

		state->isolates_module_text = isolates ? YES : NO;
	}
	return state->isolates_module_text == YES;
}

bool kernel_refuses_traps(struct kernel *kernel)
{
	struct kernel_state *state = kernel->state;

	if (state->refuses_traps == NOT_ASKED) {
		bool refuses =
			has_function(kernel, "is_exception_insn") ||
			(state->release >= RELEASE(6, 9) && !has_function(kernel, "can_probe"));

		state->refuses_traps = refuses ? YES : NO;
	}
	return state->refuses_traps == YES;
}

/* What one kernel can do, from its image where that tells, else from its release. */
#pragma once

#include "target/target.h"

struct kernel_features {
	bool kprobe_events;
	bool shared_events;           /* several sites in one event */
	bool immediates;              /* \123 and \"text" */
	bool user_memory;             /* +u8(...) and ustring */
	bool positional_args;         /* $arg1 */
	bool arrays;                  /* u8[4] */
	bool symbol_type;             /* symbol */
	bool symstr_type;             /* symstr */
	bool char_type;               /* char */
	bool path_types;              /* %pd and %pD */
	bool hex_types;               /* x8 .. x64 */
	bool comm;                    /* $comm */
	bool return_offset;           /* r:EVENT SYM+OFF */
	bool return_suffix;           /* p:EVENT SYM%return */
	bool entry_args_on_return;    /* $arg1 in a return probe */
	bool checks_unique_symbol;    /* refuses an ambiguous SYM, where others take the first */
	bool checks_unique_in_module; /* the same for MOD:SYM */
	bool prefers_vmlinux_symbol; /* a module's namesake does not make vmlinux's SYM ambiguous */
	bool steps_with_int3;        /* x86 emulates branches, and no longer uses the trap flag */
	bool exact_exclusives;       /* arm64 does not take ldar, stlr and cas for exclusives */
	bool keeps_cfi_jump;    /* FineIBT starts an instruction where a kCFI check has its je */
	bool skips_landing_pad; /* moves a probe on a function's endbr64 past it */
	bool entry_ends_at_ftrace_site; /* ppc64le; others take a function's first 16 bytes */
	bool refuses_fixup_site;
	bool data_in_kallsyms; /* CONFIG_KALLSYMS_ALL */
	bool bootconfig;
	bool btf_arguments;     /* parameters and members by name, and $arg* */
	bool counts_arguments;  /* refuses more than 128, where others ignore the rest */
	bool loose_event_names; /* GROUP/ alone, GROUP.EVENT, and a group with - */
	bool max_active;        /* r10:EVENT */
	bool kaslr;
	bool current;           /* $current */
	bool this_cpu;          /* this_cpu_read(...) and this_cpu_ptr(...) */
	bool typecasts;         /* (STRUCT)X->a and (STRUCT,MEMBER)X->a */
	bool long_fetches;      /* of 255 characters, where others take 63 */
	bool limits_nesting;    /* at most 8 loads, casts and this_cpu_* within each other */
	bool limits_record;     /* at most 3072 bytes of fields */
	bool long_event_names;  /* of 64 characters, where others take 63 */
	bool checks_constants;  /* refuses \" alone, and \1:string[2] */
	bool indented_removals; /* blanks may come before -: */
	/* A removal compares these in full, where others take the probe's first 63 characters. */
	bool matches_whole_place;
	bool matches_whole_arguments;
};

/* A kernel as the rules in this folder see it. It lives as long as its target. */
struct kernel {
	struct target *target;
	const struct arch *arch;
	struct kernel_features features;
	struct kernel_state *state; /* private to features.c */
	struct map *memos;          /* private to memo.c */
};

/* Each call makes a new one, which has no answers remembered: keep it for the whole query. */
struct kernel *kernel_of(struct target *target);

/* Appends to a heap vector the functions whose presence in a kernel answers the questions below. */
void list_feature_functions(string_vec *names);

/* A note for a release whose rules are not known, or whose probes record nothing; else NULL. */
const char *kernel_release_note(const struct kernel *kernel);

/* within_notrace_func: whether a function of this image that has no ftrace site is refused. */
bool kernel_refuses_untraceable(struct kernel *kernel, struct image *image);
/* Whether the kernel is known to accept such a function. Both are false if nothing tells. */
bool kernel_allows_untraceable(struct kernel *kernel, struct image *image);
/* Whether this module's text gets pages of its own, with zeros after it and then a hole. */
bool kernel_isolates_module_text(struct kernel *kernel, struct image *module);
/* CONFIG_KPROBES_ON_FTRACE, if the kernel shows it. */
bool kernel_probes_through_ftrace(struct kernel *kernel);
/* How many probes in vmlinux it can hold, besides those on ftrace sites; 0 for any number. */
unsigned kernel_slot_limit(const struct kernel *kernel);
/* is_exception_insn: whether int n and ud2 are refused. */
bool kernel_refuses_traps(struct kernel *kernel);

enum trigger_kind {
	TRIGGER_STACK,
	TRIGGER_HISTOGRAM,
	TRIGGER_SYNTHETIC, /* a histogram that makes a synthetic event, with dynamic strings */
};

bool kernel_has_trigger(const struct kernel *kernel, enum trigger_kind kind);

/* Whether a BPF program can be attached to a kprobe, and whether it can tell its probes apart. */
bool kernel_has_bpf_probes(const struct kernel *kernel);
bool kernel_has_bpf_cookies(const struct kernel *kernel);

/*
 * create_local_trace_kprobe took MOD:SYM for an unknown symbol from when it first checked that
 * names are unique, until Linux 6.11. Some stable releases have a fix, which their images do not
 * show.
 */
static inline bool kernel_pmu_may_refuse_prefix(const struct kernel *kernel)
{
	return kernel->features.checks_unique_symbol && !kernel->features.checks_unique_in_module;
}

/* cleanup_symbol_name: whether kallsyms may take vmlinux's foo.llvm.N for foo. */
bool kernel_may_hide_llvm_suffix(struct kernel *kernel);

#include "kernel/refusal.h"

/* Scripts match on the codes, so they never change. docs/refusals.md explains each. */
static const struct {
	const char *code;
	const char *message;
} refusals[REFUSAL_COUNT] = {
	[ACCEPTED] = { "accepted", "accepted" },

	[REFUSED_NO_KPROBE_EVENTS] = { "no-kprobe-events",
	                               "this kernel was built without kprobe events" },
	[REFUSED_NOT_TEXT] = { "not-text", "not in the kernel's or a module's code" },
	[REFUSED_INIT_CODE] = { "init-code",
	                        "in .init.text, freed after boot or once its module has loaded" },
	[REFUSED_EXIT_CODE] = { "exit-code", "in .exit.text, which only runs on unloading" },
	[REFUSED_UNTRACEABLE] = { "untraceable",
	                          "in a function that ftrace cannot trace (notrace)" },
	[REFUSED_BLACKLISTED] = { "blacklisted", "on the kprobe blacklist" },
	[REFUSED_JUMP_LABEL] = { "jump-label", "on a jump label, which the kernel rewrites" },
	[REFUSED_STATIC_CALL] = { "static-call", "on a static call, which the kernel rewrites" },
	[REFUSED_BUG_SITE] = { "bug-site", "on the trap of a BUG() or WARN()" },
	[REFUSED_EXCEPTION_TABLE] = { "exception-table",
	                              "on an instruction that may fault and has a fixup" },
	[REFUSED_CFI] = { "cfi", "in a control-flow integrity check or a function's preamble" },
	[REFUSED_FTRACE_SITE] = { "ftrace-site", "on the call that ftrace rewrites" },
	[REFUSED_MID_INSTRUCTION] = { "mid-instruction", "not at the start of an instruction" },
	[REFUSED_UNSTEPPABLE] = { "unsteppable",
	                          "on an instruction that kprobes can neither step nor emulate" },
	[REFUSED_ATOMIC_SEQUENCE] = { "atomic-sequence", "after a load that the kernel takes for "
	                                                 "the start of an atomic sequence" },
	[REFUSED_PATCHED_AT_BOOT] = { "patched-at-boot",
	                              "in code that is patched at boot, and refused on some CPUs" },
	[REFUSED_RETURN_NOT_ENTRY] = { "return-not-entry",
	                               "a return probe must be on a function's entry" },
	[REFUSED_RETURN_BLACKLISTED] = { "return-blacklisted", "this function switches stacks, so "
	                                                       "it cannot have a return probe" },
	[REFUSED_CRASHES_KERNEL] = { "crashes-kernel", "in the last function of its module, where "
	                                               "defining a probe can crash this kernel" },

	[REFUSED_SYNTAX] = { "syntax", "not a valid definition" },
	[REFUSED_BAD_EVENT_NAME] = { "bad-event-name", "not a valid event or group name" },
	[REFUSED_BAD_FIELD_NAME] = { "bad-field-name", "not a valid field name, a reserved one, or "
	                                               "one that is used twice" },
	[REFUSED_UNKNOWN_SYMBOL] = { "unknown-symbol", "the kernel has no such symbol" },
	[REFUSED_AMBIGUOUS_SYMBOL] = { "ambiguous-symbol", "several symbols have this name" },
	[REFUSED_UNKNOWN_MODULE] = { "unknown-module", "this kernel has no such module" },
	[REFUSED_NO_ANCHOR] = { "no-anchor",
	                        "no symbol with a unique name comes before it in its section" },
	[REFUSED_BAD_REGISTER] = { "bad-register", "this architecture has no such register" },
	[REFUSED_BAD_ARGUMENT] = { "bad-argument", "this argument cannot be fetched here" },
	[REFUSED_BAD_TYPE] = { "bad-type", "not a valid type for this argument" },
	[REFUSED_MISSING_FEATURE] = { "missing-feature", "needs a feature that this kernel lacks" },
	[REFUSED_TOO_LONG] = { "too-long", "longer than the kernel allows" },
	[REFUSED_DUPLICATE] = { "duplicate", "its event already has this probe" },
	[REFUSED_EVENT_CLASH] = { "event-clash", "its event already exists, with other fields or "
	                                         "of another kind" },
	[REFUSED_UNKNOWN_EVENT] = { "unknown-event", "no earlier line defines what it removes" },
	[REFUSED_FILTER] = { "filter", "the spec's filter or action cannot be applied here" },
};

const char *refusal_code(enum refusal refusal)
{
	return refusals[refusal].code;
}

const char *refusal_message(enum refusal refusal)
{
	return refusals[refusal].message;
}

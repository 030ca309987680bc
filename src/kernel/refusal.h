/* Why a kernel refuses a definition. */
#pragma once

enum refusal {
	ACCEPTED,

	/* The place. */
	REFUSED_NO_KPROBE_EVENTS,
	REFUSED_NOT_TEXT,
	REFUSED_INIT_CODE,
	REFUSED_EXIT_CODE,
	REFUSED_UNTRACEABLE,
	REFUSED_BLACKLISTED,
	REFUSED_JUMP_LABEL,
	REFUSED_STATIC_CALL,
	REFUSED_BUG_SITE,
	REFUSED_EXCEPTION_TABLE,
	REFUSED_CFI,
	REFUSED_FTRACE_SITE,
	REFUSED_MID_INSTRUCTION,
	REFUSED_UNSTEPPABLE,
	REFUSED_ATOMIC_SEQUENCE,
	REFUSED_PATCHED_AT_BOOT,
	REFUSED_RETURN_NOT_ENTRY,
	REFUSED_RETURN_BLACKLISTED,
	REFUSED_CRASHES_KERNEL,

	/* The definition. */
	REFUSED_SYNTAX,
	REFUSED_BAD_EVENT_NAME,
	REFUSED_BAD_FIELD_NAME,
	REFUSED_UNKNOWN_SYMBOL,
	REFUSED_AMBIGUOUS_SYMBOL,
	REFUSED_UNKNOWN_MODULE,
	REFUSED_NO_ANCHOR,
	REFUSED_BAD_REGISTER,
	REFUSED_BAD_ARGUMENT,
	REFUSED_BAD_TYPE,
	REFUSED_MISSING_FEATURE,
	REFUSED_TOO_LONG,
	REFUSED_DUPLICATE,
	REFUSED_EVENT_CLASH,
	REFUSED_UNKNOWN_EVENT,
	REFUSED_FILTER,

	REFUSAL_COUNT
};

/* The stable code that JSON and the manual give: "init-code". */
const char *refusal_code(enum refusal refusal);
/* For a user: "in .init.text, freed after boot". */
const char *refusal_message(enum refusal refusal);

/* For `return refuse(why, REFUSED_SYNTAX, "...")`, where a rule has a more exact message. */
static inline enum refusal refuse(const char **why, enum refusal refusal, const char *message)
{
	*why = message;
	return refusal;
}

/* Returns from the calling function unless `call` gives ACCEPTED. */
#define UNLESS_REFUSED(call)                    \
	do {                                    \
		enum refusal refused_ = (call); \
		if (refused_ != ACCEPTED)       \
			return refused_;        \
	} while (0)

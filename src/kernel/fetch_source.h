/* The part of an argument before its type: where the value comes from. For fetch.c. */
#pragma once

#include "kernel/fetch.h"
#include "kernel/named_arguments.h"

/* The kernel's enum fetch_op, with one name for those that it treats alike. */
enum fetch_op {
	FETCH_OP_REG,    /* a register, a stack slot, $retval or $argN */
	FETCH_OP_STACKP, /* $stack, $current or this_cpu_ptr(...) */
	FETCH_OP_EDATA,  /* $argN in a return probe */
	FETCH_OP_IMM,
	FETCH_OP_DATA, /* $comm or \"text" */
	FETCH_OP_DEREF,
	FETCH_OP_UDEREF,
};

struct fetch_parser {
	struct fetch_context context;
	struct parsed_fetch *parsed;
	const char **why;
	unsigned steps; /* after the first */
	unsigned depth; /* the loads, casts and this_cpu_* around the text that is being parsed */
	enum fetch_op last;
	struct btf_value value; /* its type, where BTF gives one */
};

/* parse_probe_arg. It modifies `text`. */
enum refusal parse_fetch_source(struct fetch_parser *parser, char *text);

/* Refuses unless the kernel has the feature, which `words` names. */
#define NEED_FEATURE(parser, feature, words)                                    \
	UNLESS_REFUSED((parser)->context.kernel->features.feature               \
	                       ? ACCEPTED                                       \
	                       : refuse((parser)->why, REFUSED_MISSING_FEATURE, \
	                                "this kernel lacks " words))

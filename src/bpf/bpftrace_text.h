/* Expressions and filters in bpftrace's language, as both 0.17 and 0.23 take it. */
#pragma once

#include "bpf/sites.h"

/* ntop takes an array only as a member. */
#define IPV6_TYPE "struct ipv6_bytes"

enum {
	BPFTRACE_STRING_SIZE = 64 /* 0.17's default, with the NUL */
};

struct bpftrace_writer {
	struct arena *arena; /* has all that is returned */
	const struct arch *arch;
	/* For a return probe whose entry saves values: its maps' number, and their key. */
	unsigned pair;
	const char *key;
	const char *register_prefix; /* of the variables that hold the registers; or NULL */
	bool has_variables;          /* each argument is in its variable already */
};

/* A uint64, unless it is a signed load or cast. */
const char *bpftrace_expr(const struct bpftrace_writer *writer, const struct expr *expr);
/* The map that holds an EXPR_AT_ENTRY's operand, or an argument that %latency saves. */
const char *bpftrace_entry_map(const struct bpftrace_writer *writer, const struct expr *operand);
const char *bpftrace_argument_map(const struct bpftrace_writer *writer,
                                  const struct argument *argument);

/* The statements that give `target` an argument's number or string, or the address of its array. */
const char *bpftrace_assignment(const struct bpftrace_writer *writer, const char *target,
                                const struct argument *argument);
/* Those that give it the IPv6 address that an argument's variable points at. */
const char *bpftrace_ipv6_assignment(const struct bpftrace_writer *writer, const char *target,
                                     const struct argument *argument);
/* One element of an array, from its variable. */
const char *bpftrace_element(const struct bpftrace_writer *writer, const struct argument *argument,
                             unsigned index);
const char *bpftrace_field(const struct bpftrace_writer *writer, struct field_ref field);
const char *bpftrace_filter(const struct bpftrace_writer *writer, const struct filter *filter);
/* With its quotes. */
const char *bpftrace_string(const char *text, struct arena *arena);

/* The `describe` of both BPF back ends. */
struct argument_text describe_bpf_argument(const struct argument *argument, struct arena *arena);

/*
 * SPDX-License-Identifier: MIT
 *
 * The tables in a header from `dbgidx probe --format c`, and what the host passes of them to BPF.
 * Include that header, which includes this one and the runtime for the side that is being compiled.
 */
#ifndef DBGIDX_TABLES_H
#define DBGIDX_TABLES_H

/* vmlinux.h has these types too, and cannot be mixed with the kernel's other headers. */
#ifndef __VMLINUX_H__
#include <linux/types.h>
#endif

/* A generated header checks this. It changes when the meaning of the tables does. */
#define DBGIDX_TABLES_VERSION 1

enum {
	DBGIDX_MAX_VALUES = 128, /* of one hit */
	DBGIDX_MAX_TEXTS = 4,    /* strings that a hit has copies of */
	DBGIDX_TEXT_SIZE = 256,
};

/* A hit's first two values. The site's first step gives the next, and so on. */
enum {
	DBGIDX_ZERO,
	DBGIDX_REGISTERS, /* the address of struct pt_regs */
	DBGIDX_FIRST_STEP
};

/* With a = values[step.a], and b = values[step.b] + step.number. */
enum dbgidx_op {
	DBGIDX_ADD,
	DBGIDX_SUBTRACT,
	DBGIDX_MULTIPLY,
	DBGIDX_DIVIDE,
	DBGIDX_MODULO,
	DBGIDX_AND,
	DBGIDX_OR,
	DBGIDX_XOR,
	DBGIDX_SHIFT_LEFT,
	DBGIDX_SHIFT_RIGHT,
	DBGIDX_EQUAL,
	DBGIDX_LESS, /* signed */
	DBGIDX_LOAD, /* from a + b */
	DBGIDX_CURRENT,
	DBGIDX_CPU,
	DBGIDX_PID,
	DBGIDX_TIME,
	/* These give the address of the hit's text number b. */
	DBGIDX_COPY_STRING, /* after they copy the string at a there */
	DBGIDX_COPY_COMM,
	DBGIDX_TEXT,
};

enum {
	DBGIDX_SIGNED = 1, /* the sign is extended */
	DBGIDX_USER = 2,   /* the address is known to be in user memory */
};

struct dbgidx_step {
	__u8 op;
	__u8 a, b;
	__u8 size; /* the result is cut to this many bytes */
	__u8 flags;
	__u16 symbol; /* unless 0, the host adds the address of symbols[symbol - 1] to `number` */
	__u64 number;
};

enum dbgidx_kind {
	DBGIDX_NUMBER,
	DBGIDX_STRING,
	DBGIDX_ARRAY
};

/* Where a hit has one field. For a string or an array, the value is the address. */
struct dbgidx_field_value {
	__u8 index; /* in the hit's values */
	__u8 kind;
	__u8 flags;
	__u8 size;  /* of the number, or of an element */
	__u8 count; /* of an array's elements */
};

struct dbgidx_field_key {
	__u32 site;
	__u32 field;
};

/* What the BPF side does when a site fires. */
struct dbgidx_code {
	__u32 event;
	__u32 first_step;
	__u8 step_count;
	/*
	 * A return probe's first steps run in a second probe, on the function's entry. The two are
	 * paired by the stack pointer, which is `pushed` bytes lower at the entry.
	 */
	__u8 entry_steps;
	__u8 pushed;
	__u8 filter;         /* the value that says whether the hit is wanted; 0 if all are */
	__u16 stack_pointer; /* its offset in struct pt_regs */
};

/* A probe's cookie is its site's index, with this bit for the probe on the entry. */
#define DBGIDX_ENTRY_COOKIE (1ULL << 32)

#ifndef __bpf__

struct dbgidx_enumerator {
	const char *name; /* NULL ends the list */
	__u64 value;
};

struct dbgidx_field {
	__u32 id; /* DBGIDX_FIELD_name */
	const char *name;
	const char *type;    /* as kprobe_events spells it: "u32", "x64", "string" */
	const char *display; /* as in `probe --json`: "be", "ipv4", "errno", "enum"; or NULL */
	const struct dbgidx_enumerator *enumerators; /* this kernel's, or NULL */
	struct dbgidx_field_value value;
};

struct dbgidx_site {
	const char *event;
	/* perf_event_open's kprobe_func, probe_offset and retprobe bit. */
	const char *symbol;
	__u32 offset;
	__u8 is_return;
	const char *function;
	const char *file; /* or NULL */
	__u32 line;
	__u32 first_field, field_count;
	__u32 first_need, need_count;
	struct dbgidx_code code;
};

struct dbgidx_module {
	const char *name;
	const char *build_id;
};

/* The probes for one build of a kernel, and one build of each module that they depend on. */
struct dbgidx_kernel {
	const char *release;  /* NULL ends the list */
	const char *machine;  /* as `uname -m` prints it */
	const char *build_id; /* NULL if only modules were cached; then `release` must match */
	const char *error;    /* a spec without `?` that has no site here; or NULL */
	const struct dbgidx_site *sites;
	const struct dbgidx_field *fields;
	const struct dbgidx_step *steps;
	const struct dbgidx_module *modules;
	const __u32 *needs; /* for each site, the indexes of the modules that must be loaded */
	const char *const *symbols;
	__u32 site_count, field_count, step_count, module_count, symbol_count;
};

#endif
#endif

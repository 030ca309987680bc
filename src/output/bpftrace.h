/* What the files that write --format bpftrace share. */
#pragma once

#include "bpf/bpftrace_text.h"

#define GATE "@right_build"
/* Its own writes would make a probe in their path fire without end. */
#define TRACER "@bpftrace"

struct bpftrace_program {
	const struct plan *plan;
	struct arena *arena;
	string_vec *notes;
	image_vec modules;       /* that the probes depend on */
	struct string_map maps;  /* the name of each table and histogram, by what it is for */
	struct string_map taken; /* those names */
	struct buffer tables;    /* BEGIN's statements that fill the tables of names */
	unsigned table_count;
	string_vec private_maps; /* that END clears, as bpftrace would print them */
	unsigned pairs;          /* return probes that have a probe on the entry */
	size_t probe_count;
	bool has_strings;
	bool has_ipv6;
	bool is_unguarded; /* some build-id is not checked */
	bool has_text_offsets;
};

void append_comment(struct buffer *out, const char *indent, const char *text);

/* bpftrace_probe.c: a site's probe, and before it the one on the entry if it needs that. */
void append_site(struct buffer *out, struct bpftrace_program *program,
                 const struct planned_site *site);

/* bpftrace_guard.c: the statements of BEGIN that set GATE on the right builds, and else exit. */
void append_build_check(struct buffer *out, struct bpftrace_program *program);

/* bpftrace_output.c: a site's printf and histograms, once its arguments are in their variables. */
void append_site_output(struct buffer *out, struct bpftrace_program *program,
                        const struct bpftrace_writer *writer, const struct planned_site *site,
                        const char *indent);

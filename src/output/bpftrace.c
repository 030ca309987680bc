/* --format bpftrace: a program's outline, and the BEGIN and END that its probes need. */
#include "output/bpftrace.h"

#include "base/str.h"
#include "base/string_list.h"
#include "output/formats.h"
#include "output/quoting.h"

enum {
	MAX_PROBES = 512 /* bpftrace's default */
};

void append_comment(struct buffer *out, const char *indent, const char *text)
{
	buffer_printf(out, "%s// ", indent);
	append_ascii(out, text);
	buffer_put_u8(out, '\n');
}

static void append_specs(struct buffer *out, struct bpftrace_program *program)
{
	vec_for_each(planned, &program->plan->specs) {
		if (planned->is_repeat)
			continue;
		buffer_put_u8(out, '\n');
		append_comment(out, "", planned->spec->text);
		if (planned->error)
			append_comment(out, "", planned->error);
		vec_for_each(site, &planned->sites)
			if (site->is_printed)
				append_site(out, program, site);
	}
}

static void add_note(struct bpftrace_program *program, const char *note)
{
	vec_push_in(program->arena, program->notes, note);
}

static void note_limits(struct bpftrace_program *program)
{
	CLEANUP(buffer_free) struct buffer list = { 0 };
	string_vec modules = { 0 };
	size_t probes = program->probe_count + 2; /* BEGIN and END count */

	vec_for_each(module, &program->modules)
		vec_push_in(program->arena, &modules, (*module)->identity.name);
	append_string_list(&list, &modules, 8);
	if (modules.count)
		add_note(program,
		         arena_printf(program->arena, "bpftrace needs %s loaded before it starts",
		                      buffer_string(&list)));
	if (probes > MAX_PROBES)
		add_note(program,
		         arena_printf(
				 program->arena,
				 "bpftrace stops at %d probes: run it with BPFTRACE_MAX_PROBES=%zu "
				 "BPFTRACE_MAX_BPF_PROGS=%zu",
				 MAX_PROBES, probes, probes));
	if (program->has_strings)
		add_note(program, "bpftrace 0.17 keeps 64 bytes of a string, with its NUL");
	if (program->has_text_offsets)
		add_note(program,
		         "a shared name is given as an offset from another symbol, which bpftrace "
		         "refuses on a host that has the debug vmlinux");
}

static void append_heading(struct buffer *out, const struct bpftrace_program *program,
                           size_t first_note)
{
	struct target *target = program->plan->kernel->target;
	const struct image *vmlinux = target_kernel(target);

	buffer_append_string(out, "#!/usr/bin/env bpftrace\n");
	append_comment(out, "",
	               arena_printf(program->arena, "Made by dbgidx for %s (%s), build-id %s.",
	                            target_release(target), target_arch(target)->name,
	                            vmlinux ? vmlinux->identity.build_id : "unknown"));
	append_comment(out, "",
	               "Its offsets and registers hold for no other build. BEGIN checks that.");
	for (size_t i = first_note; i < program->notes->count; i++)
		append_comment(
			out, "",
			arena_concat(program->arena, "Note: ", program->notes->items[i], "."));
	if (program->has_ipv6)
		buffer_append_string(out, "\n" IPV6_TYPE " { unsigned char bytes[16]; };\n");
}

static void append_begin(struct buffer *out, struct bpftrace_program *program)
{
	buffer_append_string(out, "\nBEGIN\n{\n\t" TRACER " = pid;\n");
	append_build_check(out, program);
	buffer_printf(out, "%s%s}\n", buffer_string(&program->tables),
	              program->table_count ? "\n" : "");
}

static void append_end(struct buffer *out, const struct bpftrace_program *program)
{
	buffer_append_string(out, "\nEND\n{\n\tclear(" GATE ");\n\tclear(" TRACER ");\n");
	vec_for_each(map, &program->private_maps)
		buffer_printf(out, "\tclear(%s);\n", *map);
	buffer_append_string(out, "}\n");
}

bool format_bpftrace(struct buffer *out, const struct plan *plan, string_vec *notes)
{
	struct bpftrace_program program = { .plan = plan,
		                            .arena = target_arena(plan->kernel->target),
		                            .notes = notes };
	CLEANUP(buffer_free) struct buffer probes = { 0 };
	CLEANUP(buffer_free) struct buffer begin = { 0 };
	CLEANUP(buffer_free) struct buffer end = { 0 };
	size_t first_note = notes->count;

	append_specs(&probes, &program);
	if (program.probe_count) {
		append_begin(&begin, &program);
		append_end(&end, &program);
		note_limits(&program);
		append_heading(out, &program, first_note);
		/* The probes are what people edit, but 0.23 must see a table filled before it is
		 * used. */
		buffer_append_string(out, buffer_string(program.table_count ? &begin : &probes));
		buffer_append_string(out, buffer_string(program.table_count ? &probes : &begin));
		buffer_append_string(out, buffer_string(&end));
	}
	string_map_free(&program.maps);
	string_map_free(&program.taken);
	buffer_free(&program.tables);
	return !program.is_unguarded;
}

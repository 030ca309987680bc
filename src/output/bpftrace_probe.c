/* One site in a bpftrace program: where it attaches, its predicate, and its variables. */
#include <inttypes.h>

#include "base/str.h"
#include "output/bpftrace.h"

enum {
	/*
	 * LLVM computes the address of a register that is read more than 20 times just once, and
	 * the verifier then refuses the "modified ctx ptr". An argument's text has each read up to
	 * 4 times.
	 */
	MAX_REGISTER_READS = 5
};

struct probe {
	struct buffer *out;
	struct bpftrace_program *program;
	const struct planned_site *site;
	struct bpftrace_writer writer;
	string_vec maps; /* in which the entry saves values for the return */
};

struct register_reads {
	VEC(const struct arch_register *) registers; /* each once */
	unsigned count;
	struct arena *arena;
};

static void count_read(const struct expr *expr, void *context)
{
	struct register_reads *reads = context;

	if (expr->kind != EXPR_REGISTER)
		return;
	reads->count++;
	vec_for_each(known, &reads->registers)
		if (*known == expr->reg)
			return;
	vec_push_in(reads->arena, &reads->registers, expr->reg);
}

static void count_filter_reads(const struct filter *filter, struct register_reads *reads)
{
	if (!filter)
		return;
	if (!filter->left)
		expr_walk(bpf_field(filter->field, reads->arena).value, count_read, reads);
	count_filter_reads(filter->left, reads);
	count_filter_reads(filter->right, reads);
}

static const char *unused_prefix(const struct planned_site *site, const char *prefix,
                                 struct arena *arena)
{
	vec_for_each(argument, &site->arguments)
		if (starts_with(argument->name, prefix))
			return unused_prefix(site, arena_concat(arena, prefix, "_"), arena);
	return prefix;
}

/* From here on the probe reads each of these registers from a variable. */
static void copy_registers(struct probe *probe, const struct register_reads *reads)
{
	const char *prefix = unused_prefix(probe->site, "reg_", reads->arena);

	vec_for_each(reg, &reads->registers)
		buffer_printf(probe->out, "\t$%s%s = %s;\n", prefix, (*reg)->name,
		              bpftrace_expr(&probe->writer,
		                            &(struct expr){ EXPR_REGISTER, .reg = *reg }));
	probe->writer.register_prefix = prefix;
}

static void start_probe(struct probe *probe, enum probe_kind kind, const char *condition)
{
	const struct planned_site *site = probe->site;
	struct bpftrace_program *program = probe->program;

	buffer_printf(probe->out, "%s:%s", kind == PROBE_KRETPROBE ? "kretprobe" : "kprobe",
	              anchor_symbol(site->anchor, program->arena));
	if (site->anchor.offset)
		buffer_printf(probe->out, "+%" PRId64, site->anchor.offset);
	buffer_printf(probe->out, "\n/" GATE " && pid != " TRACER "%s%s/\n{\n",
	              condition ? " &&\n " : "", condition ?: "");
	program->probe_count++;
	program->has_text_offsets |= !is_module(site->site.at.image) &&
	                             site->anchor.offset != site->offset && !site->is_past_endbr;
}

/* The key is the caller's stack pointer, which no two calls in progress share. */
static const char *call_key(const struct probe *probe, enum probe_kind kind,
                            struct register_reads *reads)
{
	const struct calling_convention *convention = probe->writer.arch->convention;
	struct expr_builder builder = { .kernel = probe->program->plan->kernel,
		                        .arena = reads->arena };
	const struct expr *key =
		expr_plus(&builder, expr_register(&builder, convention->stack_pointer),
	                  kind == PROBE_KPROBE ? convention->return_address_size : 0);

	expr_walk(key, count_read, reads);
	return bpftrace_expr(&probe->writer, key);
}

/* Gives MAP[KEY] at the entry, or NULL if that map has its value already. */
static const char *new_entry(struct probe *probe, const char *map)
{
	struct register_reads unused = { .arena = probe->program->arena };

	vec_for_each(known, &probe->maps)
		if (streq(*known, map))
			return NULL;
	vec_push_in(unused.arena, &probe->maps, map);
	vec_push_in(unused.arena, &probe->program->private_maps, map);
	return arena_concat(unused.arena, map, "[", call_key(probe, PROBE_KPROBE, &unused), "]");
}

static void save_entry_value(const struct expr *expr, void *context)
{
	struct probe *probe = context;
	const char *entry =
		expr->kind == EXPR_AT_ENTRY
			? new_entry(probe, bpftrace_entry_map(&probe->writer, expr->left))
			: NULL;

	if (entry)
		buffer_printf(probe->out, "\t%s = %s;\n", entry,
		              bpftrace_expr(&probe->writer, expr->left));
}

static struct register_reads argument_reads(const struct probe *probe)
{
	struct register_reads reads = { .arena = probe->program->arena };

	vec_for_each(argument, &probe->site->arguments)
		if (!argument->unavailable)
			expr_walk(bpf_argument_of(argument, reads.arena).value, count_read, &reads);
	return reads;
}

/* A paired probe reads the stack pointer for each use of a map. */
static void start_paired_probe(struct probe *probe, enum probe_kind kind, const char *condition)
{
	struct register_reads reads = argument_reads(probe);

	call_key(probe, kind, &reads);
	start_probe(probe, kind, condition);
	if (reads.count + probe->site->arguments.count > MAX_REGISTER_READS + 3)
		copy_registers(probe, &reads);
}

static void append_entry_probe(struct probe *probe)
{
	static const struct expr now = { .kind = EXPR_TIME };

	start_paired_probe(probe, PROBE_KPROBE, NULL);
	vec_for_each(argument, &probe->site->arguments) {
		if (argument->unavailable || argument->spec->kind == ARGUMENT_DURATION)
			continue;

		struct bpf_argument source = bpf_argument_of(argument, probe->program->arena);
		expr_walk(source.value, save_entry_value, probe);
		if (!source.is_saved)
			continue;

		const char *entry =
			new_entry(probe, bpftrace_argument_map(&probe->writer, argument));
		buffer_printf(probe->out, "\t%s\n",
		              bpftrace_assignment(&probe->writer, entry, argument));
	}
	save_entry_value(&(struct expr){ EXPR_AT_ENTRY, .left = &now }, probe);
	buffer_append_string(probe->out, "}\n");
	probe->writer.register_prefix = NULL;
}

/* `filter` is the site's, unless the predicate has that. */
static void append_body(struct probe *probe, const struct filter *filter)
{
	struct bpftrace_writer *writer = &probe->writer;
	struct buffer *out = probe->out;

	vec_for_each(argument, &probe->site->arguments) {
		if (argument->unavailable) {
			append_comment(out, "\t",
			               arena_concat(writer->arena, argument->name,
			                            " is unavailable: ", argument->unavailable));
			continue;
		}

		const char *variable = arena_concat(writer->arena, "$", argument->name);
		buffer_printf(out, "\t%s\n", bpftrace_assignment(writer, variable, argument));
		probe->program->has_strings |= read_is_string(&argument->read);
	}
	writer->has_variables = true;
	vec_for_each(map, &probe->maps)
		buffer_printf(out, "\tdelete(%s[%s]);\n", *map, writer->key);
	if (filter)
		buffer_printf(out, "\tif (%s) {\n", bpftrace_filter(writer, filter));
	append_site_output(out, probe->program, writer, probe->site, filter ? "\t\t" : "\t");
	buffer_append_string(out, filter ? "\t}\n}\n" : "}\n");
}

/*
 * The last map has the time, which shows that the entry was seen. The filter is no predicate here,
 * as the saved values must be deleted either way.
 */
static void append_paired_probes(struct probe *probe)
{
	struct register_reads unused = { .arena = probe->program->arena };

	probe->writer.pair = ++probe->program->pairs;
	append_entry_probe(probe);
	start_paired_probe(probe, PROBE_KRETPROBE,
	                   arena_concat(unused.arena, *vec_last(&probe->maps), "[",
	                                call_key(probe, PROBE_KRETPROBE, &unused), "]"));
	probe->writer.key = call_key(probe, PROBE_KRETPROBE, &unused);
	append_body(probe, probe->site->filter);
}

static void append_single_probe(struct probe *probe)
{
	const struct filter *filter = probe->site->filter;
	struct register_reads reads = argument_reads(probe), by_filter = { .arena = reads.arena };

	count_filter_reads(filter, &by_filter);

	bool is_predicate = filter && by_filter.count <= MAX_REGISTER_READS;
	const char *condition = is_predicate ? bpftrace_filter(&probe->writer, filter) : NULL;
	if (is_predicate && filter->op == FILTER_OR)
		condition = arena_concat(reads.arena, "(", condition, ")");
	start_probe(probe, probe->site->kind, condition);
	if (reads.count + by_filter.count > MAX_REGISTER_READS &&
	    reads.count > reads.registers.count)
		copy_registers(probe, &reads);
	append_body(probe, is_predicate ? NULL : filter);
}

void append_site(struct buffer *out, struct bpftrace_program *program,
                 const struct planned_site *site)
{
	struct arena *arena = program->arena;
	struct probe probe = { out, program, site,
		               .writer = { .arena = arena, .arch = program->plan->kernel->arch } };
	const char *role = site->site.callee              ? "called in "
	                   : site_is_inlined(&site->site) ? "inlined into "
	                                                  : NULL;
	image_vec modules = bpf_site_modules(site, arena);

	vec_for_each(module, &modules)
		add_module_once(&program->modules, *module, arena);
	if (role || site->anchor.offset)
		append_comment(
			out, "",
			arena_printf(arena, "%s%s+%u", role ?: "", site->symbol, site->offset));
	if (site_needs_entry_probe(site))
		append_paired_probes(&probe);
	else
		append_single_probe(&probe);
}

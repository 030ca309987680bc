/* --format c: the tables that include/dbgidx/tables.h describes, for any number of kernels. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/str.h"
#include "base/string_list.h"
#include "bpf/steps.h"
#include "output/formats.h"
#include "query/enumerators.h"

/* The rows of one array of a kernel's tables. */
struct rows {
	struct buffer text;
	uint32_t count;
};

enum array {
	SITES,
	FIELDS,
	STEPS,
	MODULES,
	NEEDS,
	SYMBOLS,
	ARRAY_COUNT
};

static const struct {
	const char *name;
	const char *type;
} arrays[ARRAY_COUNT] = {
	[SITES] = { "sites", "struct dbgidx_site" },
	[FIELDS] = { "fields", "struct dbgidx_field" },
	[STEPS] = { "steps", "struct dbgidx_step" },
	[MODULES] = { "modules", "struct dbgidx_module" },
	[NEEDS] = { "needs", "__u32" },
	[SYMBOLS] = { "symbols", "char *const" },
};

struct c_header {
	struct arena arena;
	struct buffer tables;
	struct buffer kernels; /* the rows of dbgidx_kernels */
	unsigned kernel_count;
	string_vec events, fields;
	struct string_map enums; /* the text of each list of enumerators, to its number */
	/* Of the kernel that is being written. */
	struct rows rows[ARRAY_COUNT];
	struct string_map indexes; /* of modules and symbols, each plus one, by their rows */
};

static const char *c_string(struct c_header *header, const char *text)
{
	CLEANUP(buffer_free) struct buffer out = { 0 };

	if (!text)
		return "NULL";
	append_c_string(&out, text);
	return arena_strdup(&header->arena, buffer_string(&out));
}

PRINTF_LIKE(3, 4)
static void add_row(struct c_header *header, enum array array, const char *format, ...)
{
	struct rows *rows = &header->rows[array];
	va_list arguments;

	va_start(arguments, format);
	buffer_put_u8(&rows->text, '\t');
	buffer_vprintf(&rows->text, format, arguments);
	buffer_append_string(&rows->text, ",\n");
	va_end(arguments);
	rows->count++;
}

static uint32_t add_row_once(struct c_header *header, enum array array, const char *row)
{
	union map_value *index = string_map_slot(&header->indexes, row);

	if (!index->number) {
		add_row(header, array, "%s", row);
		index->number = header->rows[array].count;
	}
	return (uint32_t)index->number - 1;
}

static uint32_t add_module(struct c_header *header, const struct image *module)
{
	return add_row_once(header, MODULES,
	                    arena_concat(&header->arena, "{ ",
	                                 c_string(header, module->identity.name), ", ",
	                                 c_string(header, module->identity.build_id), " }"));
}

static const char *flag_names(unsigned flags)
{
	static const char *const names[] = { "0", "DBGIDX_SIGNED", "DBGIDX_USER",
		                             "DBGIDX_SIGNED | DBGIDX_USER" };

	return names[flags];
}

static void add_steps(struct c_header *header, const struct site_steps *steps)
{
#define OP(name) [DBGIDX_##name] = "DBGIDX_" #name
	static const char *const ops[] = {
		OP(ADD),   OP(SUBTRACT), OP(MULTIPLY),    OP(DIVIDE),     OP(MODULO),
		OP(AND),   OP(OR),       OP(XOR),         OP(SHIFT_LEFT), OP(SHIFT_RIGHT),
		OP(EQUAL), OP(LESS),     OP(LOAD),        OP(CURRENT),    OP(CPU),
		OP(PID),   OP(TIME),     OP(COPY_STRING), OP(COPY_COMM),  OP(TEXT),
	};

	vec_for_each(step, &steps->steps) {
		uint32_t symbol =
			step->symbol
				? 1 + add_row_once(header, SYMBOLS,
		                                   c_string(header,
		                                            steps->symbols.items[step->symbol - 1]))
				: 0;

		add_row(header, STEPS, "{ %s, %u, %u, %u, %s, %" PRIu32 ", 0x%" PRIx64 " }",
		        ops[step->op], step->a, step->b, step->size, flag_names(step->flags),
		        symbol, (uint64_t)step->number);
	}
}

/* Kernels that agree on an enum share its list. */
static const char *enumerators_of(struct c_header *header, const struct argument *argument)
{
	CLEANUP(buffer_free) struct buffer list = { 0 };
	enumerator_vec constants = { 0 };

	if (argument->enum_type)
		constants = enum_constants(*argument->enum_type, &header->arena);
	if (!constants.count)
		return "NULL";
	vec_for_each(constant, &constants) {
		buffer_append_string(&list, "\t{ ");
		append_c_string(&list, constant->name);
		buffer_printf(&list, ", 0x%" PRIx64 " },\n", constant->value);
	}

	uint64_t number = string_map_get(&header->enums, buffer_string(&list)).number;
	if (!number) {
		number = header->enums.count + 1;
		string_map_slot(&header->enums, arena_strdup(&header->arena, buffer_string(&list)))
			->number = number;
		buffer_printf(&header->tables,
		              "static const struct dbgidx_enumerator dbgidx_enum_%" PRIu64
		              "[] = {\n%s\t{ NULL, 0 },\n};\n",
		              number, buffer_string(&list));
	}
	return arena_printf(&header->arena, "dbgidx_enum_%" PRIu64, number);
}

static void add_fields(struct c_header *header, const struct site_steps *steps)
{
	static const char *const kinds[] = { [DBGIDX_NUMBER] = "DBGIDX_NUMBER",
		                             [DBGIDX_STRING] = "DBGIDX_STRING",
		                             [DBGIDX_ARRAY] = "DBGIDX_ARRAY" };

	vec_for_each(field, &steps->fields) {
		const struct argument *argument = field->argument;
		struct dbgidx_field_value value = field->value;

		add_row(header, FIELDS,
		        "{ DBGIDX_FIELD_%s, \"%s\", \"%s\", %s, %s, { %u, %s, %s, %u, %u } }",
		        argument->name, argument->name, argument->field.name,
		        c_string(header, display_name(argument->display)),
		        enumerators_of(header, argument), value.index, kinds[value.kind],
		        flag_names(value.flags), value.size, value.count);
	}
}

/* GROUP__EVENT if the spec names a group, as two groups may have an event of one name. */
static const char *event_identifier(struct c_header *header, const struct spec *spec,
                                    const struct planned_site *site)
{
	return dashes_to_underscores(arena_concat(&header->arena, spec->group ?: "",
	                                          spec->group ? "__" : "", site->event));
}

static void add_site(struct c_header *header, const struct planned_site *site, const char *event)
{
	const struct arch *arch = site->site.at.image->arch;
	const struct calling_convention *convention = arch->convention;
	const struct site_steps *steps = site_steps(site);
	image_vec modules = bpf_site_modules(site, &header->arena);
	const struct rows *rows = header->rows;

	add_row(header, SITES,
	        "{ \"%s\", %s, %" PRId64 ", %d, %s, %s, %u, %u, %zu, %u, %zu,\n"
	        "\t  { DBGIDX_EVENT_%s, %u, %zu, %u, %u, %u, %u } }",
	        site->event, c_string(header, anchor_symbol(site->anchor, &header->arena)),
	        site->anchor.offset, site->kind == PROBE_KRETPROBE,
	        c_string(header, site->site.function), c_string(header, site->site.file),
	        site->site.line, rows[FIELDS].count, steps->fields.count, rows[NEEDS].count,
	        modules.count, event, rows[STEPS].count, steps->steps.count, steps->entry_steps,
	        convention ? convention->return_address_size : 0, steps->filter,
	        convention ? arch_register_by_number(arch, convention->stack_pointer)->offset : 0);
	add_fields(header, steps);
	add_steps(header, steps);
	vec_for_each(module, &modules)
		add_row(header, NEEDS, "%" PRIu32, add_module(header, *module));
}

/* A program may name what only some kernels or sites have, so these are listed for all. */
static void add_names(struct c_header *header, const struct planned_spec *planned)
{
	const struct spec *spec = planned->spec;

	if (spec->event && !planned->sites.count)
		vec_push(&header->events,
		         event_identifier(header, spec,
		                          &(struct planned_site){ .event = spec->event }));
	vec_for_each(argument, &spec->arguments)
		if ((*argument)->name)
			vec_push(&header->fields, (*argument)->name);
	vec_for_each(site, &planned->sites) {
		vec_push(&header->events, event_identifier(header, spec, site));
		vec_for_each(argument, &site->arguments)
			vec_push(&header->fields, arena_strdup(&header->arena, argument->name));
	}
}

/* Gives why the first spec that must have a site has none; or NULL. */
static const char *add_specs(struct c_header *header, const struct plan *plan)
{
	const char *error = NULL;

	vec_for_each(planned, &plan->specs) {
		if (!error && spec_failed(planned, false))
			error = arena_concat(&header->arena, planned->spec->text, ": ",
			                     planned->error ?: "it has no site");
		if (planned->spec->syntax_error)
			continue;
		add_names(header, planned);
		vec_for_each(site, &planned->sites)
			if (site->is_printed)
				add_site(header, site,
				         event_identifier(header, planned->spec, site));
	}
	return error;
}

/* `variant` is the build of a module that this plan has in the usual one's place; or NULL. */
static void add_kernel(struct c_header *header, const struct plan *plan,
                       const struct image *variant)
{
	struct target *target = plan->kernel->target;
	const struct image *vmlinux = target_kernel(target);
	const char *error = add_specs(header, plan);
	const struct rows *rows = header->rows;
	unsigned number = ++header->kernel_count;

	if (variant)
		add_module(header, variant);
	buffer_printf(&header->kernels, "\t{ %s, \"%s\", %s, %s,\n\t ",
	              c_string(header, target_release(target)), target_arch(target)->name,
	              c_string(header, vmlinux ? vmlinux->identity.build_id : NULL),
	              c_string(header, error));
	for (enum array array = SITES; array < ARRAY_COUNT; array++) {
		const char *name =
			arena_printf(&header->arena, "dbgidx_%s_%u", arrays[array].name, number);

		buffer_printf(&header->kernels, " %s,", rows[array].count ? name : "NULL");
		if (rows[array].count)
			buffer_printf(&header->tables, "static const %s %s[] = {\n%s};\n",
			              arrays[array].type, name,
			              buffer_string(&header->rows[array].text));
	}
	buffer_printf(&header->kernels, "\n\t  %u, %u, %u, %u, %u },\n", rows[SITES].count,
	              rows[FIELDS].count, rows[STEPS].count, rows[MODULES].count,
	              rows[SYMBOLS].count);
	buffer_put_u8(&header->tables, '\n');
	for (enum array array = SITES; array < ARRAY_COUNT; array++)
		buffer_free(&header->rows[array].text);
	memset(header->rows, 0, sizeof(header->rows));
	string_map_free(&header->indexes);
}

static void append_enum(struct buffer *out, const char *tag, const char *prefix, string_vec *names)
{
	sort_unique_strings(names);
	buffer_printf(out, "enum %s {\n", tag);
	vec_for_each(name, names)
		buffer_printf(out, "\t%s_%s,\n", prefix, *name);
	buffer_printf(out, "\t%sS\n};\n\n", prefix);
	vec_free(names);
}

struct c_header *c_header_start(void)
{
	return xcalloc(1, sizeof(struct c_header));
}

void c_header_add(struct c_header *header, const struct kernel_plan *kernel)
{
	add_kernel(header, kernel->plan, NULL);
	vec_for_each(variant, &kernel->variants)
		add_kernel(header, variant->plan, variant->module);
}

void c_header_end(struct c_header *header, struct buffer *out)
{
	buffer_printf(out,
	              "/* Made by `dbgidx probe --format c`. Include it in the BPF program and in "
	              "its loader. */\n"
	              "#ifndef DBGIDX_PROBES_H\n#define DBGIDX_PROBES_H\n\n"
	              "#ifdef __bpf__\n#include <dbgidx/program.h>\n#else\n#include "
	              "<dbgidx/host.h>\n#endif\n\n"
	              "#if DBGIDX_TABLES_VERSION != %d\n"
	              "#error \"this header is for the runtime of another dbgidx: make it again\"\n"
	              "#endif\n\n",
	              DBGIDX_TABLES_VERSION);
	append_enum(out, "dbgidx_event_id", "DBGIDX_EVENT", &header->events);
	append_enum(out, "dbgidx_field_id", "DBGIDX_FIELD", &header->fields);
	buffer_printf(out,
	              "#ifndef __bpf__\n\n%s"
	              "static const struct dbgidx_kernel dbgidx_kernels[%u] "
	              "__attribute__((unused)) = {\n%s};\n\n"
	              "#endif\n#endif\n",
	              buffer_string(&header->tables), header->kernel_count + 1,
	              buffer_string(&header->kernels));
	buffer_free(&header->tables);
	buffer_free(&header->kernels);
	string_map_free(&header->enums);
	arena_free(&header->arena);
	free(header);
}

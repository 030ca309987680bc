#include "bpf/raw_fetch.h"

#include <errno.h>

#include "plan/latency.h"
#include "values/read_value.h"
#include "values/scanner.h"

enum {
	MAX_RAW_LOADS = 32
};

struct fetch_parser {
	struct scanner in;
	struct expr_builder *builder;
	const struct planned_site *site;
	enum probe_kind kind;
};

/* What a fetch stands for: `x` itself, or what is in memory there. */
struct fetched {
	const struct expr *x;
	bool in_memory;
	bool is_user;
};

static struct fetched bad_fetch(struct fetch_parser *parser, const char *why)
{
	return (struct fetched){ .x = expr_unavailable(parser->builder, why) };
}

static bool accept_number(struct scanner *in, int base, uint64_t *number)
{
	char *end;

	if (!is_digit(in->next[*in->next == '-' || *in->next == '+']))
		return false;
	errno = 0;
	*number = strtoull(in->next, &end, base);
	in->next = end;
	return !errno;
}

static const char *take_word(struct scanner *in)
{
	size_t length = strcspn(in->next, "+-()");

	in->next += length;
	return arena_strndup(in->arena, in->next - length, length);
}

static struct fetched parse_register(struct fetch_parser *parser)
{
	const struct arch_register *reg =
		arch_register_by_name(parser->builder->kernel->arch, take_word(&parser->in));

	if (!reg)
		return bad_fetch(parser, refusal_message(REFUSED_BAD_REGISTER));
	return (struct fetched){ .x = expr_new(parser->builder,
		                               (struct expr){ EXPR_REGISTER, .reg = reg }) };
}

static struct fetched parse_symbol(struct fetch_parser *parser)
{
	struct target *target = parser->builder->kernel->target;
	symbol_hit_vec hits = target_symbols(target, NULL, MATCH_EXACT, take_word(&parser->in));
	uint64_t offset = 0;

	if (hits.count != 1)
		return bad_fetch(parser, refusal_message(hits.count ? REFUSED_AMBIGUOUS_SYMBOL
		                                                    : REFUSED_UNKNOWN_SYMBOL));
	accept_number(&parser->in, 0, &offset);

	struct image_place at = { hits.items->image, hits.items->symbol.place };
	return (struct fetched){ expr_plus(parser->builder, expr_address(parser->builder, at),
		                           (int64_t)offset),
		                 .in_memory = true };
}

static struct fetched parse_argument(struct fetch_parser *parser,
                                     const struct calling_convention *convention)
{
	const struct site *site = &parser->site->site;
	uint64_t number;

	if (!accept_number(&parser->in, 10, &number) || !number ||
	    number > convention->argument_register_count)
		return bad_fetch(parser, "$argN must be one of the arguments that registers pass");
	if (parser->site->offset && !site->callee && !site_is_out_of_line(site))
		return bad_fetch(parser, "$argN can be read only at a function's entry");

	struct pointer_chain chain = {
		.base = parser->kind == PROBE_KRETPROBE ? CHAIN_ENTRY_REGISTER : CHAIN_REGISTER,
		.reg = convention->argument_registers[number - 1],
	};
	return (struct fetched){ .x = expr_of_chain(parser->builder, &chain) };
}

static struct fetched parse_variable(struct fetch_parser *parser)
{
	struct expr_builder *builder = parser->builder;
	const struct arch *arch = builder->kernel->arch;
	uint64_t slot;

	if (accept(&parser->in, "comm") || accept(&parser->in, "COMM"))
		return (struct fetched){ .x = expr_new(builder,
			                               (struct expr){ .kind = EXPR_COMM }) };
	if (accept(&parser->in, "current"))
		return (struct fetched){ .x = expr_new(builder,
			                               (struct expr){ .kind = EXPR_CURRENT }) };
	if (!arch->convention)
		return bad_fetch(parser, "this architecture's registers are not known");
	if (accept(&parser->in, "arg"))
		return parse_argument(parser, arch->convention);
	if (parser->kind == PROBE_KRETPROBE && accept(&parser->in, "retval"))
		return (struct fetched){ .x = expr_register(builder,
			                                    arch->convention->result_register) };
	if (!accept(&parser->in, "stack"))
		return bad_fetch(parser, "there is no such variable here");

	const struct expr *stack = expr_register(builder, arch->convention->stack_pointer);
	if (!accept_number(&parser->in, 10, &slot))
		return (struct fetched){ .x = stack };
	return (struct fetched){ expr_plus(builder, stack, (int64_t)(slot * arch->pointer_size)),
		                 .in_memory = true };
}

static struct fetched parse_fetch(struct fetch_parser *parser, unsigned loads);

/* After the sign of +OFFSET(FETCH) or +uOFFSET(FETCH). */
static struct fetched parse_load(struct fetch_parser *parser, bool is_negative, unsigned loads)
{
	struct expr_builder *builder = parser->builder;
	bool is_user = accept(&parser->in, "u");
	uint64_t offset;

	if (loads == MAX_RAW_LOADS || !accept_number(&parser->in, 0, &offset) ||
	    !accept(&parser->in, "("))
		return bad_fetch(parser, "expected +OFFSET(FETCH), at most 32 deep");

	struct fetched inner = parse_fetch(parser, loads + 1);
	if (!accept(&parser->in, ")") || inner.x->kind == EXPR_COMM)
		return bad_fetch(parser, "expected +OFFSET(FETCH)");
	if (inner.in_memory)
		inner.x = expr_load(builder, inner.x, builder->kernel->arch->pointer_size,
		                    inner.is_user);
	return (struct fetched){ expr_plus(builder, inner.x,
		                           (int64_t)(is_negative ? -offset : offset)),
		                 true, is_user };
}

static struct fetched parse_fetch(struct fetch_parser *parser, unsigned loads)
{
	struct scanner *in = &parser->in;
	uint64_t number;

	if (accept(in, "%"))
		return parse_register(parser);
	if (accept(in, "@"))
		return parse_symbol(parser);
	if (accept(in, "$"))
		return parse_variable(parser);
	if (accept(in, "+") || accept(in, "-"))
		return parse_load(parser, in->next[-1] == '-', loads);
	if (accept(in, "\\") && accept_number(in, 0, &number))
		return (struct fetched){ .x = expr_constant(parser->builder, number) };
	return bad_fetch(parser, "only kprobe_events reads this syntax: name the variable instead");
}

const struct expr *expr_of_raw_fetch(struct expr_builder *builder, const struct planned_site *site,
                                     const struct argument_spec *spec, struct read *read)
{
	struct fetch_parser parser = { { .next = spec->raw_fetch, .arena = builder->arena },
		                       builder,
		                       site,
		                       argument_probe_kind(site, spec) };
	struct fetched fetched = parse_fetch(&parser, 0);
	bool is_comm = fetched.x->kind == EXPR_COMM;
	struct cast cast = { .format = is_comm ? READ_STRING : READ_HEX };
	CLEANUP(error_free_p)
	struct error *error =
		spec->raw_type ? cast_parse(spec->raw_type, builder->arena, &cast) : NULL;

	if (error)
		return expr_unavailable(builder, arena_strdup(builder->arena, error->message));
	if (*parser.in.next)
		return expr_unavailable(builder, "it is not a fetch");
	if (is_comm ? cast.format != READ_STRING || cast.count
	            : !fetched.in_memory && (cast_is_string(cast) || cast.count))
		return expr_unavailable(builder, refusal_message(REFUSED_BAD_TYPE));
	*read = typed_read(builder->kernel->arch, cast);
	read->in_memory = fetched.in_memory;
	read->chain.last.is_user = fetched.is_user || (cast.format == READ_USTRING && !cast.count);
	return fetched.x;
}

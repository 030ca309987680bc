#include "bpf/steps.h"

#include "base/reader.h"
#include "base/str.h"
#include "bpf/bpftrace_text.h"

enum {
	MAX_STEPS = DBGIDX_MAX_VALUES - DBGIDX_FIRST_STEP,
	MAX_ARGUMENT_STEPS = 96, /* the rest are kept for the filter and the duration */
	MAX_ARGUMENT_TEXTS = DBGIDX_MAX_TEXTS - 1,
};

/* What the probe on the entry keeps for the return. */
struct saved_value {
	const void *source; /* an EXPR_AT_ENTRY's register, NULL for the time, or an argument */
	uint8_t index;
};

struct compiler {
	struct site_steps result;
	const struct arch *arch;
	struct arena *arena;
	size_t shared_from; /* the steps before this one run at the entry, and are not reused */
	unsigned texts;
	VEC(struct saved_value) saved;
};

static bool are_same_step(const struct dbgidx_step *a, const struct dbgidx_step *b)
{
	return a->op == b->op && a->a == b->a && a->b == b->b && a->size == b->size &&
	       a->flags == b->flags && a->symbol == b->symbol && a->number == b->number;
}

/* Gives the index of its value. Past MAX_STEPS that is of no use, and the count tells. */
static uint8_t add_step(struct compiler *compiler, struct dbgidx_step step)
{
	size_t index = compiler->shared_from;

	step.size = step.size ?: sizeof(uint64_t);
	while (index < compiler->result.steps.count &&
	       !are_same_step(&compiler->result.steps.items[index], &step))
		index++;
	if (index == compiler->result.steps.count && index <= MAX_STEPS)
		vec_push_in(compiler->arena, &compiler->result.steps, step);
	return (uint8_t)(DBGIDX_FIRST_STEP + index);
}

static uint8_t add_simple(struct compiler *compiler, enum dbgidx_op op, uint8_t a, uint64_t number)
{
	return add_step(compiler, (struct dbgidx_step){ .op = op, .a = a, .number = number });
}

static uint8_t add_pair(struct compiler *compiler, enum dbgidx_op op, uint8_t a, uint8_t b)
{
	return add_step(compiler, (struct dbgidx_step){ .op = op, .a = a, .b = b });
}

static uint8_t negate(struct compiler *compiler, uint8_t value)
{
	return add_simple(compiler, DBGIDX_EQUAL, value, 0);
}

static uint16_t symbol_number(struct compiler *compiler, const char *name)
{
	string_vec *symbols = &compiler->result.symbols;
	size_t index = 0;

	while (index < symbols->count && !streq(symbols->items[index], name))
		index++;
	if (index == symbols->count)
		vec_push_in(compiler->arena, symbols, name);
	return (uint16_t)(index + 1);
}

static const struct saved_value *find_saved(const struct compiler *compiler, const void *source)
{
	vec_for_each(saved, &compiler->saved)
		if (saved->source == source)
			return saved;
	return NULL;
}

static uint8_t compile(struct compiler *compiler, const struct expr *expr);

/* Makes `expr` the step's second operand, with a constant in the step itself. */
static uint8_t add_with_operand(struct compiler *compiler, struct dbgidx_step step,
                                const struct expr *expr)
{
	if (expr->kind == EXPR_OPERATOR && expr->op == OPERATOR_ADD &&
	    expr->right->kind == EXPR_CONSTANT) {
		step.number = expr->right->number;
		expr = expr->left;
	}
	if (expr->kind == EXPR_CONSTANT)
		step.number += expr->number;
	else if (expr->kind == EXPR_SYMBOL)
		step.symbol = symbol_number(compiler, expr->symbol);
	else
		step.b = compile(compiler, expr);
	return add_step(compiler, step);
}

static uint8_t compile_operator(struct compiler *compiler, enum operator_kind op,
                                const struct expr *left, const struct expr *right)
{
	static const uint8_t ops[OPERATOR_COUNT] = {
		[OPERATOR_ADD] = DBGIDX_ADD,
		[OPERATOR_SUBTRACT] = DBGIDX_SUBTRACT,
		[OPERATOR_MULTIPLY] = DBGIDX_MULTIPLY,
		[OPERATOR_DIVIDE] = DBGIDX_DIVIDE,
		[OPERATOR_MODULO] = DBGIDX_MODULO,
		[OPERATOR_AND] = DBGIDX_AND,
		[OPERATOR_OR] = DBGIDX_OR,
		[OPERATOR_XOR] = DBGIDX_XOR,
		[OPERATOR_SHIFT_LEFT] = DBGIDX_SHIFT_LEFT,
		[OPERATOR_SHIFT_RIGHT] = DBGIDX_SHIFT_RIGHT,
		[OPERATOR_EQUAL] = DBGIDX_EQUAL,
		[OPERATOR_LESS] = DBGIDX_LESS,
	};

	if (op == OPERATOR_NOT_EQUAL)
		return negate(compiler, compile_operator(compiler, OPERATOR_EQUAL, left, right));
	if (op == OPERATOR_LESS_EQUAL) /* NOLINTNEXTLINE(readability-suspicious-call-argument) */
		return negate(compiler, compile_operator(compiler, OPERATOR_LESS, right, left));
	return add_with_operand(compiler,
	                        (struct dbgidx_step){ .op = ops[op], .a = compile(compiler, left) },
	                        right);
}

/* A register, or its low `size` bytes. */
static uint8_t load_register(struct compiler *compiler, const struct arch_register *reg,
                             struct dbgidx_step step)
{
	step.op = DBGIDX_LOAD;
	step.b = DBGIDX_REGISTERS;
	step.size = step.size ?: compiler->arch->pointer_size;
	step.number = reg->offset;
	if (compiler->arch->big_endian)
		step.number += compiler->arch->pointer_size - step.size;
	return add_step(compiler, step);
}

static uint8_t compile(struct compiler *compiler, const struct expr *expr)
{
	static const uint8_t leaves[] = { [EXPR_CURRENT] = DBGIDX_CURRENT,
		                          [EXPR_CPU] = DBGIDX_CPU,
		                          [EXPR_PID] = DBGIDX_PID,
		                          [EXPR_TIME] = DBGIDX_TIME };
	struct dbgidx_step step = { .op = expr->kind == EXPR_LOAD ? DBGIDX_LOAD : DBGIDX_ADD,
		                    .size = expr->size,
		                    .flags = (expr->is_signed ? DBGIDX_SIGNED : 0) |
		                             (expr->is_user ? DBGIDX_USER : 0) };

	switch (expr->kind) {
	case EXPR_CONSTANT:
	case EXPR_SYMBOL:
		return add_with_operand(compiler, step, expr);
	case EXPR_REGISTER:
		return load_register(compiler, expr->reg, step);
	case EXPR_AT_ENTRY:
		return find_saved(compiler, expr->left->reg)->index;
	case EXPR_CAST:
		if (expr->left->kind == EXPR_REGISTER)
			return load_register(compiler, expr->left->reg, step);
		return add_with_operand(compiler, step, expr->left);
	case EXPR_LOAD:
		return add_with_operand(compiler, step, expr->left);
	case EXPR_OPERATOR:
		return compile_operator(compiler, expr->op, expr->left, expr->right);
	case EXPR_COMM:
		return add_simple(compiler, DBGIDX_COPY_COMM, DBGIDX_ZERO, MAX_ARGUMENT_TEXTS);
	default:
		return add_simple(compiler, leaves[expr->kind], DBGIDX_ZERO, 0);
	}
}

static void save_entry_value(const struct expr *expr, void *context)
{
	struct compiler *compiler = context;

	if (expr->kind != EXPR_AT_ENTRY)
		return;

	uint8_t index = compile(compiler, expr->left);
	vec_push_in(compiler->arena, &compiler->saved, { expr->left->reg, index });
}

static void compile_entry(struct compiler *compiler, const struct argument *argument)
{
	struct bpf_argument source = bpf_argument_of(argument, compiler->arena);

	expr_walk(source.value, save_entry_value, compiler);
	if (!source.is_saved)
		return;

	uint8_t index = compile(compiler, source.value);
	if (read_is_string(&argument->read))
		index = add_step(compiler,
		                 (struct dbgidx_step){ .op = DBGIDX_COPY_STRING,
		                                       .a = index,
		                                       .flags = source.is_user ? DBGIDX_USER : 0,
		                                       .number = compiler->texts++ });
	vec_push_in(compiler->arena, &compiler->saved, { argument, index });
}

/* The return may be on another CPU, which has its copy of a string at another address. */
static struct dbgidx_field_value compile_field(struct compiler *compiler, struct field_ref field)
{
	struct bpf_argument source = bpf_field(field, compiler->arena);
	struct read read = field.argument ? field.argument->read : (struct read){ 0 };
	bool is_string = field_is_string(field);
	struct dbgidx_field_value value = {
		.kind = read.count  ? DBGIDX_ARRAY
		        : is_string ? DBGIDX_STRING
		                    : DBGIDX_NUMBER,
		.flags = (read.format == READ_SIGNED ? DBGIDX_SIGNED : 0) |
		         (source.is_user && !source.is_saved ? DBGIDX_USER : 0),
		.size = read.size,
		.count = (uint8_t)read.count,
	};

	value.index = source.is_saved ? find_saved(compiler, field.argument)->index
	                              : compile(compiler, source.value);

	size_t copy = value.index - (size_t)DBGIDX_FIRST_STEP;
	if (source.is_saved && is_string && copy < compiler->result.steps.count)
		value.index = add_simple(compiler, DBGIDX_TEXT, value.index,
		                         compiler->result.steps.items[copy].number);
	return value;
}

/* A word at a time. A load that faults gives 0, and so differs unless the string has ended. */
static uint8_t compile_string_match(struct compiler *compiler, struct dbgidx_field_value field,
                                    struct string_match match)
{
	struct bytes text = { (const uint8_t *)match.text, strlen(match.text) + !match.is_prefix };
	struct reader in = reader_of(text);
	uint8_t differs = DBGIDX_ZERO;

	in.big_endian = compiler->arch->big_endian;
	while (reader_left(&in)) {
		struct dbgidx_step load = { .op = DBGIDX_LOAD,
			                    .a = field.index,
			                    .size = (uint8_t)MIN(reader_left(&in),
			                                         sizeof(uint64_t)),
			                    .flags = field.flags & DBGIDX_USER,
			                    .number = text.size - reader_left(&in) };
		uint8_t bits = add_simple(compiler, DBGIDX_XOR, add_step(compiler, load),
		                          read_fixed(&in, load.size));

		differs = differs ? add_pair(compiler, DBGIDX_OR, differs, bits) : bits;
	}
	return match.is_negated ? negate(compiler, negate(compiler, differs))
	                        : negate(compiler, differs);
}

static uint8_t swap_bytes(struct compiler *compiler, uint8_t value, unsigned size)
{
	uint8_t swapped = DBGIDX_ZERO;

	for (unsigned i = 0; i < size; i++) {
		struct dbgidx_step byte = { DBGIDX_SHIFT_RIGHT, value, .size = 1,
			                    .number = UINT64_C(8) * i };
		uint8_t moved = add_simple(compiler, DBGIDX_SHIFT_LEFT, add_step(compiler, byte),
		                           UINT64_C(8) * (size - 1 - i));

		swapped = swapped ? add_pair(compiler, DBGIDX_OR, swapped, moved) : moved;
	}
	return swapped;
}

/* With its top bit flipped, an unsigned number is ordered as a signed one. */
static uint8_t compile_ordering(struct compiler *compiler, const struct filter *filter,
                                uint8_t value)
{
	uint64_t bias = filter->is_signed ? 0 : UINT64_C(1) << 63;
	uint8_t constant = add_simple(compiler, DBGIDX_ADD, DBGIDX_ZERO, filter->number ^ bias);

	if (bias)
		value = add_simple(compiler, DBGIDX_XOR, value, bias);

	bool is_below = filter->op == FILTER_LESS || filter->op == FILTER_GREATER_EQUAL;
	uint8_t strict = is_below ? add_pair(compiler, DBGIDX_LESS, value, constant)
	                          : add_pair(compiler, DBGIDX_LESS, constant, value);
	return filter->op == FILTER_LESS || filter->op == FILTER_GREATER ? strict
	                                                                 : negate(compiler, strict);
}

static uint8_t compile_comparison(struct compiler *compiler, const struct filter *filter)
{
	struct dbgidx_field_value field = compile_field(compiler, filter->field);
	bool is_swapped = field_is_big_endian(filter->field) && !compiler->arch->big_endian;
	unsigned size = is_swapped ? filter->field.argument->display_size : 0;
	uint64_t recorded = swap_network_order(compiler->arch, filter->number, size);

	if (filter->string)
		return compile_string_match(compiler, field,
		                            string_match_of(filter, compiler->arena));
	if (filter->op == FILTER_EQUAL)
		return add_simple(compiler, DBGIDX_EQUAL, field.index, recorded);
	if (filter->op == FILTER_NOT_EQUAL)
		return negate(compiler, add_simple(compiler, DBGIDX_EQUAL, field.index, recorded));
	if (filter->op == FILTER_ANY_BIT)
		return negate(compiler, negate(compiler, add_simple(compiler, DBGIDX_AND,
		                                                    field.index, recorded)));
	return compile_ordering(compiler, filter,
	                        is_swapped ? swap_bytes(compiler, field.index, size) : field.index);
}

/* Its value is 0 or 1. */
static uint8_t compile_filter(struct compiler *compiler, const struct filter *filter)
{
	if (!filter->left)
		return compile_comparison(compiler, filter);

	uint8_t left = compile_filter(compiler, filter->left);
	if (filter->op == FILTER_NOT)
		return negate(compiler, left);
	return add_pair(compiler, filter->op == FILTER_AND ? DBGIDX_AND : DBGIDX_OR, left,
	                compile_filter(compiler, filter->right));
}

static struct compiler compile_arguments(const struct planned_site *site, struct arena *arena)
{
	struct compiler compiler = { .arch = site->site.at.image->arch, .arena = arena };

	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable)
			compile_entry(&compiler, argument);
	compiler.shared_from = compiler.result.steps.count;
	compiler.result.entry_steps = (uint8_t)compiler.shared_from;
	vec_for_each(argument, &site->arguments) {
		if (argument->unavailable)
			continue;

		struct step_field field = {
			argument,
			compile_field(&compiler, (struct field_ref){ FIELD_ARGUMENT, argument })
		};
		vec_push_in(arena, &compiler.result.fields, field);
	}
	return compiler;
}

/* The last of $params and $vars, or else the last that was named; of the saved strings if asked. */
static struct argument *least_wanted(const struct planned_site *site, bool is_saved_string)
{
	struct argument *least = NULL;

	vec_for_each(argument, &site->arguments) {
		const struct bpf_argument *source = argument->backend_data;

		if (argument->unavailable ||
		    (is_saved_string && !(source->is_saved && read_is_string(&argument->read))))
			continue;
		if (!least || argument_expands(argument->spec) || !argument_expands(least->spec))
			least = argument;
	}
	return least;
}

static void encode_arguments(const struct plan *plan, struct planned_site *site,
                             struct arena *arena)
{
	encode_bpf_arguments(plan, site, arena);
	for (;;) {
		CLEANUP(arena_free) struct arena scratch = { 0 };
		struct compiler compiler = compile_arguments(site, &scratch);

		if (compiler.texts > MAX_ARGUMENT_TEXTS)
			least_wanted(site, true)->unavailable =
				"%latency has no room for more strings";
		else if (compiler.result.steps.count > MAX_ARGUMENT_STEPS)
			least_wanted(site, false)->unavailable =
				"the site has no room for more arguments";
		else
			return;
	}
}

static void encode_sites(struct plan *plan, struct planned_spec *planned)
{
	struct arena *arena = target_arena(plan->kernel->target);

	vec_for_each(site, &planned->sites) {
		site->anchor = kernel_name_for_pmu(plan->kernel, site->site.at.image, site->anchor);
		check_bpf_site(plan, site);
		if (!kernel_has_bpf_cookies(plan->kernel))
			refuse_site(site, REFUSED_MISSING_FEATURE,
			            "--format c needs the BPF cookies of Linux 5.15");
		if (site->refusal == REFUSED_FILTER)
			continue;

		struct compiler compiler = compile_arguments(site, arena);
		if (site->filter)
			compiler.result.filter = compile_filter(&compiler, site->filter);
		if (compiler.result.steps.count > MAX_STEPS) {
			site->refusal = REFUSED_FILTER;
			site->refusal_detail =
				"the filter and the arguments are too long for one site";
		}
		site->backend_data = arena_copy(arena, &compiler.result, sizeof(compiler.result));
	}
}

const struct backend libbpf_backend = { .encode_arguments = encode_arguments,
	                                .encode_sites = encode_sites,
	                                .describe = describe_bpf_argument,
	                                .base_unavailable = bpf_base_unavailable,
	                                .computes = true,
	                                .events_ignore_fields = true };

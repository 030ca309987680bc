#include "bpf/expr.h"

#include "base/str.h"
#include "values/walk.h"

#define SIGN_BIT (UINT64_C(1) << 63)

enum {
	MAX_NODES = 256
};

const struct expr *expr_new(struct expr_builder *builder, struct expr expr)
{
	expr.nodes = 1 + (expr.left ? expr.left->nodes : 0) + (expr.right ? expr.right->nodes : 0);
	if (expr.nodes > MAX_NODES)
		return expr_unavailable(builder, "it takes too many steps to compute");
	return arena_copy(builder->arena, &expr, sizeof(expr));
}

const struct expr *expr_constant(struct expr_builder *builder, uint64_t number)
{
	return expr_new(builder, (struct expr){ EXPR_CONSTANT, .number = number });
}

const struct expr *expr_unavailable(struct expr_builder *builder, const char *why)
{
	if (!builder->unavailable)
		builder->unavailable = why;
	return expr_constant(builder, 0);
}

const struct expr *expr_register(struct expr_builder *builder, unsigned dwarf_number)
{
	return expr_new(builder, (struct expr){ EXPR_REGISTER,
	                                        .reg = arch_register_by_number(
							builder->kernel->arch, dwarf_number) });
}

/* KASLR moves vmlinux as a whole, but per-CPU variables may have offsets for addresses. */
const struct expr *expr_address(struct expr_builder *builder, struct image_place at)
{
	struct anchor anchor;

	if (!kernel_name_data(builder->kernel, at.image, at.place, &anchor) &&
	    (is_module(at.image) ||
	     !kernel_name_from_text(builder->kernel, at.image, at.place, &anchor)))
		return expr_unavailable(builder, NO_NAME_FOR_DATA);
	return expr_plus(builder,
	                 expr_new(builder, (struct expr){ EXPR_SYMBOL, .symbol = anchor.symbol,
	                                                  .image = at.image }),
	                 anchor.offset);
}

static bool is_constant(const struct expr *expr)
{
	return expr->kind == EXPR_CONSTANT;
}

static bool is_by_constant(const struct expr *expr, enum operator_kind op)
{
	return expr->kind == EXPR_OPERATOR && expr->op == op && is_constant(expr->right);
}

static const struct expr *with_constant(struct expr_builder *builder, enum operator_kind op,
                                        const struct expr *left, uint64_t right)
{
	return expr_operator(builder, op, left, expr_constant(builder, right));
}

const struct expr *expr_plus(struct expr_builder *builder, const struct expr *left, int64_t offset)
{
	return with_constant(builder, OPERATOR_ADD, left, (uint64_t)offset);
}

static const struct expr *cast(struct expr_builder *builder, const struct expr *expr, unsigned size,
                               bool is_signed)
{
	if (is_constant(expr)) {
		uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) : 0;

		return expr_constant(builder, (low_bytes(expr->number, size) ^ sign) - sign);
	}
	if (size == sizeof(uint64_t))
		return expr;
	if (expr->kind == EXPR_LOAD && expr->size == size) {
		struct expr load = *expr;

		load.is_signed = is_signed;
		return expr_new(builder, load);
	}
	return expr_new(builder, (struct expr){ EXPR_CAST, .size = (uint8_t)size,
	                                        .is_signed = is_signed, .left = expr });
}

/* (x ^ mask) - mask extends the sign if `mask` is the sign bit, and negates if it is all ones. */
static const struct expr *flip(struct expr_builder *builder, const struct expr *x,
                               const struct expr *mask)
{
	return expr_operator(builder, OPERATOR_SUBTRACT,
	                     expr_operator(builder, OPERATOR_XOR, x, mask), mask);
}

static const struct expr *shift_signed(struct expr_builder *builder, const struct expr *left,
                                       const struct expr *right)
{
	if (is_constant(right) && is_by_constant(left, OPERATOR_SHIFT_LEFT) &&
	    left->right->number == right->number && is_integer_width(64 - right->number))
		return cast(builder, left->left, (unsigned)(64 - right->number) / 8, true);
	return flip(builder, expr_operator(builder, OPERATOR_SHIFT_RIGHT, left, right),
	            expr_operator(builder, OPERATOR_SHIFT_RIGHT, expr_constant(builder, SIGN_BIT),
	                          right));
}

/* All ones if it is negative, else 0. */
static const struct expr *sign_of(struct expr_builder *builder, const struct expr *x)
{
	return with_constant(builder, OPERATOR_MULTIPLY,
	                     with_constant(builder, OPERATOR_SHIFT_RIGHT, x, 63), UINT64_MAX);
}

static const struct expr *divide_signed(struct expr_builder *builder, const struct expr *left,
                                        const struct expr *right)
{
	const struct expr *left_sign = sign_of(builder, left),
			  *right_sign = sign_of(builder, right);

	return flip(builder,
	            expr_operator(builder, OPERATOR_DIVIDE, flip(builder, left, left_sign),
	                          flip(builder, right, right_sign)),
	            expr_operator(builder, OPERATOR_XOR, left_sign, right_sign));
}

static uint64_t fold(enum operator_kind op, uint64_t a, uint64_t b)
{
	const uint64_t results[OPERATOR_COUNT] = {
		[OPERATOR_ADD] = a + b,
		[OPERATOR_SUBTRACT] = a - b,
		[OPERATOR_MULTIPLY] = a * b,
		[OPERATOR_DIVIDE] = b ? a / b : 0,
		[OPERATOR_MODULO] = b ? a % b : a,
		[OPERATOR_AND] = a & b,
		[OPERATOR_OR] = a | b,
		[OPERATOR_XOR] = a ^ b,
		[OPERATOR_SHIFT_LEFT] = a << b % 64,
		[OPERATOR_SHIFT_RIGHT] = a >> b % 64,
		[OPERATOR_EQUAL] = a == b,
		[OPERATOR_NOT_EQUAL] = a != b,
		[OPERATOR_LESS] = (int64_t)a < (int64_t)b,
		[OPERATOR_LESS_EQUAL] = (int64_t)a <= (int64_t)b,
	};

	return results[op];
}

static bool is_shift(enum operator_kind op)
{
	return op >= OPERATOR_SHIFT_LEFT && op <= OPERATOR_SHIFT_RIGHT_SIGNED;
}

static bool changes_nothing(enum operator_kind op, uint64_t right)
{
	if (op == OPERATOR_MULTIPLY || op == OPERATOR_DIVIDE)
		return right == 1;
	if (op == OPERATOR_AND)
		return right == UINT64_MAX;
	return !right && (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || op == OPERATOR_OR ||
	                  op == OPERATOR_XOR || is_shift(op));
}

const struct expr *expr_operator(struct expr_builder *builder, enum operator_kind op,
                                 const struct expr *left, const struct expr *right)
{
	bool divides = op >= OPERATOR_DIVIDE && op <= OPERATOR_MODULO;

	if (is_constant(right) && (is_shift(op) ? right->number >= 64 : divides && !right->number))
		return expr_unavailable(builder,
		                        "it is computed by an operation that has no result");
	if (is_constant(right) && changes_nothing(op, right->number))
		return left;
	if (op == OPERATOR_SHIFT_RIGHT_SIGNED)
		return shift_signed(builder, left, right);
	if (op == OPERATOR_DIVIDE_SIGNED)
		return divide_signed(builder, left, right);
	if (is_constant(left) && is_constant(right))
		return expr_constant(builder, fold(op, left->number, right->number));
	if (op == OPERATOR_ADD && is_constant(right) && is_by_constant(left, OPERATOR_ADD))
		return with_constant(builder, op, left->left, left->right->number + right->number);
	return expr_new(builder, (struct expr){ EXPR_OPERATOR, op, .left = left, .right = right });
}

const struct expr *expr_load(struct expr_builder *builder, const struct expr *address,
                             unsigned size, bool is_user)
{
	return expr_new(builder, (struct expr){ EXPR_LOAD, .size = (uint8_t)size,
	                                        .is_user = is_user, .left = address });
}

static const struct expr *load_pointer(struct expr_builder *builder, const struct expr *address,
                                       bool is_user)
{
	return expr_load(builder, address, builder->kernel->arch->pointer_size, is_user);
}

/* per_cpu_offset(smp_processor_id()) */
static const struct expr *this_cpu_offset(struct expr_builder *builder)
{
	struct target *target = builder->kernel->target;
	symbol_hit_vec hits = target_symbols(target, NULL, MATCH_EXACT, "__per_cpu_offset");

	if (hits.count != 1)
		return expr_unavailable(builder,
		                        "it is per-CPU data, and __per_cpu_offset is not cached");

	struct image_place table = { hits.items->image, hits.items->symbol.place };
	const struct expr *index = with_constant(
		builder, OPERATOR_MULTIPLY, expr_new(builder, (struct expr){ .kind = EXPR_CPU }),
		builder->kernel->arch->pointer_size);
	return load_pointer(
		builder, expr_operator(builder, OPERATOR_ADD, expr_address(builder, table), index),
		false);
}

static const struct expr *expr_of_read(struct expr_builder *builder, const struct read *read)
{
	return expr_finish_read(builder, expr_of_chain(builder, &read->chain), read);
}

static const struct expr *base_of(struct expr_builder *builder, const struct pointer_chain *chain)
{
	const struct calling_convention *convention = builder->kernel->arch->convention;

	switch (chain->base) {
	case CHAIN_REGISTER:
		return expr_register(builder, chain->reg);
	case CHAIN_ENTRY_REGISTER:
		return expr_new(
			builder,
			(struct expr){ EXPR_AT_ENTRY, .left = expr_register(builder, chain->reg) });
	case CHAIN_RETVAL:
		return convention ? expr_register(builder, convention->result_register)
		                  : expr_unavailable(builder,
		                                     "this architecture's registers are not known");
	case CHAIN_SYMBOL:
		return expr_address(builder, chain->symbol);
	case CHAIN_CURRENT:
		return expr_new(builder, (struct expr){ .kind = EXPR_CURRENT });
	case CHAIN_COMPUTED:
		return expr_operator(builder, chain->arithmetic->op,
		                     expr_of_read(builder, &chain->arithmetic->left),
		                     expr_of_read(builder, &chain->arithmetic->right));
	default:
		return expr_constant(builder, 0);
	}
}

const struct expr *expr_of_chain(struct expr_builder *builder, const struct pointer_chain *chain)
{
	const struct expr *x = base_of(builder, chain);

	for (size_t i = 0;; i++) {
		struct access access = chain_access(chain, i);

		if (access.is_per_cpu)
			x = expr_operator(builder, OPERATOR_ADD, x, this_cpu_offset(builder));
		x = expr_plus(builder, x, access.offset);
		if (i == chain->load_count)
			return x;
		x = load_pointer(builder, x, access.is_user);
	}
}

const struct expr *expr_finish_read(struct expr_builder *builder, const struct expr *x,
                                    const struct read *read)
{
	bool is_signed = read->format == READ_SIGNED;

	if (read_is_string(read) || read->count)
		return x;
	if (read->in_memory)
		x = expr_load(builder, x, read->size, read->chain.last.is_user);
	if (!read->bit_size)
		return cast(builder, x, read->size, is_signed);

	uint64_t sign = UINT64_C(1) << (read->bit_size - 1);
	x = with_constant(builder, OPERATOR_SHIFT_RIGHT, x, read->bit_offset);
	x = with_constant(builder, OPERATOR_AND, x, sign | (sign - 1));
	return is_signed ? flip(builder, x, expr_constant(builder, sign)) : x;
}

int64_t expr_offsetof(struct expr_builder *builder, const char *tag, const char *path)
{
	struct c_type scope = { target_kernel(builder->kernel->target), NO_UNIT, VOID_TYPE };
	const char *text = arena_concat(builder->arena, tag, ".", path);
	struct c_member member = { 0 };
	path_vec paths;
	CLEANUP(error_free_p) struct error *error = paths_parse(text, builder->arena, &paths);

	if (error || !scope.image ||
	    member_at_path(c_type_of_struct(scope, tag), paths.items, builder->arena, &member)
	            .reason)
		expr_unavailable(builder, arena_concat(builder->arena,
		                                       "the cached types do not have ", text));
	return (int64_t)(member.bit_offset / 8);
}

void expr_walk(const struct expr *expr, void (*visit)(const struct expr *, void *), void *context)
{
	if (!expr)
		return;
	expr_walk(expr->left, visit, context);
	expr_walk(expr->right, visit, context);
	visit(expr, context);
}

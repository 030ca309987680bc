/*
 * What a BPF program does to get one number, as a tree. Both BPF formats are made from it. Every
 * number has 64 bits, and all that is returned lives in the builder's arena.
 */
#pragma once

#include "kernel/naming.h"
#include "values/read.h"

enum expr_kind {
	EXPR_CONSTANT,
	EXPR_REGISTER,
	EXPR_SYMBOL,  /* its run-time address */
	EXPR_CURRENT, /* the running task's task_struct */
	EXPR_CPU,
	EXPR_PID,      /* the thread's id */
	EXPR_COMM,     /* the address of the task's name */
	EXPR_TIME,     /* CLOCK_MONOTONIC, in nanoseconds */
	EXPR_AT_ENTRY, /* in a return probe: what `left` was at the function's entry */
	EXPR_LOAD,     /* of `size` bytes from the address `left` */
	EXPR_CAST,     /* the low `size` bytes of `left` */
	EXPR_OPERATOR, /* never a signed division or shift, which older BPF and bpftrace lack */
};

struct expr {
	enum expr_kind kind;
	enum operator_kind op;
	uint8_t size;
	bool is_signed; /* a load or a cast extends the sign */
	bool is_user;   /* a load is from user memory */
	uint64_t number;
	const struct arch_register *reg;
	const char *symbol;  /* a name that kallsyms has once */
	struct image *image; /* that has the symbol */
	const struct expr *left, *right;
	unsigned nodes; /* of the tree, which may have one node in several places */
};

struct expr_builder {
	struct kernel *kernel;
	struct arena *arena;
	const char *unavailable; /* the first reason why what was built is of no use; or NULL */
};

const struct expr *expr_new(struct expr_builder *builder, struct expr expr);
const struct expr *expr_constant(struct expr_builder *builder, uint64_t number);
/* Sets the builder's `unavailable`, and gives 0. */
const struct expr *expr_unavailable(struct expr_builder *builder, const char *why);
const struct expr *expr_register(struct expr_builder *builder, unsigned dwarf_number);
const struct expr *expr_address(struct expr_builder *builder, struct image_place at);
const struct expr *expr_operator(struct expr_builder *builder, enum operator_kind op,
                                 const struct expr *left, const struct expr *right);
const struct expr *expr_plus(struct expr_builder *builder, const struct expr *left, int64_t offset);
const struct expr *expr_load(struct expr_builder *builder, const struct expr *address,
                             unsigned size, bool is_user);

/*
 * The number that a read records, given its x: see struct pointer_chain. For a string or an array
 * that is x itself, the address.
 */
const struct expr *expr_finish_read(struct expr_builder *builder, const struct expr *x,
                                    const struct read *read);
const struct expr *expr_of_chain(struct expr_builder *builder, const struct pointer_chain *chain);

/* Where a member of one of vmlinux's structs is, for a `path` such as "d_name.name". */
int64_t expr_offsetof(struct expr_builder *builder, const char *tag, const char *path);

/* Calls `visit` for each node, the operands first. */
void expr_walk(const struct expr *expr, void (*visit)(const struct expr *, void *), void *context);

/* The second unit of a kernel with BTF: namesakes of the first's functions, and a system call. */
#include "btf/shapes.h"

#define NOINLINE __attribute__((noinline))

typedef unsigned short umode_t;

struct second_unit {
	umode_t member;
} second_unit;

long before(int value)
{
	return sink(value) + 4;
}

static NOINLINE long may_create(struct inode *dir, long class)
{
	return sink(class, dir) + 5;
}

static NOINLINE long shared(long padding, long second_only)
{
	return sink(padding, second_only) + 6;
}

long (*second_callbacks[])() = { may_create, shared };

struct pt_regs {
	long words[31];
};

#ifdef __x86_64__
long __x64_sys_open(const struct pt_regs *regs)
#else
long __arm64_sys_open(const struct pt_regs *regs)
#endif
{
	return may_create((void *)regs->words[0], regs->words[1]) + shared(regs->words[2], 1);
}

static const char *types[] = { "const char *",
	                       "struct inode __attribute__((btf_type_tag(\"user\"))) *", "umode_t",
	                       "unsigned long" };
static const char *names[] = { "filename", "inode", "mode", "flags" };

struct syscall_metadata {
	const char *name;
	int syscall_nr, nb_args;
	const char **types, **args;
} metadata = { "sys_open", -1, 4, types, names };

#include "tracefs/fetcharg.h"

#include <inttypes.h>

#include "kernel/naming.h"

static void put_offset(struct buffer *out, int64_t offset, bool is_user)
{
	buffer_put_u8(out, offset < 0 ? '-' : '+');
	if (is_user)
		buffer_put_u8(out, 'u');
	if (offset < 0)
		buffer_printf(out, "%" PRIu64, -(uint64_t)offset);
	else
		buffer_put_decimal(out, offset);
}

static const char *check_per_cpu(const struct kernel_features *features,
                                 const struct pointer_chain *chain)
{
	for (size_t i = 0; i <= chain->load_count; i++) {
		if (!chain_access(chain, i).is_per_cpu)
			continue;
		if (!features->this_cpu)
			return "it is per-CPU data, which this kernel's probes cannot find";
		/* parse_probe_arg_nested: this_cpu_ptr(@SYM) takes the address of SYM. */
		if (i == 1 && chain->base == CHAIN_SYMBOL && !chain->loads[0].is_per_cpu)
			return "the kernel's this_cpu_ptr cannot take a pointer from a global "
			       "variable";
	}
	return NULL;
}

/* Sets `anchor` for a chain that starts at a symbol. */
static const char *check_base(struct kernel *kernel, const struct pointer_chain *chain,
                              struct anchor *anchor)
{
	if (chain->base == CHAIN_COMPUTED)
		return "it is computed from other values, which only BPF can do";

	const char *why = check_per_cpu(&kernel->features, chain);
	if (why)
		return why;
	if (chain->base == CHAIN_CURRENT && !kernel->features.current)
		return "this kernel's probes cannot find the current task ($comm gives its name)";
	if (chain->base == CHAIN_ENTRY_REGISTER && !kernel->features.entry_args_on_return)
		return "this kernel's return probes cannot read a function's arguments";
	if (chain->base == CHAIN_SYMBOL &&
	    !kernel_name_data(kernel, chain->symbol.image, chain->symbol.place, anchor))
		return NO_NAME_FOR_DATA;
	return NULL;
}

const char *fetcharg_base_unavailable(struct kernel *kernel, const struct pointer_chain *chain)
{
	return check_base(kernel, chain, &(struct anchor){ 0 });
}

/* The fetch syntax adds an offset only to load from the sum, and extends no sign. */
static const char *check_shape(const struct kernel_features *features, const struct read *read)
{
	if (read->count > MAX_ARRAY_LENGTH)
		return ARRAY_TOO_LONG;
	if (read_is_constant(read))
		return features->immediates
		               ? NULL
		               : "it is a constant here, and this kernel has no immediates";
	if (read->format == READ_SIGNED && read->bit_size)
		return "it is signed, and the kernel cannot extend the sign of part of a word (:u "
		       "gives its bits)";
	if (read->in_memory)
		return NULL;
	if (read->chain.base == CHAIN_SYMBOL && !read->chain.load_count)
		return "it is the address of a symbol, which a probe can follow but not record";
	if (read->chain.last.offset)
		return "it is another value plus a constant, which a probe can follow but not "
		       "record";
	return NULL;
}

static void put_immediate(struct buffer *out, const struct read *read)
{
	int64_t value = read->chain.last.offset;

	if (read->format == READ_SIGNED)
		buffer_printf(out, "\\%" PRId64, value);
	else if ((read->format == READ_UNSIGNED && !read->bit_size) || (uint64_t)value < 10)
		buffer_printf(out, "\\%" PRIu64, (uint64_t)value);
	else
		buffer_printf(out, "\\0x%" PRIx64, (uint64_t)value);
}

/* The chain's loads, and then the access that reads a value in memory. */
static struct access access_of(const struct kernel_features *features, const struct read *read,
                               size_t index)
{
	bool is_last = index == read->chain.load_count;
	struct access access = chain_access(&read->chain, index);

	/* Until they had a syntax for it, kernels read user memory like their own. */
	if (!features->user_memory || (is_last && read->format == READ_USTRING && !read->count))
		access.is_user = false;
	return access;
}

static void put_register(struct buffer *out, const struct arch *arch,
                         const struct pointer_chain *chain)
{
	const struct calling_convention *convention = arch->convention;

	if (chain->base == CHAIN_RETVAL && convention && convention->may_negate_retval) {
		buffer_printf(out, "%%%s",
		              arch_register_by_number(arch, convention->result_register)->name);
	} else if (chain->base == CHAIN_RETVAL) {
		buffer_append_string(out, "$retval");
	} else if (chain->base == CHAIN_CURRENT) {
		buffer_append_string(out, "$current");
	} else if (chain->base == CHAIN_ENTRY_REGISTER) {
		buffer_printf(out, "$arg%d", abi_argument_index(convention, chain->reg) + 1);
	} else {
		buffer_put_u8(out, '%');
		buffer_append_string(out, arch_register_by_number(arch, chain->reg)->name);
	}
}

static void put_symbol(struct buffer *out, struct anchor symbol, int64_t offset)
{
	offset = (int64_t)((uint64_t)offset + (uint64_t)symbol.offset);
	buffer_put_u8(out, '@');
	buffer_append_string(out, symbol.symbol);
	if (offset)
		put_offset(out, offset, false);
}

/* The value after the first `count` accesses. */
static void put_accesses(struct buffer *out, const struct kernel *kernel, const struct read *read,
                         struct anchor symbol, size_t count)
{
	if (!count) {
		put_register(out, kernel->arch, &read->chain);
		return;
	}

	struct access access = access_of(&kernel->features, read, count - 1);
	/* @SYM+OFF is a base and a first access in one. */
	if (count == 1 && read->chain.base == CHAIN_SYMBOL) {
		buffer_append_string(out, access.is_per_cpu ? "+0(this_cpu_ptr(" : "");
		put_symbol(out, symbol, access.offset);
		buffer_append_string(out, access.is_per_cpu ? "))" : "");
		return;
	}
	put_offset(out, access.offset, access.is_user);
	buffer_append_string(out, access.is_per_cpu ? "(this_cpu_ptr(" : "(");
	put_accesses(out, kernel, read, symbol, count - 1);
	buffer_append_string(out, access.is_per_cpu ? "))" : ")");
}

static void put_fetch(struct buffer *out, const struct kernel *kernel, const struct read *read,
                      struct anchor symbol)
{
	bool is_per_cpu_address = !read->in_memory && read->chain.last.is_per_cpu;

	buffer_append_string(out, is_per_cpu_address ? "this_cpu_ptr(" : "");
	put_accesses(out, kernel, read, symbol, read->chain.load_count + read->in_memory);
	buffer_append_string(out, is_per_cpu_address ? ")" : "");
}

/* The nearest format that the kernel has a type for. */
static enum read_format supported_format(const struct kernel_features *features,
                                         enum read_format format)
{
	if (format == READ_SYMSTR && !features->symstr_type)
		format = READ_SYMBOL;
	if (format == READ_SYMBOL && !features->symbol_type)
		format = READ_HEX;
	/* Before the x types, the u types printed in hexadecimal. */
	if ((format == READ_HEX && !features->hex_types) ||
	    (format == READ_CHAR && !features->char_type))
		return READ_UNSIGNED;
	return format == READ_USTRING && !features->user_memory ? READ_STRING : format;
}

static const char *type_of(const struct kernel_features *features, const struct read *read,
                           struct arena *arena)
{
	const char *type = read_type_name(supported_format(features, read->format), read->size);

	if (read->bit_size)
		type = arena_printf(arena, "b%u@%u/%u", read->bit_size, read->bit_offset,
		                    read->size * 8U);
	return read->count ? arena_printf(arena, "%s[%" PRIu32 "]", type, read->count) : type;
}

const char *fetcharg_from_text(const struct fetch_context *context, const char *fetch,
                               const char *type, struct fetcharg *fetcharg)
{
	const char *why = NULL;

	*fetcharg = (struct fetcharg){ .fetch = fetch, .type = type };
	return kernel_parse_typed_fetch(context, fetch, type, &fetcharg->parsed, &why) == ACCEPTED
	               ? NULL
	               : why;
}

const char *fetcharg_from_read(const struct fetch_context *context, const struct read *read,
                               struct arena *arena, struct fetcharg *fetcharg)
{
	struct kernel *kernel = context->kernel;
	CLEANUP(buffer_free) struct buffer fetch = { 0 };
	struct anchor symbol = { 0 };
	const char *why =
		check_base(kernel, &read->chain, &symbol) ?: check_shape(&kernel->features, read);

	if (why)
		return why;
	if (read_is_constant(read))
		put_immediate(&fetch, read);
	else
		put_fetch(&fetch, kernel, read, symbol);
	return fetcharg_from_text(context, arena_strdup(arena, buffer_string(&fetch)),
	                          type_of(&kernel->features, read, arena), fetcharg);
}

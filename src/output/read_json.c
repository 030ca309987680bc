#include "output/read_json.h"

static const char *const base_names[] = {
	[CHAIN_ZERO] = "constant",
	[CHAIN_REGISTER] = "register",
	[CHAIN_ENTRY_REGISTER] = "entry_register",
	[CHAIN_RETVAL] = "retval",
	[CHAIN_SYMBOL] = "symbol",
	[CHAIN_CURRENT] = "current",
};

static const char *const format_names[] = {
	[READ_UNTYPED] = "untyped", [READ_UNSIGNED] = "unsigned", [READ_SIGNED] = "signed",
	[READ_HEX] = "hex",         [READ_CHAR] = "char",         [READ_SYMBOL] = "symbol",
	[READ_SYMSTR] = "symstr",   [READ_DENTRY] = "dentry",     [READ_FILE] = "file",
	[READ_STRING] = "string",   [READ_USTRING] = "ustring",
};

static void set_base(json_t *object, struct kernel *kernel, const struct pointer_chain *chain)
{
	struct anchor anchor;

	json_set(object, "base", json_string(base_names[chain->base]));
	if (chain->base == CHAIN_REGISTER || chain->base == CHAIN_ENTRY_REGISTER)
		json_set(object, "register",
		         json_string(arch_register_by_number(kernel->arch, chain->reg)->name));
	if (chain->base == CHAIN_SYMBOL &&
	    kernel_name_data(kernel, chain->symbol.image, chain->symbol.place, &anchor)) {
		json_set(object, "module", json_module(chain->symbol.image));
		json_set(object, "symbol", json_safe_string(anchor.symbol));
		json_set(object, "symbol_offset", json_integer(anchor.offset));
	}
}

static void set_access(json_t *object, struct access access)
{
	json_set(object, "offset", json_integer(access.offset));
	json_set(object, "user", json_boolean(access.is_user));
	if (access.is_per_cpu)
		json_set(object, "per_cpu", json_true());
}

static void set_chain(json_t *object, const struct read *read)
{
	json_t *loads = json_array();

	for (uint32_t i = 0; i < read->chain.load_count; i++) {
		json_t *load = json_object();

		set_access(load, read->chain.loads[i]);
		json_array_append_new(loads, load);
	}
	json_set(object, "loads", loads);
	set_access(object, read->chain.last);
	json_set(object, "memory", json_boolean(read->in_memory));
}

json_t *json_read(struct kernel *kernel, const struct argument *argument)
{
	const struct read *read = &argument->read;
	json_t *object = json_object();

	if (argument->spec->kind == ARGUMENT_RAW || argument->spec->kind == ARGUMENT_DURATION) {
		json_set(object, "base",
		         json_string(argument->spec->kind == ARGUMENT_RAW ? "raw" : "duration"));
		return object;
	}
	set_base(object, kernel, &read->chain);
	if (read_is_constant(read))
		json_set(object, "value", json_hex((uint64_t)read->chain.last.offset));
	else
		set_chain(object, read);
	json_set(object, "format", json_string(format_names[read->format]));
	json_set(object, "size", json_integer(read->size));
	json_set(object, "signed", json_boolean(read->format == READ_SIGNED));
	if (read->bit_size) {
		json_set(object, "bit_offset", json_integer(read->bit_offset));
		json_set(object, "bit_size", json_integer(read->bit_size));
	}
	if (read->count)
		json_set(object, "count", json_integer(read->count));
	return object;
}

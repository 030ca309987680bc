#include "values/convention.h"

#include "base/str.h"
#include "kernel/naming.h"
#include "target/symbols.h"
#include "values/value.h"

enum {
	WORD = 8,
	MAX_REGISTER_AGGREGATE = 2 * WORD,
	MAX_CLASSIFIED_MEMBERS = 1024
};

int argument_register_index(const struct arch *arch, unsigned dwarf_number)
{
	for (size_t i = 0; i < arch->argument_register_count; i++)
		if (arch->argument_registers[i] == dwarf_number)
			return (int)i;
	return -1;
}

/* What the names at a body's entry tell of the compiler's changes to it. */
struct changes {
	bool parameters;
	bool result;
	bool is_local; /* the compiler saw every caller, and clang then changes a function unsaid */
};

static bool is_rename(const char *suffix)
{
	return (starts_with(suffix, ".llvm.") || starts_with(suffix, ".lto_priv.")) &&
	       !strchr(strchr(suffix + 1, '.') + 1, '.');
}

static struct changes changes_of(const struct probe_context *context)
{
	const struct site *site = context->site;
	/* On arm64 the DWARF's entry can lie past the symbol. */
	place_t entry = MIN(site->at.place, context->body_entry);
	struct symbol_group group = image_symbols_at(site->at.image, entry);
	bool is_unknown = !group.count || group.symbols[0].place != entry ||
	                  context->function->has_own_convention;
	struct changes changes = { is_unknown, is_unknown, true };

	for (size_t i = 0; i < group.count; i++) {
		const char *suffix = strchr(group.symbols[i].name, '.');

		if (!suffix)
			changes.is_local &= group.symbols[i].binding == BINDING_LOCAL;
		if (!suffix || is_rename(suffix) || streq(suffix, ".localalias"))
			continue;
		changes.parameters = true;
		changes.result |= strstr(suffix, ".isra") || strstr(suffix, ".part");
	}
	return changes;
}

/*
 * Whether a small type is made of integers and pointers of at most a word, each aligned. Floats,
 * __int128 and packed structs follow further rules, which kernels hardly use.
 */
static bool is_plain(struct c_type type, uint64_t bit_offset, unsigned *budget)
{
	type = c_type_defined(type);

	const struct type *bare = c_type_bare(type);
	if (!*budget)
		return false;
	--*budget;
	switch (bare->kind) {
	case TYPE_POINTER:
		return bit_offset % 64 == 0;
	case TYPE_INTEGER:
	case TYPE_ENUM:
		return bare->size && bare->size <= WORD && bit_offset % (bare->size * 8) == 0;
	case TYPE_ARRAY:
		return is_plain(c_type_target(type), bit_offset, budget);
	case TYPE_STRUCT:
	case TYPE_UNION:
		vec_for_each(member, &bare->members)
			if (!member->bit_size && !is_plain(c_type_with_id(type, member->type),
			                                   bit_offset + member->bit_offset, budget))
				return false;
		return true;
	default:
		return false;
	}
}

/* False if the type's size, or the way that it is passed, is not known. */
static bool passed_size(struct c_type type, uint64_t *size)
{
	unsigned budget = MAX_CLASSIFIED_MEMBERS;

	return c_type_size(type, size) && *size <= INT32_MAX && is_plain(type, 0, &budget);
}

/* Hands out registers and stack slots to one argument after another. */
struct allocator {
	const struct arch *arch;
	struct arena *arena;
	size_t registers; /* used so far */
	int64_t stack;    /* bytes used so far */
};

static struct piece next_register(struct allocator *allocator)
{
	static const int64_t zero;

	return (struct piece){ .base = BASE_REGISTER,
		               .reg = allocator->arch->argument_registers[allocator->registers++],
		               .offsets = &zero };
}

static struct piece next_slots(struct allocator *allocator, size_t words)
{
	int64_t *offsets = arena_array(allocator->arena, int64_t, 2);

	offsets[0] = allocator->stack;
	allocator->stack += (int64_t)words * WORD;
	return (struct piece){ .base = BASE_FRAME, .in_memory = true, .offsets = offsets };
}

static const struct location *allocate(struct allocator *allocator, uint64_t size)
{
	const struct arch *arch = allocator->arch;
	bool by_reference = size > MAX_REGISTER_AGGREGATE && arch->large_arguments_by_reference;
	size_t words = by_reference ? 1 : (size + WORD - 1) / WORD;
	struct location *location = arena_new(allocator->arena, struct location);
	struct piece *pieces = arena_array(allocator->arena, struct piece, 2);

	*location = (struct location){ .piece_count = 1, .pieces = pieces };
	if (!words) {
		pieces[0] = (struct piece){ .base = BASE_OPTIMIZED_OUT };
	} else if (words > 2 || allocator->registers + words > arch->argument_register_count) {
		if (arch->spill_closes_registers)
			allocator->registers = arch->argument_register_count;
		pieces[0] = next_slots(allocator, words);
		pieces[0].loads = by_reference;
	} else {
		location->piece_count = (uint32_t)words;
		for (size_t i = 0; i < words; i++) {
			pieces[i] = next_register(allocator);
			pieces[i].size = words > 1 ? WORD : 0;
			pieces[i].in_memory = by_reference;
		}
	}
	return location;
}

/* Whether the compiler's own word on a parameter at the entry names another argument register. */
static bool contradicts(const struct probe_context *context, const struct variable *parameter,
                        const struct location *expected)
{
	place_t entry = context->body_entry;
	const struct location *stated = location_at(parameter, (struct location_view){ entry, 0 });

	if (!stated || stated->pieces[0].base != BASE_REGISTER ||
	    argument_register_index(context->kernel->arch, stated->pieces[0].reg) < 0)
		return false;
	return expected->pieces[0].base != BASE_REGISTER ||
	       expected->pieces[0].reg != stated->pieces[0].reg;
}

/*
 * clang passes nothing for a word of a parameter that is unused or constant, and keeps the
 * function's name. A word that is in a register or in the frame at some point was passed.
 */
static bool may_be_dropped(const struct variable *parameter, uint64_t size)
{
	bool has_first = false, has_second = size <= WORD || size > MAX_REGISTER_AGGREGATE;

	for (uint32_t i = 0; i < parameter->location_count; i++) {
		const struct location *location = &parameter->locations[i];
		uint64_t start = 0;

		for (const struct piece *piece = location->pieces;
		     piece < location->pieces + location->piece_count; start += piece++->size) {
			if (piece->base != BASE_REGISTER && piece->base != BASE_FRAME &&
			    piece->base != BASE_COMPUTED)
				continue;
			has_first |= start < WORD;
			has_second |= !piece->size || start + piece->size > WORD;
		}
	}
	return !has_first || !has_second;
}

static bool reserve_result_pointer(const struct probe_context *context, struct c_type result,
                                   struct allocator *allocator)
{
	uint64_t size;

	if (c_type_bare(result)->kind == TYPE_VOID ||
	    !context->kernel->arch->result_pointer_is_argument)
		return true;
	if (!c_type_size(result, &size))
		return false;
	allocator->registers = size > MAX_REGISTER_AGGREGATE;
	return allocator->registers || passed_size(result, &size);
}

const struct location *convention_location(const struct probe_context *context,
                                           const struct variable *parameter)
{
	const struct site *site = context->site;
	struct c_type result = { site->at.image, context->unit, context->function->result };
	struct allocator allocator = { .arch = context->kernel->arch, .arena = context->arena };
	struct changes changes = changes_of(context);
	bool is_clang = built_by_clang(context);
	const struct location *found = NULL;
	uint64_t size;

	if (changes.parameters || !reserve_result_pointer(context, result, &allocator))
		return NULL;
	vec_for_each(each, &context->function->variables) {
		if (!each->is_parameter || !passed_size(c_type_with_id(result, each->type), &size))
			break;
		if (!found && is_clang && size && (changes.is_local || each == parameter) &&
		    may_be_dropped(each, size))
			return NULL;

		const struct location *location = allocate(&allocator, size);
		if (size && contradicts(context, each, location))
			return NULL;
		if (each == parameter)
			found = location;
	}
	return found;
}

/*
 * A kernel with BTF refuses $retval where the line's symbol returns nothing, and a module's
 * function may have to be placed from such a neighbour.
 */
static struct operand result_word(const struct probe_context *context)
{
	const struct site *site = context->site;
	struct anchor anchor;

	if (is_module(site->at.image) &&
	    kernel_name_code(context->kernel, site->at.image, site->at.place, &anchor) &&
	    anchor.offset)
		return register_operand(context, context->kernel->arch->result_register);
	return operand_named(RESULT_NAME);
}

operand_vec convention_result(const struct probe_context *context, struct c_type type)
{
	const struct arch *arch = context->kernel->arch;
	struct operand first = result_word(context);
	uint64_t size;

	if (changes_of(context).result)
		first = operand_missing(
			arena_printf(context->arena,
		                     "the compiler may have removed the result from this copy (%s "
		                     "reads its register)",
		                     register_operand(context, arch->result_register).text));
	else if (c_type_size(type, &size) && size > MAX_REGISTER_AGGREGATE)
		first = arch->result_pointer_is_argument
		                ? operand_follow(first, false)
		                : operand_missing(
					  "the result's address is not kept until the return");
	else if (!passed_size(type, &size))
		first = operand_missing("it is not known where a result of this type is returned");
	else if (size > WORD)
		first.size = WORD;

	operand_vec parts = one_part(first, context->arena);
	if (first.size)
		vec_push_in(context->arena, &parts,
		            register_operand(context, arch->second_result_register));
	return parts;
}

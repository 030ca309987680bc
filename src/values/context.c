#include "values/context.h"

#include "base/str.h"
#include "kernel/naming.h"
#include "target/code.h"
#include "target/debug.h"

enum {
	MAX_PROLOGUE = 1024,      /* bytes; no line rows are read further from the entry */
	MAX_FRAME_INSTRUCTION = 7 /* bytes of x86's `sub $N, %rsp` */
};

static void find_entry(struct probe_context *context)
{
	const struct site *site = context->site;
	const struct instance *root = site->body ? site->body->instances.items : NULL;
	place_t entry = root ? root->entry : site->at.place;

	/* gcc's DWARF for arm64 starts a function after its patchable nops. */
	if (root && site->is_entry && !site_is_inlined(site) && site->at.place < entry)
		context->position = (struct location_view){ entry, root->entry_view };

	place_t start = context->position.place;
	context->body_entry = entry;
	context->padding_end = start - entry < MAX_PROLOGUE
	                               ? image_entry_padding_end(site->at.image, entry)
	                               : entry;
	/* The first instruction after the padding can also be the head of a loop. */
	context->is_body_entry =
		(start == entry || (start > entry && start < context->padding_end)) &&
		context->place >= MIN(site->at.place, entry) &&
		context->place <= context->padding_end;
}

struct probe_context probe_context_at(struct kernel *kernel, const struct site *site, place_t place,
                                      bool is_return, struct arena *arena)
{
	struct prototype prototype = site_prototype(site, arena);
	struct probe_context context = { .kernel = kernel,
		                         .site = site,
		                         .place = place,
		                         .is_return = is_return,
		                         .arena = arena,
		                         .position = { site->at.place, site->view },
		                         .unit = prototype.unit,
		                         .function = prototype.scope,
		                         .locals = site_locals(site, arena) };

	if (context.function)
		find_entry(&context);
	return context;
}

bool built_by_clang(const struct probe_context *context)
{
	return strstr(image_unit(context->site->at.image, context->unit)->producer, "clang");
}

/* clang marks the prologue's end. gcc does not: there it is the first statement past the entry. */
bool is_in_prologue(const struct probe_context *context)
{
	place_t entry = context->body_entry;

	if (context->is_body_entry)
		return true;
	if (context->place - entry >= MAX_PROLOGUE)
		return false;

	bool is_marked = built_by_clang(context);
	line_vec rows = image_lines_in(context->site->at.image,
	                               (struct range){ entry, context->place + 1 }, context->arena);
	vec_for_each(row, &rows)
		if (is_marked ? row->ends_prologue
		              : row->is_statement && row->place > context->padding_end)
			return false;
	return true;
}

/* How far below its place at the entry the stack pointer is. False if the CFI does not tell. */
static bool stack_depth(const struct probe_context *context, place_t place, int64_t *depth)
{
	const struct arch *arch = context->kernel->arch;
	struct frame_rule rule;

	if (!image_frame_at(context->site->at.image, place, &rule) ||
	    rule.reg != arch->stack_pointer)
		return false;
	*depth = rule.offset - (int64_t)arch->stack_arguments_offset;
	return true;
}

/* The depth at which the stack comes to rest, for a frame that is made after early returns. */
static int64_t late_frame_depth(const struct probe_context *context, struct range code)
{
	int64_t depth = 0, next;
	place_t since = code.start;

	for (place_t place = code.start; place < code.end && stack_depth(context, place, &next);
	     place++) {
		if (next < depth || (depth && place - since > MAX_FRAME_INSTRUCTION))
			break;
		if (next != depth)
			since = place;
		depth = next;
	}
	return depth;
}

static int64_t whole_frame_depth(const struct probe_context *context)
{
	const struct instance *root = context->site->body->instances.items;
	struct range start = { context->body_entry, context->body_entry + MAX_PROLOGUE };
	line_vec rows = image_lines_in(context->site->at.image, start, context->arena);
	int64_t depth = 0;

	vec_for_each(row, &rows) {
		if (row->ends_prologue) {
			stack_depth(context, row->place, &depth);
			break;
		}
	}
	return depth || !root->range_count ? depth : late_frame_depth(context, root->ranges[0]);
}

bool has_no_frame(const struct probe_context *context)
{
	int64_t depth;

	return stack_depth(context, context->place, &depth) && !depth;
}

bool is_stack_displaced(const struct probe_context *context)
{
	int64_t depth;

	return context->site->body && stack_depth(context, context->place, &depth) &&
	       depth != whole_frame_depth(context);
}

struct operand register_operand(const struct probe_context *context, unsigned dwarf_number)
{
	const struct arch_register *found =
		arch_register_by_number(context->kernel->arch, dwarf_number);

	if (!found)
		return operand_missing("it is in a register that probes cannot read");
	return operand_named(arena_printf(context->arena, "%%%s", found->name));
}

static struct operand frame_operand(const struct probe_context *context)
{
	const struct arch *arch = context->kernel->arch;
	struct frame_rule rule = { arch->stack_pointer, (int32_t)arch->stack_arguments_offset };

	if (!context->is_body_entry &&
	    !image_frame_at(context->site->at.image, context->place, &rule))
		return operand_missing(
			"it is on the stack, and the frame's address is not known here");

	struct operand frame = register_operand(context, rule.reg);
	operand_add(&frame, rule.offset);
	return frame;
}

static bool is_init_section(struct image *image, place_t place)
{
	const struct section *section = section_of(image_sections(image), place);

	return section && starts_with(section->name, ".init");
}

static struct operand place_operand(const struct probe_context *context, struct image *image,
                                    place_t place)
{
	const struct section *section = section_of(image_sections(image), place);
	struct anchor anchor;

	if (section && starts_with(section->name, ".data..percpu"))
		return operand_missing("it is a per-CPU variable, which probes cannot find");
	if (is_init_section(image, place) &&
	    (image != context->site->at.image || !is_init_section(image, context->place)))
		return operand_missing("it is init data, which has been freed");
	if (!section || !kernel_name_data(context->kernel, image, place, &anchor))
		return operand_missing("no symbol in its section has a name that is known to be "
		                       "unique among the kernel and its modules");
	return (struct operand){ .start = START_SYMBOL,
		                 .text = anchor.symbol,
		                 .offsets = { anchor.offset } };
}

static struct operand base_operand(const struct probe_context *context, struct image *image,
                                   const struct piece *piece)
{
	switch (piece->base) {
	case BASE_CONSTANT:
		return (struct operand){ .start = START_ZERO };
	case BASE_REGISTER:
		return register_operand(context, piece->reg);
	case BASE_ENTRY_REGISTER:
		return context->is_body_entry
		               ? register_operand(context, piece->reg)
		               : operand_missing("optimized out: only the function's entry had it");
	case BASE_FRAME:
		return frame_operand(context);
	case BASE_PLACE:
		return place_operand(context, image, piece->place);
	case BASE_OPTIMIZED_OUT:
		return operand_missing("optimized out");
	case BASE_COMPUTED:
		return operand_missing("it is computed from other values");
	case BASE_IMPLICIT_POINTER:
		return operand_missing("it points at something that is not in memory");
	case BASE_UNINITIALIZED:
		return operand_missing("it is not set yet");
	default:
		return operand_missing("its location is described in a way that is not understood");
	}
}

static struct operand piece_operand(const struct probe_context *context, struct image *image,
                                    const struct piece *piece)
{
	struct operand operand = base_operand(context, image, piece);

	if (operand.unavailable)
		return operand;
	operand_add(&operand, piece->offsets[0]);
	operand.loads = MIN(piece->loads, MAX_LOADS);
	memcpy(operand.offsets + 1, piece->offsets + 1, operand.loads * sizeof(*piece->offsets));
	operand.in_memory = piece->in_memory;
	operand.width = 0;
	if (piece->in_memory)
		return operand;

	unsigned known = piece->loads && piece->load_size ? MIN(piece->load_size, 8) * 8U : 64;
	if (known < 64 && piece->offsets[operand.loads])
		return operand_missing("it is computed from other values");
	operand.shift = piece->bit_count ? piece->bit_shift : 0;
	if (operand.shift >= known)
		return (struct operand){ .start = START_ZERO, .width = 64 };
	operand.width = MIN(piece->bit_count ? piece->bit_count : known, known - operand.shift);
	return operand;
}

operand_vec location_operands(const struct probe_context *context, struct image *image,
                              const struct location *location)
{
	size_t count = location->piece_count;
	operand_vec parts = { arena_array(context->arena, struct operand, count), count, count };

	for (size_t i = 0; i < count; i++) {
		parts.items[i] = piece_operand(context, image, &location->pieces[i]);
		parts.items[i].size = location->pieces[i].size;
	}
	return parts;
}

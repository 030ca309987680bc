#include "values/context.h"

#include <string.h>

#include "base/str.h"
#include "target/btf.h"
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
	if (root && site_is_out_of_line(site) && site->at.place < entry)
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

/* All is as at the callee's entry, except that a call may have yet to push its return address. */
static struct probe_context context_of_call(const struct site *call, struct arena *arena)
{
	struct probe_context context =
		probe_context_at(call->callee, call->callee->at.place, PROBE_KPROBE, arena);

	if (context.arch->convention && !(call->call_flags & CALL_IS_TAIL))
		context.unpushed_bytes = context.arch->convention->return_address_size;
	return context;
}

struct probe_context probe_context_at(const struct site *site, place_t place, enum probe_kind kind,
                                      struct arena *arena)
{
	if (site->callee)
		return context_of_call(site, arena);

	struct prototype prototype = site_prototype(site, arena);
	struct probe_context context = { .arch = site->at.image->arch,
		                         .site = site,
		                         .place = place,
		                         .kind = kind,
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
	if (context->unit == NO_UNIT)
		return btf_is_from_clang(context->site->at.image);

	/* gcc's producer is long, as it has all the options. */
	const char *producer = image_unit(context->site->at.image, context->unit)->producer;
	return !starts_with(producer, "GNU ") && strstr(producer, "clang");
}

bool built_by_rustc(const struct probe_context *context)
{
	return context->unit != NO_UNIT &&
	       strstr(image_unit(context->site->at.image, context->unit)->producer, "rustc");
}

/* The last of these options counts. -fno-var-tracking-assignments is another option. */
static bool disables_tracking(const char *producer)
{
	static const char tail[] = "var-tracking";
	bool is_disabled = false;

	for (const char *at = strstr(producer, tail); at; at = strstr(at + 1, tail))
		if (!at[strlen(tail)] || at[strlen(tail)] == ' ')
			is_disabled = at - producer >= 3 && starts_with(at - 3, "no-");
	return is_disabled;
}

/* Tracked, a parameter that stays in one register has the one that it was passed in. */
static bool stays_in_other_register(const struct calling_convention *convention,
                                    const struct variable *parameter)
{
	const struct location *only = parameter->locations;

	return parameter->location_count == 1 && location_is_whole_scope(only) &&
	       only->pieces->base == BASE_REGISTER && !only->pieces->in_memory &&
	       !only->pieces->loads && abi_argument_index(convention, only->pieces->reg) < 0;
}

/*
 * Whether gcc did not track the variables of this body: with CONFIG_DEBUG_INFO_REDUCED, or where it
 * could not follow the stack pointer. It then gives each the one register that held it for a while.
 */
static bool lacks_variable_tracking(const struct probe_context *context)
{
	const struct site *site = context->site;

	if (disables_tracking(image_unit(site->at.image, context->unit)->producer))
		return true;

	const struct scope *root = instance_scope(site->at.image, site->body, 0);
	for (size_t i = 0; root && i < root->variables.count; i++)
		if (root->variables.items[i].is_parameter &&
		    stays_in_other_register(context->arch->convention, &root->variables.items[i]))
			return true;
	return false;
}

bool is_untracked(const struct probe_context *context, struct c_type type,
                  const struct location *location)
{
	const struct calling_convention *convention = context->arch->convention;
	bool uses_register = false;

	for (uint32_t i = 0; i < location->piece_count; i++) {
		const struct piece *piece = &location->pieces[i];
		bool is_in_frame = piece->reg == convention->stack_pointer ||
		                   (piece->reg == convention->frame_pointer && piece->in_memory &&
		                    piece->offsets[0]);

		uses_register |= piece->base == BASE_REGISTER && !is_in_frame;
	}
	if (!uses_register || !context->site->body || built_by_clang(context))
		return false;
	return (location_is_whole_scope(location) && location->pieces->in_memory &&
	        type_has_members(c_type_bare(type))) ||
	       lacks_variable_tracking(context);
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
	const struct calling_convention *convention = context->arch->convention;
	struct frame_rule rule;

	if (!image_frame_at(context->site->at.image, place, &rule) ||
	    rule.reg != convention->stack_pointer)
		return false;
	*depth = rule.offset - (int64_t)convention->entry_cfa_offset;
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

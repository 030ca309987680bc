/* The back end for --format bpftrace: its limits, and the names by which it attaches. */
#include "base/str.h"
#include "bpf/bpftrace_text.h"
#include "query/enumerators.h"

enum {
	/*
	 * A program has 512 bytes of stack, on which bpftrace 0.17 keeps its variables and the
	 * arguments of printf. This much is left by the time, the task and one string in passing.
	 */
	STACK_FOR_ARGUMENTS = 336,
	STACK_FOR_MAPS = 96, /* a saved string in passing, the duration, and a filter's text */
	MAX_SEARCH_DEPTH = 3,
	ERROR_NAME_SIZE = 24,
	INET_SIZE = 24,
};

/* With its NUL, in whole words. */
static size_t longest_constant(const struct argument *argument)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	enumerator_vec constants = enum_constants(*argument->enum_type, &arena);
	size_t longest = 0;

	vec_for_each(constant, &constants)
		longest = MAX(longest, strlen(constant->name));
	return MIN((longest / 8 + 1) * 8, (size_t)BPFTRACE_STRING_SIZE);
}

/* Each value is in its variable, and printf has a copy. */
static size_t stack_bytes(const struct argument *argument)
{
	const struct read *read = &argument->read;
	size_t number = sizeof(uint64_t);

	if (read_is_string(read))
		return 2 * (size_t)BPFTRACE_STRING_SIZE;
	if (argument->display == DISPLAY_IPV6)
		return number + 2 * (size_t)INET_SIZE;
	if (read->count)
		return number +
		       read->count *
		               (number + (argument->display == DISPLAY_IPV4 ? INET_SIZE : number));
	if (argument->display == DISPLAY_IPV4)
		return number + INET_SIZE;
	if (argument->display == DISPLAY_ENUM)
		return 2 * (number + longest_constant(argument));
	return 2 * (number + (argument->display == DISPLAY_ERRNO ? ERROR_NAME_SIZE : 0));
}

/* Whether it holds something that only the kernel's own structs do. */
static bool is_kernel_object(struct c_type type, unsigned depth, struct arena *arena)
{
	static const char *const tags[] = { "list_head",       "hlist_node",   "hlist_bl_node",
		                            "rb_node",         "raw_spinlock", "mutex",
		                            "refcount_struct", "spinlock" };
	const struct type *bare = c_type_bare(type);

	if (!type_has_members(bare))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
		if (streq(bare->name, tags[i]))
			return true;

	c_member_vec members = depth ? c_type_members(type, arena) : (c_member_vec){ 0 };
	vec_for_each(member, &members)
		if (is_kernel_object(member->type, depth - 1, arena))
			return true;
	return false;
}

/*
 * gcc's debug info does not mark __user pointers, and kprobe_events tells them by their address.
 * Here that takes more lines, so they are left out where the type shows the answer.
 */
static bool may_be_user(const struct argument *argument, const struct bpf_argument *source)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct read *read = &argument->read;

	if (source->is_user || !read->in_memory)
		return false;
	if (argument->spec->kind == ARGUMENT_RAW)
		return strchr("+-", *argument->spec->raw_fetch);
	return argument->pointee && !is_kernel_object(*argument->pointee, MAX_SEARCH_DEPTH, &arena);
}

/* Arguments that were asked for by name get their room before those of $params and $vars. */
static void encode_arguments(const struct plan *plan, struct planned_site *site,
                             struct arena *arena)
{
	size_t used = site->is_latency ? STACK_FOR_MAPS : 0;

	encode_bpf_arguments(plan, site, arena);
	for (int expands = 0; expands <= 1; expands++) {
		vec_for_each(argument, &site->arguments) {
			if (argument->unavailable || argument_expands(argument->spec) != expands)
				continue;

			struct bpf_argument source = bpf_argument_of(argument, arena);
			source.may_be_user = may_be_user(argument, &source);
			argument->backend_data = arena_copy(arena, &source, sizeof(source));
			if (used + stack_bytes(argument) > STACK_FOR_ARGUMENTS)
				argument->unavailable =
					"bpftrace's stack has no room for more arguments";
			else
				used += stack_bytes(argument);
		}
	}
}

/* It must fit with its NUL, and differ from what a longer string is cut to. */
static bool has_long_string(const struct filter *filter)
{
	return filter && ((filter->string && strlen(filter->string) >= BPFTRACE_STRING_SIZE - 1) ||
	                  has_long_string(filter->left) || has_long_string(filter->right));
}

static void check_name(struct planned_spec *planned, struct planned_site *site, struct arena *arena)
{
	struct anchor anchor = site->anchor;

	if (strchr(anchor_symbol(anchor, arena), '$'))
		refuse_site(site, REFUSED_NO_ANCHOR,
		            "bpftrace takes the $ in its symbol for a parameter");
	if (site->kind == PROBE_KRETPROBE && anchor.offset)
		refuse_site(site, REFUSED_NO_ANCHOR,
		            "it shares its name, and bpftrace's return probes take no offset from "
		            "another; --format c can probe it");
	if (site->refusal == ACCEPTED && anchor.module)
		vec_push_in(arena, &planned->remarks,
		            arena_printf(arena, "only bpftrace 0.20 and later can name %s:%s",
		                         anchor.module, anchor.symbol));
}

static void encode_sites(struct plan *plan, struct planned_spec *planned)
{
	vec_for_each(site, &planned->sites) {
		site->anchor =
			kernel_drop_module_prefix(plan->kernel, site->site.at.image, site->anchor);
		check_bpf_site(plan, site);
		if (has_long_string(site->filter)) {
			site->refusal = REFUSED_FILTER;
			site->refusal_detail = "bpftrace compares strings of at most 62 bytes";
		}
		if (site->anchor.symbol)
			check_name(planned, site, target_arena(plan->kernel->target));
	}
}

const struct backend bpftrace_backend = { .encode_arguments = encode_arguments,
	                                  .encode_sites = encode_sites,
	                                  .describe = describe_bpf_argument,
	                                  .base_unavailable = bpf_base_unavailable,
	                                  .computes = true };

/* The packed form is pairs of varints, `present` and `known`, for 64 flags each. */
#include "facts/feature_flags.h"

void feature_flags_pack(struct feature_flags flags, struct buffer *out)
{
	buffer_put_varint(out, flags.present);
	buffer_put_varint(out, flags.known);
}

static void set_range_known(struct feature_flags *flags, enum feature_flag first,
                            enum feature_flag last)
{
	for (enum feature_flag flag = first; flag <= last; flag++)
		set_feature_flag_known(flags, flag);
}

/* Version 1 of the indexer stored `present` alone. These are the flags that it looked for. */
static void infer_known_flags(struct feature_flags *flags)
{
	set_range_known(flags, FEATURE_WHOLE_KERNEL, FEATURE_README);
	if (has_feature_flag(*flags, FEATURE_KPROBE_EVENTS))
		set_range_known(flags, FEATURE_KPROBE_EVENTS, FEATURE_ENTRY_ARGS_ON_RETURN);
	if (shows_tracing_code(*flags))
		set_range_known(flags, FEATURE_KPROBE_EVENT_CODE, FEATURE_KASLR);
}

void *feature_flags_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct feature_flags *flags = arena_new(arena, struct feature_flags);

	(void)key;
	flags->known = flags->present = read_varint(in);
	if (reader_left(in))
		flags->known |= read_varint(in);
	else
		infer_known_flags(flags);
	/* The flags of a later dbgidx. */
	read_bytes(in, reader_left(in));
	return flags;
}

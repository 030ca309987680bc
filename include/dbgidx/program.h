/*
 * SPDX-License-Identifier: MIT
 *
 * The BPF side of `dbgidx probe --format c`. One program serves every site:
 *
 *     SEC("kprobe") int on_hit(void *ctx)
 *     {
 *             const struct dbgidx_hit *hit = dbgidx_hit(ctx);
 *             __u64 count;
 *
 *             if (hit && !dbgidx_read(hit, count, &count))
 *                     ...
 *
 * It needs the licence "GPL" or "Dual MIT/GPL", as the kernel's helpers for reading memory do.
 */
#ifndef DBGIDX_PROGRAM_H
#define DBGIDX_PROGRAM_H

#ifndef __VMLINUX_H__
#include <linux/bpf.h>
#endif

#include <bpf/bpf_helpers.h>
#include <dbgidx/tables.h>

/* What the functions below return, other than 0. */
enum {
	DBGIDX_UNAVAILABLE = -2, /* -ENOENT: this site does not have the field */
	DBGIDX_FAULT = -14, /* -EFAULT: the memory, or what the entry saved, could not be read */
	DBGIDX_WRONG_KIND = -22, /* -EINVAL: another of these functions reads it */
};

struct dbgidx_hit {
	__u32 site;  /* the index in the kernel's `sites` */
	__u32 event; /* DBGIDX_EVENT_name */
	/* The rest is private. */
	volatile __u64 address;
	__u64 values[DBGIDX_MAX_VALUES];
	__u8 faults[DBGIDX_MAX_VALUES];
	char texts[DBGIDX_MAX_TEXTS][DBGIDX_TEXT_SIZE];
};

struct dbgidx_call {
	__u64 site;
	__u64 stack_pointer;
};

#define DBGIDX_MAP(name, map_type, key_type, value_type, entries) \
	struct {                                                  \
		__uint(type, map_type);                           \
		__uint(key_size, sizeof(key_type));               \
		__uint(value_size, sizeof(value_type));           \
		__uint(max_entries, entries);                     \
	} name SEC(".maps")

/* dbgidx_prepare gives the first three their sizes. */
DBGIDX_MAP(dbgidx_sites, BPF_MAP_TYPE_ARRAY, __u32, struct dbgidx_code, 1);
DBGIDX_MAP(dbgidx_steps, BPF_MAP_TYPE_ARRAY, __u32, struct dbgidx_step, 1);
DBGIDX_MAP(dbgidx_fields, BPF_MAP_TYPE_HASH, struct dbgidx_field_key, struct dbgidx_field_value, 1);
/* The calls in progress. One whose return was missed stays until its room is needed. */
DBGIDX_MAP(dbgidx_calls, BPF_MAP_TYPE_LRU_HASH, struct dbgidx_call, struct dbgidx_hit, 4096);
/* One for each CPU will do: the kernel runs no kprobe's program within another's. */
DBGIDX_MAP(dbgidx_hits, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, struct dbgidx_hit, 1);

#define DBGIDX_INDEX(index) ((index) & (DBGIDX_MAX_VALUES - 1))

/* gcc's debug info does not mark __user pointers, so the address decides, as in kprobe_events. */
static __always_inline int dbgidx_is_user(__u64 address, __u8 flags)
{
	return flags & DBGIDX_USER || (__s64)address >= 0;
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static __always_inline long dbgidx_copy(void *to, __u32 size, __u64 from, __u8 flags)
{
	return dbgidx_is_user(from, flags) ? bpf_probe_read_user(to, size, (void *)from)
	                                   : bpf_probe_read_kernel(to, size, (void *)from);
}

static __always_inline long dbgidx_copy_string(char *to, __u32 size, __u64 from, __u8 flags)
{
	return dbgidx_is_user(from, flags) ? bpf_probe_read_user_str(to, size, (void *)from)
	                                   : bpf_probe_read_kernel_str(to, size, (void *)from);
}
/* NOLINTEND(performance-no-int-to-ptr) */

static __always_inline __u64 dbgidx_load(const struct dbgidx_step *step, __u64 address, __u8 *fault)
{
	__u64 value = 0;

	if (dbgidx_copy(&value, ((step->size - 1) & 7) + 1, address, step->flags))
		*fault = 1;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	value >>= (64 - 8 * step->size) & 63;
#endif
	return value;
}

static __always_inline __u64 dbgidx_apply(struct dbgidx_hit *hit, const struct dbgidx_step *step,
                                          __u8 *fault)
{
	__u64 a = hit->values[DBGIDX_INDEX(step->a)];
	__u64 b = hit->values[DBGIDX_INDEX(step->b)] + step->number;
	char *text = hit->texts[b & (DBGIDX_MAX_TEXTS - 1)];

	switch (step->op) {
	case DBGIDX_ADD:
		return a + b;
	case DBGIDX_SUBTRACT:
		return a - b;
	case DBGIDX_MULTIPLY:
		return a * b;
	case DBGIDX_DIVIDE:
		return b ? a / b : 0;
	case DBGIDX_MODULO:
		return b ? a % b : a;
	case DBGIDX_AND:
		return a & b;
	case DBGIDX_OR:
		return a | b;
	case DBGIDX_XOR:
		return a ^ b;
	case DBGIDX_SHIFT_LEFT:
		return a << (b & 63);
	case DBGIDX_SHIFT_RIGHT:
		return a >> (b & 63);
	case DBGIDX_EQUAL:
		return a == b;
	case DBGIDX_LESS:
		return (__s64)a < (__s64)b;
	case DBGIDX_LOAD:
		return dbgidx_load(step, a + b, fault);
	case DBGIDX_CURRENT:
		return bpf_get_current_task();
	case DBGIDX_CPU:
		return bpf_get_smp_processor_id();
	case DBGIDX_PID:
		return (__u32)bpf_get_current_pid_tgid();
	case DBGIDX_TIME:
		return bpf_ktime_get_ns();
	case DBGIDX_COPY_STRING:
		if (dbgidx_copy_string(text, DBGIDX_TEXT_SIZE, a, step->flags) < 0)
			*fault = 1;
		break;
	case DBGIDX_COPY_COMM:
		bpf_get_current_comm(text, 16);
		break;
	default:
		break;
	}
	/* The verifier allows no shift of a pointer, so read it back from memory as a number. */
	hit->address = (__u64)text;
	return hit->address;
}

/*
 * Runs the steps from `first` up to `end`. All state is in map values, which the verifier does not
 * track, so it checks each round of the loop only once.
 */
static __always_inline void dbgidx_run(struct dbgidx_hit *hit, const struct dbgidx_code *code,
                                       __u32 first, __u32 end)
{
	for (__u32 i = 0; i < DBGIDX_MAX_VALUES - DBGIDX_FIRST_STEP; i++) {
		__u32 number = first + i, key = code->first_step + number;
		const struct dbgidx_step *step = bpf_map_lookup_elem(&dbgidx_steps, &key);

		if (number >= end || !step)
			return;

		__u32 index = DBGIDX_INDEX(DBGIDX_FIRST_STEP + number);
		__u32 unused = (64 - 8 * step->size) & 63;
		__u8 *fault = &hit->faults[index];
		*fault = hit->faults[DBGIDX_INDEX(step->a)] | hit->faults[DBGIDX_INDEX(step->b)];

		__u64 value = dbgidx_apply(hit, step, fault) << unused;
		hit->values[index] = step->flags & DBGIDX_SIGNED ? (__u64)((__s64)value >> unused)
		                                                 : value >> unused;
	}
}

/* If the entry's values are gone, the hit is still reported, and those fields fault. */
static __always_inline void dbgidx_restore(struct dbgidx_hit *hit, const struct dbgidx_call *call)
{
	const struct dbgidx_hit *saved = bpf_map_lookup_elem(&dbgidx_calls, call);

	if (saved) {
		bpf_probe_read_kernel(hit, sizeof(*hit), saved);
		bpf_map_delete_elem(&dbgidx_calls, call);
		return;
	}
	__builtin_memset(hit->values, 0, sizeof(hit->values));
	__builtin_memset(hit->faults, 1, sizeof(hit->faults));
	hit->faults[DBGIDX_ZERO] = hit->faults[DBGIDX_REGISTERS] = 0;
}

/*
 * Call it once, first. It gives NULL if there is nothing to report: the spec's filter does not
 * hold, or this is the entry of a call that is reported at its return. The hit lasts until the
 * program ends.
 */
static __always_inline const struct dbgidx_hit *dbgidx_hit(void *ctx)
{
	__u64 cookie = bpf_get_attach_cookie(ctx);
	__u32 zero = 0, site = (__u32)cookie;
	struct dbgidx_hit *hit = bpf_map_lookup_elem(&dbgidx_hits, &zero);
	const struct dbgidx_code *code = bpf_map_lookup_elem(&dbgidx_sites, &site);
	struct dbgidx_call call = { site, 0 };

	if (!hit || !code)
		return NULL;

	/* All ones at the entry. A branch here would have the verifier check the steps twice. */
	volatile __u32 at_entry = -(__u32)(cookie >> 32);
	if (code->entry_steps) {
		bpf_probe_read_kernel(&call.stack_pointer, sizeof(call.stack_pointer),
		                      (char *)ctx + code->stack_pointer);
		call.stack_pointer += code->pushed & at_entry;
		if (!at_entry)
			dbgidx_restore(hit, &call);
	}
	hit->site = site;
	hit->event = code->event;
	hit->values[DBGIDX_REGISTERS] = (__u64)ctx;
	dbgidx_run(hit, code, code->entry_steps & ~at_entry,
	           (code->entry_steps & at_entry) | (code->step_count & ~at_entry));
	if (at_entry) {
		bpf_map_update_elem(&dbgidx_calls, &call, hit, BPF_ANY);
		return NULL;
	}
	return !code->filter || hit->values[DBGIDX_INDEX(code->filter)] ? hit : NULL;
}

static __always_inline long dbgidx_find(const struct dbgidx_hit *hit, __u32 id,
                                        enum dbgidx_kind kind, struct dbgidx_field_value *field,
                                        __u64 *value)
{
	struct dbgidx_field_key key = { hit->site, id };
	const struct dbgidx_field_value *found = bpf_map_lookup_elem(&dbgidx_fields, &key);

	*value = 0;
	if (!found)
		return DBGIDX_UNAVAILABLE;
	*field = *found;
	if (field->kind != kind)
		return DBGIDX_WRONG_KIND;
	if (hit->faults[DBGIDX_INDEX(field->index)])
		return DBGIDX_FAULT;
	*value = hit->values[DBGIDX_INDEX(field->index)];
	return 0;
}

/* A number or a pointer, extended to 64 bits as its type says. Network byte order is kept. */
static __always_inline long dbgidx_read_field(const struct dbgidx_hit *hit, __u32 id, __u64 *value)
{
	struct dbgidx_field_value field;

	return dbgidx_find(hit, id, DBGIDX_NUMBER, &field, value);
}

/* At most `size` bytes with the NUL. After a failure the string is empty. */
static __always_inline long dbgidx_read_string_field(const struct dbgidx_hit *hit, __u32 id,
                                                     char *string, __u32 size)
{
	struct dbgidx_field_value field;
	__u64 address;
	long error = dbgidx_find(hit, id, DBGIDX_STRING, &field, &address);

	*string = '\0';
	if (error)
		return error;
	return dbgidx_copy_string(string, size, address, field.flags) < 0 ? DBGIDX_FAULT : 0;
}

/* Its first `size` bytes, or all if it has fewer. An :ipv6 is an array of 16 bytes. */
static __always_inline long dbgidx_read_array_field(const struct dbgidx_hit *hit, __u32 id,
                                                    void *array, __u32 size)
{
	struct dbgidx_field_value field;
	__u64 address;
	long error = dbgidx_find(hit, id, DBGIDX_ARRAY, &field, &address);

	if (error)
		return error;

	__u64 bytes = (__u64)field.size * field.count;
	if (bytes > size)
		bytes = size;
	return dbgidx_copy(array, bytes, address, field.flags) ? DBGIDX_FAULT : 0;
}

/* The same by the field's name. A name that no spec has does not compile. */
#define dbgidx_read(hit, name, value) dbgidx_read_field(hit, DBGIDX_FIELD_##name, value)
#define dbgidx_read_string(hit, name, string, size) \
	dbgidx_read_string_field(hit, DBGIDX_FIELD_##name, string, size)
#define dbgidx_read_array(hit, name, array, size) \
	dbgidx_read_array_field(hit, DBGIDX_FIELD_##name, array, size)

#endif

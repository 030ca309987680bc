/* All the fields of a hit, whatever the specs are. Include it after the probes' header. */
#pragma once

enum {
	MAX_FIELDS = 12,
	FIELD_SIZE = 64
};

struct field_ids {
	__u32 count;
	__u32 ids[MAX_FIELDS];
};

struct record {
	__u32 site, pid;
	char comm[16];
	long errors[MAX_FIELDS];
	__u64 values[MAX_FIELDS][FIELD_SIZE / 8];
};

#ifdef DBGIDX_PROGRAM_H
static __always_inline void fill_record(struct record *record, const struct dbgidx_hit *hit,
                                        const struct field_ids *fields)
{
	record->site = hit->site;
	for (__u32 i = 0; i < MAX_FIELDS && i < fields->count; i++) {
		__u64 *value = record->values[i];
		long error = dbgidx_read_field(hit, fields->ids[i], value);

		if (error == DBGIDX_WRONG_KIND)
			error = dbgidx_read_string_field(hit, fields->ids[i], (char *)value,
			                                 FIELD_SIZE);
		if (error == DBGIDX_WRONG_KIND)
			error = dbgidx_read_array_field(hit, fields->ids[i], value, FIELD_SIZE);
		record->errors[i] = error;
	}
}
#endif

#ifndef __bpf__
#include <arpa/inet.h>
#include <stdbool.h>

static struct field_ids ids_of(const struct dbgidx_kernel *kernel, __u32 site)
{
	struct field_ids fields = { 0 };

	for (; fields.count < kernel->sites[site].field_count && fields.count < MAX_FIELDS;
	     fields.count++)
		fields.ids[fields.count] =
			kernel->fields[kernel->sites[site].first_field + fields.count].id;
	return fields;
}

static void print_number(const char *type, __u64 number)
{
	if (!strcmp(type, "char"))
		printf("'%c'", (int)number);
	else
		printf(*type == 'u'                     ? "%llu"
		       : *type == 's' && type[1] != 'y' ? "%lld"
		                                        : "0x%llx",
		       number);
}

/* As kprobe_events prints it. */
static void print_recorded(const struct dbgidx_field *field, const __u64 *value)
{
	struct dbgidx_field_value shape = field->value;

	if (shape.kind == DBGIDX_STRING)
		printf("\"%s\"", (const char *)value);
	if (shape.kind == DBGIDX_NUMBER)
		print_number(field->type, *value);
	for (size_t i = 0; i < shape.count && (i + 1) * shape.size <= FIELD_SIZE; i++) {
		__u64 number = 0,
		      sign = shape.flags & DBGIDX_SIGNED ? 1ULL << (8 * shape.size - 1) : 0;

		memcpy(&number, (const char *)value + i * shape.size, shape.size);
		putchar(i ? ',' : '{');
		print_number(field->type, (number ^ sign) - sign);
	}
	if (shape.count)
		putchar('}');
}

/* As `dbgidx trace` prints it. */
static bool print_decoded(const struct dbgidx_probes *probes, __u32 site,
                          const struct dbgidx_field *field, const __u64 *value)
{
	const char *display = field->display ?: "",
		   *name = dbgidx_enumerator(probes, site, field->id, *value);
	char text[INET6_ADDRSTRLEN];

	if (!strncmp(display, "ipv", 3))
		return printf("%s", inet_ntop(display[3] == '4' ? AF_INET : AF_INET6, value, text,
		                              sizeof(text)));
	if (!strcmp(display, "be"))
		return printf("%llu",
		              (__u64)__builtin_bswap64(*value) >> (64 - 8 * field->value.size));
	if (!strcmp(display, "errno") && *value >= -4095ULL)
		return printf("-%s", strerrorname_np((int)-*value));
	return name && printf("%s", name);
}

static void print_record(const struct dbgidx_probes *probes, const struct record *record,
                         bool decodes)
{
	const struct dbgidx_site *site = &probes->kernel->sites[record->site];

	printf("%s-%u", record->comm, record->pid);
	if (decodes)
		printf(" %s %s:%u", site->event, site->file, site->line);
	else
		printf(": %s: (%s+%u)", site->event, site->symbol, site->offset);
	for (__u32 i = 0; i < site->field_count && i < MAX_FIELDS; i++) {
		const struct dbgidx_field *field = &probes->kernel->fields[site->first_field + i];

		printf(" %s=", field->name);
		if (record->errors[i])
			printf("(fault)");
		else if (!decodes || !print_decoded(probes, record->site, field, record->values[i]))
			print_recorded(field, record->values[i]);
	}
	putchar('\n');
}
#endif

/*
 * SPDX-License-Identifier: MIT
 *
 * The host's side of `dbgidx probe --format c`. It needs libbpf 1.0 or later.
 *
 *     struct dbgidx_probes probes;
 *
 *     if (dbgidx_prepare(&probes, dbgidx_kernels, object) || bpf_object__load(object) ||
 *         dbgidx_attach(&probes, program))
 *             ...
 *     dbgidx_detach(&probes);
 *
 * Each function returns 0, or a negative errno and a sentence in `probes->error`.
 */
#ifndef DBGIDX_HOST_H
#define DBGIDX_HOST_H

#include <bpf/libbpf.h>
#include <dbgidx/tables.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

struct dbgidx_probes {
	const struct dbgidx_kernel *kernel; /* the running one's tables */
	size_t skipped;                     /* sites that need a module which is not loaded */
	char error[512];
	/* The rest is private. */
	const char *sysfs;
	struct bpf_object *object;
	struct bpf_link **links;
	size_t link_count;
};

enum {
	DBGIDX_BUILD_ID_SIZE = 2 * 64 + 1
};

__attribute__((format(printf, 3, 4))) static inline int
dbgidx_fail(struct dbgidx_probes *probes, int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(probes->error, sizeof(probes->error), format, arguments);
	va_end(arguments);
	return -error;
}

/* The NT_GNU_BUILD_ID in a file of ELF notes, in hexadecimal; empty if there is none. */
static inline void dbgidx_read_build_id(const char *path, char hex[DBGIDX_BUILD_ID_SIZE])
{
	FILE *file = fopen(path, "re");
	struct {
		__u32 name_size, size, type;
	} note;
	unsigned char bytes[4 + 64];

	*hex = '\0';
	while (file && !*hex && fread(&note, sizeof(note), 1, file) == 1) {
		size_t rest = ((note.name_size + 3UL) & ~3UL) + ((note.size + 3UL) & ~3UL);

		if (note.type != 3 || note.name_size != 4 || rest > sizeof(bytes)) {
			fseek(file, (long)rest, SEEK_CUR);
		} else if (fread(bytes, 1, rest, file) == rest && memcmp(bytes, "GNU", 4) == 0) {
			for (size_t i = 0; i < note.size; i++)
				snprintf(hex + 2 * i, 3, "%02x", bytes[4 + i]);
		}
	}
	if (file)
		fclose(file);
}

/* 1 if this build is loaded, 0 if none is, and -1 if another is. */
static inline int dbgidx_module_state(const struct dbgidx_probes *probes,
                                      const struct dbgidx_module *module)
{
	char path[4096], loaded[DBGIDX_BUILD_ID_SIZE];

	snprintf(path, sizeof(path), "%s/module/%s/notes/.note.gnu.build-id", probes->sysfs,
	         module->name);
	dbgidx_read_build_id(path, loaded);
	return !*loaded ? 0 : strcmp(loaded, module->build_id) == 0 ? 1 : -1;
}

static inline int dbgidx_check_modules(struct dbgidx_probes *probes,
                                       const struct dbgidx_kernel *kernel)
{
	for (__u32 i = 0; i < kernel->module_count; i++)
		if (dbgidx_module_state(probes, &kernel->modules[i]) < 0)
			return dbgidx_fail(probes, ENOEXEC,
			                   "the loaded module %s is not the build %s, which the "
			                   "probes are for",
			                   kernel->modules[i].name, kernel->modules[i].build_id);
	return 0;
}

/* Sets `probes->kernel` by the build-ids in `sysfs`, which is "/sys". It only reads. */
static inline int dbgidx_find_kernel(struct dbgidx_probes *probes,
                                     const struct dbgidx_kernel *kernels, const char *sysfs)
{
	char path[4096], running[DBGIDX_BUILD_ID_SIZE];
	struct utsname host;

	memset(probes, 0, sizeof(*probes));
	probes->sysfs = sysfs;
	snprintf(path, sizeof(path), "%s/kernel/notes", sysfs);
	dbgidx_read_build_id(path, running);
	uname(&host);

	int error =
		dbgidx_fail(probes, ENOEXEC, "there are no probes for this kernel: %s, build-id %s",
	                    host.release, *running ? running : "unknown");
	for (const struct dbgidx_kernel *kernel = kernels; kernel->release; kernel++) {
		if (kernel->build_id ? strcmp(kernel->build_id, running) != 0
		                     : strcmp(kernel->release, host.release) != 0 ||
		                               strcmp(kernel->machine, host.machine) != 0)
			continue;
		error = dbgidx_check_modules(probes, kernel);
		if (error)
			continue;
		if (kernel->error)
			return dbgidx_fail(probes, ENOENT, "%s: %s", kernel->release,
			                   kernel->error);
		probes->kernel = kernel;
		*probes->error = '\0';
		break;
	}
	return error;
}

static inline int dbgidx_resize(struct dbgidx_probes *probes, const char *name, __u32 entries)
{
	struct bpf_map *map = bpf_object__find_map_by_name(probes->object, name);

	if (!map || bpf_map__set_max_entries(map, entries ? entries : 1))
		return dbgidx_fail(
			probes, EINVAL,
			"the BPF object is loaded already, or does not include the probes' header");
	return 0;
}

/* Between opening the object and loading it: picks the tables, and gives the maps room for them. */
static inline int dbgidx_prepare(struct dbgidx_probes *probes, const struct dbgidx_kernel *kernels,
                                 struct bpf_object *object)
{
	int error = dbgidx_find_kernel(probes, kernels, "/sys"), saves_calls = 0;
	const struct dbgidx_kernel *kernel = probes->kernel;

	if (!kernel)
		return error;
	probes->object = object;
	for (__u32 i = 0; i < kernel->site_count; i++)
		saves_calls |= kernel->sites[i].code.entry_steps;
	if (dbgidx_resize(probes, "dbgidx_sites", kernel->site_count) ||
	    dbgidx_resize(probes, "dbgidx_steps", kernel->step_count) ||
	    dbgidx_resize(probes, "dbgidx_fields", kernel->field_count) ||
	    (!saves_calls && dbgidx_resize(probes, "dbgidx_calls", 1)))
		return -EINVAL;
	return 0;
}

/* Sets the address of each of the kernel's symbols that is there, and leaves the others at ~0. */
static inline int dbgidx_find_symbols(struct dbgidx_probes *probes, __u64 *addresses)
{
	const struct dbgidx_kernel *kernel = probes->kernel;
	FILE *file = fopen("/proc/kallsyms", "re");
	unsigned long long any = 0;
	char line[1024], *name;

	memset(addresses, 0xff, kernel->symbol_count * sizeof(*addresses));
	while (file && fgets(line, sizeof(line), file)) {
		unsigned long long address = strtoull(line, &name, 16);

		any |= address;
		if (strlen(name) < strlen(" T x"))
			continue;
		name += strlen(" T ");
		name[strcspn(name, "\t\n")] = '\0';
		for (__u32 i = 0; i < kernel->symbol_count; i++)
			if (addresses[i] == ~0ULL && strcmp(kernel->symbols[i], name) == 0)
				addresses[i] = address;
	}
	if (file)
		fclose(file);
	return any ? 0
	           : dbgidx_fail(
			     probes, EPERM,
			     "a probe reads a global, and /proc/kallsyms hides its address: see "
			     "kernel.kptr_restrict");
}

static inline int dbgidx_store(struct dbgidx_probes *probes, const char *name, const void *key,
                               size_t key_size, const void *value, size_t size)
{
	int error = bpf_map__update_elem(bpf_object__find_map_by_name(probes->object, name), key,
	                                 key_size, value, size, 0);

	return error ? dbgidx_fail(probes, -error, "cannot fill %s: %s", name, strerror(-error))
	             : 0;
}

static inline int dbgidx_store_site(struct dbgidx_probes *probes, __u32 index,
                                    const __u64 *addresses)
{
	const struct dbgidx_kernel *kernel = probes->kernel;
	const struct dbgidx_site *site = &kernel->sites[index];
	int error = dbgidx_store(probes, "dbgidx_sites", &index, sizeof(index), &site->code,
	                         sizeof(site->code));

	for (__u32 i = 0; i < site->code.step_count && !error; i++) {
		__u32 key = site->code.first_step + i;
		struct dbgidx_step step = kernel->steps[key];

		if (step.symbol && addresses[step.symbol - 1] == ~0ULL)
			return dbgidx_fail(probes, ENOENT, "/proc/kallsyms does not have %s",
			                   kernel->symbols[step.symbol - 1]);
		step.number += step.symbol ? addresses[step.symbol - 1] : 0;
		error = dbgidx_store(probes, "dbgidx_steps", &key, sizeof(key), &step,
		                     sizeof(step));
	}
	for (__u32 i = 0; i < site->field_count && !error; i++) {
		const struct dbgidx_field *field = &kernel->fields[site->first_field + i];
		struct dbgidx_field_key key = { index, field->id };

		error = dbgidx_store(probes, "dbgidx_fields", &key, sizeof(key), &field->value,
		                     sizeof(field->value));
	}
	return error;
}

static inline int dbgidx_attach_probe(struct dbgidx_probes *probes, struct bpf_program *program,
                                      __u64 cookie)
{
	const struct dbgidx_site *site = &probes->kernel->sites[(__u32)cookie];
	struct bpf_kprobe_opts options;

	memset(&options, 0, sizeof(options));
	options.sz = sizeof(options);
	options.bpf_cookie = cookie;
	options.offset = site->offset;
	options.retprobe = site->is_return && !(cookie & DBGIDX_ENTRY_COOKIE);

	struct bpf_link *link = bpf_program__attach_kprobe_opts(program, site->symbol, &options);
	if (!link) {
		int error = errno;

		return dbgidx_fail(probes, error, "%s: cannot attach to %s+%u: %s", site->event,
		                   site->symbol, site->offset, strerror(error));
	}
	probes->links[probes->link_count++] = link;
	return 0;
}

/* The probe on the entry comes first, so that no return is seen without it. */
static inline int dbgidx_attach_site(struct dbgidx_probes *probes, struct bpf_program *program,
                                     __u32 index, const __u64 *addresses)
{
	const struct dbgidx_kernel *kernel = probes->kernel;
	const struct dbgidx_site *site = &kernel->sites[index];

	for (__u32 i = site->first_need; i < site->first_need + site->need_count; i++) {
		if (dbgidx_module_state(probes, &kernel->modules[kernel->needs[i]]) != 1) {
			probes->skipped++;
			return 0;
		}
	}

	int error = dbgidx_store_site(probes, index, addresses);
	if (!error && site->code.entry_steps)
		error = dbgidx_attach_probe(probes, program, index | DBGIDX_ENTRY_COOKIE);
	return error ? error : dbgidx_attach_probe(probes, program, index);
}

static inline void dbgidx_detach(struct dbgidx_probes *probes)
{
	while (probes->link_count)
		bpf_link__destroy(probes->links[--probes->link_count]);
	free(probes->links);
	probes->links = NULL;
}

/* A probe takes two file descriptors, and a site may have two probes. */
static inline void dbgidx_allow_descriptors(__u32 site_count)
{
	struct rlimit limit;
	rlim_t wanted = 1024 + 4 * (rlim_t)site_count;

	if (site_count < 128 || getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= wanted)
		return;
	limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* Once the object is loaded: attaches the program to every site, anew. After a failure, to none. */
static inline int dbgidx_attach(struct dbgidx_probes *probes, struct bpf_program *program)
{
	const struct dbgidx_kernel *kernel = probes->kernel;
	__u64 *addresses = (__u64 *)calloc(kernel->symbol_count + 1UL, sizeof(__u64));

	dbgidx_detach(probes);
	dbgidx_allow_descriptors(kernel->site_count);
	probes->skipped = 0;
	probes->links =
		(struct bpf_link **)calloc(2UL * kernel->site_count + 1, sizeof(struct bpf_link *));
	if (!addresses || !probes->links) {
		free(addresses);
		return dbgidx_fail(probes, ENOMEM, "out of memory");
	}

	int error = dbgidx_check_modules(probes, kernel);
	if (!error && kernel->symbol_count)
		error = dbgidx_find_symbols(probes, addresses);
	for (__u32 i = 0; i < kernel->site_count && !error; i++)
		error = dbgidx_attach_site(probes, program, i, addresses);
	free(addresses);
	if (error)
		dbgidx_detach(probes);
	return error;
}

/* This kernel's name for the value of a field at a site; NULL if it is no enum, or has none. */
static inline const char *dbgidx_enumerator(const struct dbgidx_probes *probes, __u32 site,
                                            __u32 id, __u64 value)
{
	const struct dbgidx_site *at = &probes->kernel->sites[site];

	for (__u32 i = at->first_field; i < at->first_field + at->field_count; i++) {
		const struct dbgidx_field *field = &probes->kernel->fields[i];

		for (const struct dbgidx_enumerator *each = field->enumerators;
		     field->id == id && each && each->name; each++)
			if (each->value == value)
				return each->name;
	}
	return NULL;
}

#endif

#include "tracefs/run.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "base/string_list.h"
#include "tracefs/files.h"
#include "tracefs/latency.h"

#define RUN_PREFIX "dbgidx_run_"

enum {
	NAME_ATTEMPTS = 3
};

/* The first word of each line, up to any of `ends`. */
static string_vec first_words(struct trace_run *run, const char *file, const char *ends)
{
	string_vec words = { 0 };

	for (char *rest = read_kernel_file(&run->arena, run->root, file); rest && *rest;) {
		char *line = strsep(&rest, "\n");

		line += strspn(line, " ");
		vec_push_in(&run->arena, &words, strsep(&line, ends));
	}
	return words;
}

static string_vec folder_entries(struct trace_run *run, const char *folder, const char *name)
{
	DIR *entries = opendir(arena_concat(&run->arena, folder, "/", name));
	string_vec names = { 0 };

	if (!entries)
		return names;
	for (const struct dirent *entry; (entry = readdir(entries));)
		vec_push_in(&run->arena, &names, arena_strdup(&run->arena, entry->d_name));
	closedir(entries);
	return names;
}

/* GROUP/EVENT of a definition's first word. */
static const char *event_of(const char *word)
{
	return strchr(word, ':') ? strchr(word, ':') + 1 : "";
}

/* The run that an instance or an event belongs to; else NULL. */
static const char *run_named_in(const char *text, struct arena *arena)
{
	if (!starts_with(text, RUN_PREFIX))
		return NULL;

	size_t digits = strspn(text + strlen(RUN_PREFIX), "0123456789");
	size_t length = strlen(RUN_PREFIX) + digits;
	return digits && strchr("/_", text[length]) ? arena_strndup(arena, text, length) : NULL;
}

static void clear_triggers(struct trace_run *run, const char *instance, const char *event)
{
	int file = open(arena_concat(&run->arena, instance, "/events/", event, "/trigger"),
	                O_WRONLY | O_TRUNC | O_CLOEXEC);

	if (file >= 0)
		close(file);
}

/* What a run has outside its instance. */
struct run_events {
	string_vec synthetics; /* NAME */
	string_vec probes;     /* GROUP/EVENT */
};

static struct run_events events_of_run(struct trace_run *run, const char *name)
{
	struct arena *arena = &run->arena;
	string_vec synthetics = first_words(run, "synthetic_events", "\t");
	string_vec probes = first_words(run, "kprobe_events", " ");
	struct run_events events = { 0 };

	vec_for_each(event, &synthetics)
		if (ends_with(*event, arena_concat(arena, "__", name)))
			vec_push_in(arena, &events.synthetics, *event);
	vec_for_each(word, &probes)
		if (streq(run_named_in(event_of(*word), arena) ?: "", name))
			vec_push_in(arena, &events.probes, event_of(*word));
	sort_unique_strings(&events.probes);
	return events;
}

/*
 * A histogram with variables keeps its instance from being removed. One on a synthetic event would
 * go with the instance, but keep that event for good.
 */
static void clear_latency_triggers(struct trace_run *run, const char *instance,
                                   const struct run_events *events)
{
	static const char *const suffixes[] = { RETURN_SUFFIX, ENTRY_SUFFIX };

	vec_for_each(event, &events->synthetics)
		clear_triggers(run, instance, arena_concat(&run->arena, "synthetic/", *event));
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		vec_for_each(event, &events->probes)
			if (ends_with(*event, suffixes[i]))
				clear_triggers(run, instance, *event);
}

/* Removing the instance takes its filters and other triggers along, and disables its events. */
static struct error *remove_run(struct trace_run *run, const char *name)
{
	struct arena *arena = &run->arena;
	const char *instance = arena_concat(arena, run->root, "/instances/", name);
	struct run_events events = events_of_run(run, name);
	int cause = 0;

	if (streq(read_kernel_file(arena, instance, "tracing_on"), "0\n"))
		clear_latency_triggers(run, instance, &events);
	if (rmdir(instance) != 0 && errno != ENOENT && errno != ENODEV)
		return error_errno(instance);
	/* Another run may be removing them too. */
	vec_for_each(event, &events.synthetics)
		if (!append_kernel_file(run->root, "synthetic_events",
		                        arena_concat(arena, "!", *event)) &&
		    errno != ENOENT)
			cause = errno;
	vec_for_each(event, &events.probes)
		if (!append_kernel_file(run->root, "kprobe_events",
		                        arena_concat(arena, "-:", *event)) &&
		    errno != ENOENT)
			cause = errno;
	return cause ? error_new("some probes of %s stay: %s", name, strerror(cause)) : NULL;
}

string_vec remove_dead_runs(struct trace_run *run)
{
	string_vec candidates = folder_entries(run, run->root, "instances");
	string_vec probes = first_words(run, "kprobe_events", " ");
	string_vec names = { 0 }, removed = { 0 };

	vec_for_each(word, &probes)
		vec_push_in(&run->arena, &candidates, event_of(*word));
	vec_for_each(candidate, &candidates) {
		const char *name = run_named_in(*candidate, &run->arena);

		if (name)
			vec_push_in(&run->arena, &names, name);
	}
	sort_unique_strings(&names);
	vec_for_each(name, &names) {
		CLEANUP(error_free_p) struct error *error = remove_run(run, *name);

		if (!error)
			vec_push_in(&run->arena, &removed, *name);
	}
	return removed;
}

/* An instance starts with the options of the global buffer. Some kernels lack some of these. */
static struct error *set_options(struct trace_run *run)
{
	static const char *const options[] = {
		"noraw",           "nohex",
		"nobin",           "nofields",
		"noverbose",       "nolatency-format",
		"nostacktrace",    "nouserstacktrace",
		"nosym-addr",      "norecord-tgid",
		"noevent-fork",    "context-info",
		"irq-info",        "record-cmd",
		"overwrite",       "sym-offset",
		"disable_on_free",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		append_kernel_file(run->instance, "trace_options", options[i]);
	/* Otherwise poll waits until the buffer is half full. */
	append_kernel_file(run->instance, "buffer_percent", "0");
	/* The default clock does not order the events of different CPUs. */
	return trace_run_write(run, "trace_clock", "mono");
}

/* Another run may take the new instance for a dead one's, until its pipe is open. */
struct error *trace_run_start(struct trace_run *run)
{
	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		const char *name =
			arena_printf(&run->arena, RUN_PREFIX "%.0d%d", attempt, getpid());

		run->instance = arena_concat(&run->arena, run->root, "/instances/", name);
		if (mkdir(run->instance, S_IRWXU) != 0)
			continue;
		run->pipe = open(arena_concat(&run->arena, run->instance, "/trace_pipe"),
		                 O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		if (run->pipe >= 0) {
			run->name = name;
			run->free_buffer =
				open(arena_concat(&run->arena, run->instance, "/free_buffer"),
			             O_WRONLY | O_CLOEXEC);
			return run->free_buffer < 0 ? error_errno("free_buffer") : set_options(run);
		}

		int cause = errno;
		rmdir(run->instance);
		errno = cause;
	}
	return error_wrap(error_errno(run->instance), "cannot make a trace instance");
}

struct error *trace_run_write(struct trace_run *run, const char *file, const char *text)
{
	if (append_kernel_file(run->instance, file, text))
		return NULL;
	return error_new("the kernel refused '%s' for %s: %s", text, file, strerror(errno));
}

struct error *trace_run_make(struct trace_run *run, const struct setting *setting)
{
	const char *kind = setting_kind_name(setting->kind);
	bool is_global = setting->kind == SETTING_PROBE || setting->kind == SETTING_SYNTHETIC;
	const char *file = setting->kind == SETTING_PROBE ? "kprobe_events" : "synthetic_events";

	if (!is_global)
		file = arena_concat(&run->arena, "events/", setting->event, "/", kind);
	if (append_kernel_file(is_global ? run->root : run->instance, file, setting->text))
		return NULL;
	return error_hint(error_new("the kernel refused the %s of %s: %s", kind, setting->event,
	                            strerror(errno)),
	                  "%s", setting->text);
}

struct error *trace_run_end(struct trace_run *run)
{
	if (!run->name)
		return NULL;
	close(run->pipe);
	if (run->free_buffer >= 0)
		close(run->free_buffer);

	struct error *error = remove_run(run, TAKE(run->name));
	return error_hint(error, "something else uses them; the next run will try again");
}

static void add_missed(missed_hits_vec *all, struct missed_hits more, struct arena *arena)
{
	vec_for_each(known, all) {
		if (streq(known->event, more.event)) {
			known->count += more.count;
			return;
		}
	}
	vec_push_in(arena, all, more);
}

/* kprobe_profile has EVENT HITS MISSED and no groups, in the order of kprobe_events. */
missed_hits_vec trace_run_missed(struct trace_run *run)
{
	string_vec probes = first_words(run, "kprobe_events", " ");
	string_vec rows = first_words(run, "kprobe_profile", "");
	missed_hits_vec all = { 0 };

	for (size_t i = 0; i < MIN(probes.count, rows.count); i++) {
		const char *word = probes.items[i], *row = rows.items[i];
		const char *event = arena_strndup(&run->arena, row, strcspn(row, " "));
		uint64_t count = strtoull(strrchr(row, ' ') ?: "", NULL, 10);

		if (count &&
		    streq(event_of(word), arena_concat(&run->arena, run->name, "/", event)))
			add_missed(&all, (struct missed_hits){ event, *word == 'r', count },
			           &run->arena);
	}
	return all;
}

uint64_t trace_run_lost(struct trace_run *run)
{
	static const char *const labels[] = { "\noverrun:", "\ndropped events:" };
	string_vec cpus = folder_entries(run, run->instance, "per_cpu");
	uint64_t lost = 0;

	vec_for_each(cpu, &cpus) {
		const char *stats =
			read_kernel_file(&run->arena, run->instance,
		                         arena_concat(&run->arena, "per_cpu/", *cpu, "/stats"));

		for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
			if (strstr(stats, labels[i]))
				lost += strtoull(strstr(stats, labels[i]) + strlen(labels[i]), NULL,
				                 10);
	}
	return lost;
}

/* dbgidx trace: add probes to this host's kernel, print their events, and take them away again. */
#include <inttypes.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/map.h"
#include "base/str.h"
#include "cli/commands.h"
#include "cli/host_plan.h"
#include "cli/plan_report.h"
#include "cli/trace_loop.h"
#include "cli/traced_tasks.h"
#include "tracefs/files.h"
#include "tracefs/latency.h"
#include "tracefs/run.h"

struct site_setting {
	const struct planned_site *site;
	struct setting setting;
};

struct trace {
	struct trace_options options;
	struct spec_input input;
	struct session session;
	struct plan *plan;
	VEC(struct site_setting) settings; /* each once; in the run's arena */
	struct trace_run run;
	struct traced_command command;
	struct trace_loop loop;
	sigset_t old_mask;
	struct buffer histograms;
	string_vec losses; /* in the run's arena */
};

static void trace_free(struct trace *trace)
{
	if (trace->loop.decoder)
		trace_decoder_free(trace->loop.decoder);
	buffer_free(&trace->loop.output);
	buffer_free(&trace->histograms);
	arena_free(&trace->run.arena);
	session_close(&trace->session);
	spec_input_free(&trace->input);
	trace_options_free(&trace->options);
}

static void read_specs(struct trace *trace)
{
	vec_for_each(file, &trace->options.files)
		add_spec_file(&trace->input, *file);
	vec_for_each(operand, &trace->options.common.operands)
		add_spec_operand(&trace->input, *operand);
	/* All events get the run's group, and so must differ by name alone. */
	vec_for_each(spec, &trace->input.specs)
		spec->group = NULL;
	select_by_specs(&trace->options.selection, &trace->input);
}

/* Before any indexing, which can take a while. */
static struct error *check_host(struct trace *trace)
{
	const struct trace_options *options = &trace->options;

	TRY(tracefs_find(&trace->run.root));
	if (options->pid && !process_is_running(options->pid))
		return error_usage("there is no process %d", options->pid);
	if (!options->is_system && !has_kernel_pids())
		return error_hint(error_usage("tasks cannot be chosen in a pid namespace"),
		                  "give --system, or run this outside the container");
	return NULL;
}

/* The cache is unlocked before the first probe is added, as a run can go on for days. */
static struct error *make_plan(struct trace *trace)
{
	struct trace_options *options = &trace->options;
	struct decode_options decoding = { .json = options->common.json,
		                           .is_same_build = true,
		                           .text_address = host_text_address(),
		                           .find_task_name =
		                                   has_kernel_pids() ? append_task_name : NULL };

	options->plan.names_functions = true;
	TRY(session_open(&trace->session, &options->common, &options->selection));
	TRY(plan_for_host(&trace->session, &trace->input.specs, &options->plan, &trace->plan));
	trace->loop.decoder = trace_decoder_new(trace->plan, &decoding);
	return session_finish(&trace->session);
}

static size_t count_sites(const struct plan *plan, bool only_returns)
{
	size_t count = 0;

	vec_for_each(planned, &plan->specs)
		vec_for_each(site, &planned->sites)
			count += site->is_printed &&
			         (!only_returns || site->kind == PROBE_KRETPROBE);
	return count;
}

/* The sites of an event repeat its settings. */
static void add_site_settings(struct trace *trace, const struct planned_site *site,
                              struct string_map *seen)
{
	struct arena *arena = &trace->run.arena;
	setting_vec settings = site_settings(site, site->event, arena);

	vec_for_each(setting, &settings)
		if (!string_map_slot(seen, arena_concat(arena, setting->event, " ", setting->text))
		             ->number++)
			vec_push_in(arena, &trace->settings, { site, *setting });
}

static void collect_settings(struct trace *trace)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	uint32_t max_active = default_max_active(count_sites(trace->plan, true));

	vec_for_each(planned, &trace->plan->specs) {
		vec_for_each(site, &planned->sites) {
			if (!site->is_printed)
				continue;
			site->group = trace->run.name;
			if (site->kind == PROBE_KRETPROBE &&
			    trace->plan->kernel->features.max_active)
				site->max_active = trace->options.plan.max_active ?: max_active;
			add_site_settings(trace, site, &seen);
		}
	}
}

static struct error *choose_tasks(struct trace *trace)
{
	const struct trace_options *options = &trace->options;
	CLEANUP(buffer_free) struct buffer ids = { 0 };

	if (options->is_system) {
		/* Its own writes would be events without end. Kernels before 5.7 lack the file. */
		buffer_printf(&ids, "%d", getpid());
		if (has_kernel_pids())
			append_kernel_file(trace->run.instance, "set_event_notrace_pid",
			                   buffer_string(&ids));
		return NULL;
	}
	TRY(trace_run_write(&trace->run, "trace_options", "event-fork"));
	append_task_ids(&ids, options->pid ?: trace->command.pid);
	/* An empty list would mean every task. */
	if (!ids.size)
		return error_new("/proc shows no process %d", options->pid ?: trace->command.pid);
	TRY(trace_run_write(&trace->run, "set_event_pid", buffer_string(&ids)));
	note("only %s and its children are traced; --system shows what other tasks do for them",
	     options->command ? *options->command
	                      : arena_printf(&trace->run.arena, "%d", options->pid));
	return NULL;
}

/* A trigger works as soon as it is there, so the tasks are chosen before those are. */
static struct error *load_probes(struct trace *trace)
{
	struct trace_run *run = &trace->run;
	string_vec removed = remove_dead_runs(run);

	vec_for_each(name, &removed)
		note("removed what an earlier run left: %s", *name);
	TRY(trace_run_start(run));
	if (trace->options.buffer_kilobytes)
		TRY(trace_run_write(
			run, "buffer_size_kb",
			arena_printf(&run->arena, "%" PRIu64, trace->options.buffer_kilobytes)));
	collect_settings(trace);
	for (enum setting_kind kind = 0; kind < SETTING_KIND_COUNT; kind++) {
		if (kind == SETTING_TRIGGER)
			TRY(choose_tasks(trace));
		vec_for_each(made, &trace->settings) {
			if (made->setting.kind != kind)
				continue;
			if (trace_loop_is_interrupted(&trace->loop))
				return NULL;
			TRY(trace_run_make(run, &made->setting));
		}
	}
	return NULL;
}

#define add_loss(trace, ...)                               \
	vec_push_in(&(trace)->run.arena, &(trace)->losses, \
	            arena_printf(&(trace)->run.arena, __VA_ARGS__))

/* The table of a return has the keys of its entry's, and so drops nothing more. */
static void read_histogram(struct trace *trace, const struct site_setting *made)
{
	const struct setting *setting = &made->setting;
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct histogram histogram;

	if (setting->kind != SETTING_TRIGGER ||
	    (setting->action ? setting->action->kind != ACTION_HISTOGRAM
	                     : !ends_with(setting->event, ENTRY_SUFFIX)))
		return;

	const char *text =
		read_kernel_file(&arena, trace->run.instance,
	                         arena_concat(&arena, "events/", setting->event, "/hist"));
	if (!parse_histogram(text, setting->text, &arena, &histogram)) {
		add_loss(trace, "cannot read the histogram of %s", made->site->event);
		return;
	}
	if (setting->action)
		trace_decoder_histogram(trace->loop.decoder, made->site, setting->action,
		                        &histogram, &trace->histograms);
	if (histogram.dropped)
		add_loss(trace,
		         "%s dropped %" PRIu64 " hits, as its table is full; raise --table-size",
		         made->site->event, histogram.dropped);
}

static void count_missed(struct trace *trace)
{
	missed_hits_vec missed = trace_run_missed(&trace->run);

	vec_for_each(probe, &missed) {
		if (probe->is_return)
			add_loss(trace, "%s missed %" PRIu64 " returns; raise --maxactive",
			         probe->event, probe->count);
		else
			add_loss(trace,
			         "%s missed %" PRIu64 " hits, which came while another probe ran",
			         probe->event, probe->count);
	}
}

static struct error *watch_events(struct trace *trace)
{
	struct trace_loop *loop = &trace->loop;

	if (!trace->options.command)
		note("tracing; Ctrl-C ends it");
	loop->events = trace->run.pipe;
	loop->process = trace->options.pid;
	command_release(&trace->command);
	trace_loop_run(loop, trace->options.milliseconds);

	/* With tracing off, triggers go on, but take their times from another clock. */
	vec_for_each(made, &trace->settings)
		read_histogram(trace, made);
	count_missed(trace);
	TRY(trace_run_write(&trace->run, "tracing_on", "0"));

	uint64_t lost = trace_run_lost(&trace->run);
	if (lost)
		add_loss(trace,
		         "%" PRIu64
		         " events were lost, as the buffer was full; narrow the specs with "
		         "'if', or raise --buffer-size",
		         lost);
	trace_loop_drain(loop);
	return TAKE(loop->error);
}

/* From here on, only SIGKILL can keep the probes from being taken away. */
static struct error *catch_signals(struct trace *trace)
{
	static const int numbers[] = { SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
		                       SIGUSR2, SIGALRM, SIGXCPU, SIGCHLD };
	struct sigaction action;
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&signals, numbers[i]);
	/* nohup. A blocked signal would be read even though it is ignored. */
	if (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
		sigdelset(&signals, SIGHUP);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &signals, &trace->old_mask);
	trace->loop.command = &trace->command;
	trace->loop.signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	return trace->loop.signals < 0 ? error_errno("signalfd") : NULL;
}

static struct error *run_probes(struct trace *trace)
{
	TRY(catch_signals(trace));
	if (trace->options.command)
		TRY(command_prepare(&trace->command, trace->options.command, &trace->old_mask));
	TRY(load_probes(trace));
	return trace->loop.signal_number ? NULL : watch_events(trace);
}

static void print_the_rest(struct trace *trace)
{
	struct trace_loop *loop = &trace->loop;

	if (loop->written < loop->output.size)
		write_output(&(struct buffer){ .data = loop->output.data + loop->written,
		                               .size = loop->output.size - loop->written });
	write_output(&trace->histograms);
	vec_for_each(loss, &trace->losses)
		note("%s", *loss);
	note_ambiguous_events(trace_decoder_counts(loop->decoder).ambiguous);
}

/* The probes go first, since the output or the command may keep this waiting. */
static int finish(struct trace *trace, struct error *error)
{
	struct trace_loop *loop = &trace->loop;
	bool has_output = !error && loop->signal_number != SIGPIPE;
	enum exit_status status = report(error);

	report_into(&status, trace_run_end(&trace->run));
	if (loop->signals >= 0) {
		int first = loop->signal_number;

		/* Discard the signals that came meanwhile: the run is ending already. */
		while (trace_loop_is_interrupted(loop))
			loop->signal_number = first;
		close(loop->signals);
	}
	sigprocmask(SIG_SETMASK, &trace->old_mask, NULL);
	if (!loop->is_from_terminal)
		command_signal(&trace->command, SIGTERM);
	if (has_output)
		print_the_rest(trace);
	command_wait(&trace->command);
	if (status != EXIT_DONE)
		return status;
	if (trace->options.command)
		return trace->command.status;
	return loop->signal_number && loop->signal_number != SIGINT
	               ? EXIT_SIGNALLED + loop->signal_number
	               : EXIT_DONE;
}

static enum exit_status run_trace(int argc, char **argv)
{
	CLEANUP(trace_free) struct trace trace = { 0 };

	parse_trace_options(argc, argv, &trace.options);
	read_specs(&trace);
	if (trace.input.status != EXIT_DONE)
		return trace.input.status;

	struct error *error = check_host(&trace) ?: make_plan(&trace);
	if (error)
		return report(error);

	enum exit_status status =
		report_plan(trace.plan, &trace.input, false, trace.options.strict);
	if (status != EXIT_DONE)
		return status;
	if (!count_sites(trace.plan, false))
		return report(error_new("there is nothing to trace on this host"));
	return (enum exit_status)finish(&trace, run_probes(&trace));
}

const struct command trace_command = { "trace", "add probes to this host, and print their events",
	                               run_trace };

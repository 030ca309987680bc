#include "lookup/log_reports.h"

#include <ctype.h>

#include "query/symbol_ref.h"

enum {
	BUILD_ID_DIGITS = 40,
	/* The timestamps of different CPUs are a little out of order. */
	CLOCK_SKEW_SECONDS = 2,
};

/* What the first line of each kind of report has. */
static const char *const titles[] = {
	"[ cut here ]",
	"WARNING: ",
	"BUG: ",
	"kernel BUG at",
	"Oops: ",
	"Internal error: ",
	"UBSAN: ",
	"general protection fault",
	"Unable to handle ",
	"Kernel panic - ",
	"INFO: task ",
	"INFO: rcu_",
	"unreferenced object",
	"Page allocated via",
	"sysrq: ",
	"invoked oom-killer",
	"allocation failure",
	"hard LOCKUP",
	"SError Interrupt",
};

static void end_report(struct report_splitter *splitter)
{
	size_t end = splitter->report.end;

	if (splitter->report.first < end)
		vec_push_in(splitter->arena, &splitter->reports, splitter->report);
	splitter->report = (struct log_report){ .first = end, .end = end };
	splitter->has_title = splitter->has_frames = false;
	splitter->is_ended = splitter->is_from_tool = false;
}

/* The offset comes last, and not every report names the release, so a boot shares both. */
static void share_boot(struct report_splitter *splitter)
{
	for (size_t i = splitter->boot.first_report; i < splitter->reports.count; i++) {
		struct log_report *report = &splitter->reports.items[i];

		if (report->has_time || splitter->boot.has_banner) {
			report->release = report->release ?: splitter->boot.release;
			report->build_id = report->build_id ?: splitter->boot.build_id;
		}
		report->has_kernel_offset = splitter->boot.has_kernel_offset;
		report->kernel_offset = splitter->boot.kernel_offset;
	}
	memset(&splitter->boot, 0, sizeof(splitter->boot));
	splitter->boot.first_report = splitter->reports.count;
}

void reports_finish(struct report_splitter *splitter)
{
	end_report(splitter);
	share_boot(splitter);
}

static bool is_release(const char *word)
{
	size_t digits = strspn(word, "0123456789");

	return digits && word[digits] == '.' && isdigit((uint8_t)word[digits + 1]);
}

/* dump_stack_print_info, the hung task detector and lockdep print "RELEASE #1" and the taint. */
static const char *release_beside_taint(const char *line, struct arena *arena)
{
	if (!strstr(line, "Not tainted") && !strstr(line, "Tainted: "))
		return NULL;
	for (const char *end = line; (end = strstr(end, " #")); end++) {
		const char *start = end;

		while (start > line && start[-1] != ' ' && start[-1] != ';' && start[-1] != '=')
			start--;
		if (is_release(start))
			return arena_strndup(arena, start, (size_t)(end - start));
	}
	return NULL;
}

/* The kernel's banner, the header of perf, and the summary that crash starts with. */
static const char *release_in_banner(const char *message, struct arena *arena)
{
	if (!skip_text(&message, "Linux version ") && !skip_text(&message, "# os release : ") &&
	    !skip_text(&message, "RELEASE: "))
		return NULL;
	return is_release(message) ? arena_strndup(arena, message, strcspn(message, " ")) : NULL;
}

/* CONFIG_STACKTRACE_BUILD_ID adds it to the line of dump_stack_print_info. */
static const char *build_id_at_end(const char *line, struct arena *arena)
{
	const char *word = strrchr(line, ' ') + 1;

	if (strspn(word, HEX_DIGITS) != BUILD_ID_DIGITS || word[BUILD_ID_DIGITS] ||
	    strspn(word, "0") == BUILD_ID_DIGITS)
		return NULL;
	return arena_strdup(arena, word);
}

static bool differ(const char *a, const char *b)
{
	return a && b && !streq(a, b);
}

static void set_kernel(struct report_splitter *splitter, const char *release, const char *build_id)
{
	struct log_report *report = &splitter->report;

	if (splitter->is_ended || (splitter->has_frames && !splitter->has_title) ||
	    differ(report->release, release) || differ(report->build_id, build_id))
		end_report(splitter);
	if (splitter->boot.is_ended || differ(splitter->boot.release, release) ||
	    differ(splitter->boot.build_id, build_id))
		share_boot(splitter);
	report->release = splitter->boot.release = release;
	if (build_id)
		report->build_id = splitter->boot.build_id = build_id;
	splitter->has_title = true;
}

/* dump_kernel_offset: "0xOFFSET from 0xBASE", with more on x86, or "disabled". */
static void read_kernel_offset(struct report_splitter *splitter, const char *text)
{
	uint64_t offset = 0;

	if (!starts_with(text, "disabled") &&
	    !(scan_number(&text, 16, &offset) && starts_with(text, " from")))
		return;
	if (splitter->boot.has_kernel_offset && splitter->boot.kernel_offset != offset)
		share_boot(splitter);
	splitter->boot.has_kernel_offset = true;
	splitter->boot.kernel_offset = offset;
	/* A panic prints it last. If nothing came before, someone has put it on top. */
	splitter->boot.is_ended = splitter->report.first < splitter->report.end ||
	                          splitter->boot.first_report < splitter->reports.count;
	splitter->is_ended |= splitter->boot.is_ended;
}

static bool is_title(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (strstr(line, titles[i]))
			return true;
	return false;
}

static void read_title(struct report_splitter *splitter)
{
	/* A report may start with several such lines. */
	if (!splitter->has_title || splitter->has_frames || splitter->is_ended ||
	    splitter->report.release)
		end_report(splitter);
	if (splitter->boot.is_ended)
		share_boot(splitter);
	splitter->has_title = true;
}

static bool read_message(struct report_splitter *splitter, const struct log_line *line)
{
	const char *text = line->whole, *found;

	if ((found = release_in_banner(line->message, splitter->arena))) {
		reports_finish(splitter);
		splitter->boot.release = found;
		splitter->boot.has_banner = true;
	} else if (starts_with(text, "-- Boot ") || starts_with(text, "-- Reboot ")) {
		reports_finish(splitter);
	} else if ((found = strstr(text, "Kernel Offset: "))) {
		read_kernel_offset(splitter, found + strlen("Kernel Offset: "));
	} else if (strstr(text, "---[ end ")) {
		splitter->is_ended = true;
	} else if ((found = release_beside_taint(text, splitter->arena))) {
		set_kernel(splitter, found, build_id_at_end(text, splitter->arena));
		return true;
	} else if (is_title(text)) {
		read_title(splitter);
		return true;
	}
	return false;
}

bool reports_read_line(struct report_splitter *splitter, const struct log_line *line)
{
	if (line->has_time && splitter->boot.seconds > line->seconds &&
	    splitter->boot.seconds - line->seconds > CLOCK_SKEW_SECONDS &&
	    (splitter->is_ended || !splitter->has_title || is_title(line->whole)))
		reports_finish(splitter);

	bool opens = read_message(splitter, line);
	if (line->has_time) {
		splitter->boot.seconds = line->seconds;
		splitter->report.has_time = true;
	}
	return opens;
}

void reports_add_refs(struct report_splitter *splitter, size_t end, enum ref_origin origin)
{
	bool is_from_tool = origin == FROM_TOOL;

	/* x86 prints the registers again after "end trace". */
	if ((splitter->is_ended && origin != FROM_REGISTERS) ||
	    (splitter->has_frames && (is_from_tool || origin == FROM_BACKTRACE) &&
	     is_from_tool != splitter->is_from_tool)) {
		bool has_time =
			splitter->report.has_time && !is_from_tool && origin != FROM_OPERAND;

		end_report(splitter);
		splitter->report.has_time = has_time;
	}
	if (is_from_tool || origin == FROM_BACKTRACE) {
		splitter->has_frames = true;
		splitter->is_from_tool = is_from_tool;
	}
	splitter->report.end = end;
}

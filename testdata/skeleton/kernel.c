/* What makes a fixture a kernel. Built without debug info, so it adds no unit and no function. */
const char linux_banner[] = "Linux version " RELEASE " (builder@fixture) (cc) #1 SMP\n";

/* The phrases by which tracefs' README tells what a kernel can do. */
#if defined(NO_KPROBE_EVENTS)
const char readme_msg[] = "tracing mini-HOWTO:\n\nThis fixture has no dynamic events.\n";
#elif defined(OLD_KPROBE_EVENTS)
const char readme_msg[] = "tracing mini-HOWTO:\n\n"
			  "  kprobe_events\t\t- Add/remove/show probes\n"
			  "\t    place: [<module>:]<symbol>[+<offset>]|<memaddr>\n"
			  "\t fetcharg: %<register>, @<address>, @<symbol>[+|-<offset>],\n"
			  "\t           $stack<index>, $stack, $retval\n"
			  "\t     type: s8/16/32/64, u8/16/32/64, string,\n"
			  "\t           b<bit-width>@<bit-offset>/<container-size>\n";
#else
const char readme_msg[] =
	"tracing mini-HOWTO:\n\n"
	"  kprobe_events\t\t- Create/append/remove/show probes\n"
	"\t   Format: p[:[<group>/][<event>]] <place> [<args>]\n"
	"\t           r[maxactive][:[<group>/][<event>]] <place> [<args>]\n"
	"\t    place: [<module>:]<symbol>[+<offset>]|<memaddr>\n"
	"place (kretprobe): [<module>:]<symbol>[+<offset>]%return|<memaddr>\n"
	"\t fetcharg: %<register>, @<address>, @<symbol>[+|-<offset>],\n"
	"\t           $stack<index>, $stack, $retval, $comm, $arg<N>,\n"
#ifdef PER_CPU_ARGUMENTS
	"\t           $current, this_cpu_read(<fetcharg>), this_cpu_ptr(<fetcharg>),\n"
#endif
#ifdef BTF_ARGUMENTS
	"\t           <argname>[->field[->field|.field...]],\n"
#endif
	"\t           +|-[u]<offset>(<fetcharg>), \\imm-value, \\\"imm-string\"\n"
	"\t     kernel return probes support: $retval, $arg<N>, $comm\n"
	"\t     type: s8/16/32/64, u8/16/32/64, x8/16/32/64, char, string, symbol,\n"
	"\t           b<bit-width>@<bit-offset>/<container-size>, ustring,\n"
	"\t           symstr, %pd/%pD, <type>\\[<array-size>\\]\n";
#endif
